package org.dandori.startup;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.ProcessLock;
import org.jspecify.annotations.Nullable;

/** What other processes can see of this host's domain: that it runs, that it is ready, and that it was told to stop. */
public final class DomainLock implements Closeable {

    private static final String READY = "domain-ready";
    private static final String FORWARDING = "domain-forwarding";

    private final Home home;
    private final ProcessLock running;
    private @Nullable ProcessLock ready;
    private @Nullable ProcessLock forwarding;

    /** Another process runs the domain. */
    static final class TakenException extends IOException {
        /** With which a background process that lost the race says so. */
        static final int EXIT_STATUS = 75;

        private static final long serialVersionUID = 1;

        TakenException(String message) {
            super(message);
        }
    }

    private DomainLock(Home home, ProcessLock running) {
        this.home = home;
        this.running = running;
    }

    /** @throws IOException if another process has it */
    public static DomainLock acquire(Home home) throws IOException {
        ProcessLock lock = ProcessLock.tryAcquire(home.lockFile(Connector.DOMAIN))
                .orElseThrow(() -> new TakenException(
                        "the domain is already running on this machine; 'dandori domain stop' stops it"));
        Files.deleteIfExists(stopMark(home));
        Files.deleteIfExists(provisionalMark(home));
        Files.deleteIfExists(Builds.successorFile(home));
        Builds.record(home, Connector.DOMAIN);
        return new DomainLock(home, lock);
    }

    /** From now on commands may connect: the local node has joined, so a first job finds it. */
    void announceReady() throws IOException {
        ready = ProcessLock.tryAcquire(home.lockFile(READY)).orElseThrow();
    }

    /** From now on the process has no manager, and passes connections on to the one that has replaced it. */
    void announceForwarding() throws IOException {
        forwarding = ProcessLock.tryAcquire(home.lockFile(FORWARDING)).orElseThrow();
    }

    public static boolean forwards(Home home) throws IOException {
        return ProcessLock.holder(home.lockFile(FORWARDING)).isPresent();
    }

    /** A domain that a restore has started makes way for the one that is asked for next, such as a service. */
    public static void markProvisional(Home home) throws IOException {
        Files.write(provisionalMark(home), new byte[0]);
    }

    public static boolean isProvisional(Home home) {
        return Files.exists(provisionalMark(home));
    }

    private static Path provisionalMark(Home home) {
        return home.local().resolve("started-by-restore");
    }

    static boolean isReady(Home home) throws IOException {
        return ProcessLock.holder(home.lockFile(READY)).isPresent();
    }

    /** Tells commands that follow a job not to start the domain again. */
    public static void markStopped(Home home) throws IOException {
        Files.write(stopMark(home), new byte[0]);
    }

    public static boolean wasStopped(Home home) {
        return Files.exists(stopMark(home));
    }

    private static Path stopMark(Home home) {
        return home.local().resolve("stopped");
    }

    @Override
    public void close() throws IOException {
        if (ready != null) {
            ready.close();
        }
        if (forwarding != null) {
            forwarding.close();
        }
        running.close();
    }
}
