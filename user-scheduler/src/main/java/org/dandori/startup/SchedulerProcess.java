package org.dandori.startup;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.dandori.engine.live.UserScheduler;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.ProcessLock;
import org.dandori.internal.home.RecordedDomain;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.Role;

/** The account's scheduler for a domain that is not its private one: started on demand, gone when idle. */
public final class SchedulerProcess {
    private static final double IDLE_SECONDS = 300;

    private SchedulerProcess() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Background.configureLogging();
        Home home = Home.fromEnvironment();
        Background.endWithHome(home);
        AtomicReference<UserScheduler> current = new AtomicReference<>();
        Runtime.getRuntime()
                .addShutdownHook(Threads.create(
                        "shutdown", () -> Optional.ofNullable(current.get()).ifPresent(UserScheduler::close)));
        do {
            Optional<ProcessLock> lock = ProcessLock.tryAcquire(home.lockFile(LocalScheduler.SCHEDULER));
            if (lock.isEmpty()) {
                break;
            }
            try (ProcessLock held = lock.get()) {
                Files.deleteIfExists(LocalScheduler.wanted(home));
                Builds.record(home, LocalScheduler.SCHEDULER);
                UserScheduler scheduler = UserScheduler.start(home, () -> connect(home), IDLE_SECONDS);
                current.set(scheduler);
                scheduler.awaitEnd();
            }
            // A command that saw the lock held just now counts on us.
        } while (Files.exists(LocalScheduler.wanted(home)));
        System.exit(0);
    }

    /** The record is read each time, since the domain may have been opened or moved. */
    private static Link connect(Home home) throws IOException {
        RecordedDomain domain = home.domain().orElseThrow(() -> new IOException("no domain is recorded"));
        Link link = Link.connect(domain.from(home), Role.SCHEDULER);
        domain.follow(home, link.welcome());
        return link;
    }
}
