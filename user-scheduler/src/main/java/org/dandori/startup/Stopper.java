package org.dandori.startup;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.ProcessLock;

/** Ends an account's background processes on this host. A lock's holder is known for certain, so no other is hit. */
public final class Stopper {
    private static final Duration GRACE = Duration.ofSeconds(30);
    private static final long POLL_MILLIS = 20;

    private Stopper() {}

    /** Whether it was running. Its tasks on this machine end with it; its jobs are kept. */
    public static boolean stopDomain(Home home) throws IOException, InterruptedException {
        if (ProcessLock.holder(home.lockFile(Connector.DOMAIN)).isEmpty()) {
            return false;
        }
        DomainLock.markStopped(home);
        return stop(home.lockFile(Connector.DOMAIN));
    }

    /** Whether it was running as a process of its own. */
    public static boolean stopScheduler(Home home) throws IOException, InterruptedException {
        OptionalLong scheduler = LocalScheduler.process(home);
        return !scheduler.equals(ProcessLock.holder(home.lockFile(Connector.DOMAIN)))
                && stop(home.lockFile(LocalScheduler.SCHEDULER));
    }

    static boolean stop(Path lock) throws IOException, InterruptedException {
        OptionalLong pid = ProcessLock.holder(lock);
        Optional<ProcessHandle> process = pid.isPresent() ? ProcessHandle.of(pid.getAsLong()) : Optional.empty();
        if (process.isEmpty()) {
            return false;
        }
        process.get().destroy();
        if (!awaitRelease(lock, pid)) {
            process.get().destroyForcibly();
            if (!awaitRelease(lock, pid)) {
                throw new IOException("process " + pid.getAsLong() + " does not end");
            }
        }
        return true;
    }

    private static boolean awaitRelease(Path lock, OptionalLong pid) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + GRACE.toNanos();
        while (ProcessLock.holder(lock).equals(pid)) {
            if (System.nanoTime() > deadline) {
                return false;
            }
            Thread.sleep(POLL_MILLIS);
        }
        return true;
    }
}
