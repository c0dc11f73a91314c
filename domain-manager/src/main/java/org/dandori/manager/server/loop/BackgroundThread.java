package org.dandori.manager.server.loop;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.threads.Threads;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The manager's background thread. A step that fails is logged, and the others go on. */
public final class BackgroundThread {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundThread.class);

    private final ScheduledThreadPoolExecutor thread = new ScheduledThreadPoolExecutor(1, Threads.named("background"));

    public interface Step {
        void run() throws IOException;
    }

    public void soon(Step step) {
        try {
            thread.execute(() -> attempt(step));
        } catch (RejectedExecutionException stopping) {
            LOG.debug("A step is left for the next start");
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Failures are logged inside.
    public void every(long firstSeconds, long seconds, List<Step> steps) {
        thread.scheduleWithFixedDelay(
                () -> steps.forEach(BackgroundThread::attempt), firstSeconds, seconds, TimeUnit.SECONDS);
    }

    public static void attempt(Step step) {
        try {
            step.run();
        } catch (RefusedException e) {
            LOG.info("A step is put off: {}", e.getMessage());
        } catch (IOException | RuntimeException e) {
            LOG.warn("A step failed", e);
        }
    }

    public void close() {
        Threads.shutDown(thread, Duration.ofSeconds(5));
    }
}
