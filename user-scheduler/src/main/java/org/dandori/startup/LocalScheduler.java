package org.dandori.startup;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.ProcessLock;

/** The account's scheduler on this host: whichever process holds its lock. */
public final class LocalScheduler {
    static final String SCHEDULER = "scheduler";

    private LocalScheduler() {}

    /** Starts it unless it runs, without waiting for it. */
    public static void wake(Home home, Map<String, String> environment, Consumer<String> notices)
            throws IOException, InterruptedException {
        if (Builds.isOlder(home, SCHEDULER)) {
            // It keeps nothing that the next one needs, and its jobs wait for that one.
            Stopper.stopScheduler(home);
        }
        // Written first: a scheduler that is leaving looks for it after it has let go of the lock.
        Files.write(wanted(home), new byte[0]);
        if (process(home).isEmpty()) {
            Background.start(
                    home,
                    environment,
                    SCHEDULER,
                    Background.java(environment),
                    List.of("org.dandori.startup.SchedulerProcess"),
                    notices);
        }
    }

    public static OptionalLong process(Home home) throws IOException {
        return ProcessLock.holder(home.lockFile(SCHEDULER));
    }

    static Path wanted(Home home) {
        return home.local().resolve("scheduler-wanted");
    }
}
