package org.dandori.manager.server;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.dandori.internal.protocol.RefusedException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The manager's background thread. A chore that fails is logged, and the others go on. */
final class Chores {
    private static final Logger LOG = LoggerFactory.getLogger(Chores.class);

    private final ScheduledThreadPoolExecutor thread =
            new ScheduledThreadPoolExecutor(1, work -> Threads.create("chores", work));

    interface Chore {
        void run() throws IOException;
    }

    void soon(Chore chore) {
        try {
            thread.execute(() -> attempt(chore));
        } catch (RejectedExecutionException stopping) {
            LOG.debug("A chore is left for the next start");
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Failures are logged inside.
    void every(long firstSeconds, long seconds, List<Chore> chores) {
        thread.scheduleWithFixedDelay(() -> chores.forEach(Chores::attempt), firstSeconds, seconds, TimeUnit.SECONDS);
    }

    static void attempt(Chore chore) {
        try {
            chore.run();
        } catch (RefusedException e) {
            LOG.info("A chore is put off: {}", e.getMessage());
        } catch (IOException | RuntimeException e) {
            LOG.warn("A chore failed", e);
        }
    }

    void close() {
        thread.shutdown();
        try {
            if (!thread.awaitTermination(5, TimeUnit.SECONDS)) {
                thread.shutdownNow();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
