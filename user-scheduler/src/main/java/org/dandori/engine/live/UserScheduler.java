package org.dandori.engine.live;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.dandori.engine.Setup;
import org.dandori.engine.custom.PolicyChoice;
import org.dandori.engine.custom.PolicyLoader;
import org.dandori.engine.ends.EndWatcher;
import org.dandori.estimates.History;
import org.dandori.internal.home.Home;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.claims.ToScheduler;
import org.dandori.internal.text.Printable;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Backoff;
import org.dandori.internal.wire.Link;
import org.dandori.policy.Budget;
import org.dandori.policy.Estimates;
import org.dandori.policy.Policy;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A user's scheduler at work: it keeps a connection to the manager, and begins afresh on each new one, which resends
 * every claim. Only what it has learned about run times outlives it.
 */
public final class UserScheduler implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(UserScheduler.class);
    // A call's budget is small beside its job, yet long enough for a search to get going on a busy machine.
    private static final double SHORTEST_CALL = 0.05;
    private static final double LONGEST_CALL = 0.5;
    private static final double CALLS_PER_JOB = 300;

    private final Home home;
    private final BackgroundDelivery delivery;
    private final EndWatcher ends;
    private final Connector connector;
    private final double idleSeconds;
    private final Thread thread = Threads.create("scheduler", this::serve);
    private final CountDownLatch closing = new CountDownLatch(1);
    private volatile @Nullable SchedulerConnection session;
    private volatile long lastBusy = System.nanoTime();

    /** Opens a link in the scheduler's role. */
    public interface Connector {
        Link connect() throws IOException;
    }

    private UserScheduler(Home home, Connector connector, double idleSeconds) {
        this.home = home;
        delivery = new BackgroundDelivery(home);
        ends = new EndWatcher(home);
        this.connector = connector;
        this.idleSeconds = idleSeconds;
    }

    /** @param idleSeconds it ends by itself after so long without a job; may be infinite */
    public static UserScheduler start(Home home, Connector connector, double idleSeconds) {
        UserScheduler scheduler = new UserScheduler(home, connector, idleSeconds);
        scheduler.thread.start();
        return scheduler;
    }

    /** Whether it holds a job, held one when its connection broke, or has yet to tell of one's end. */
    public boolean isBusy() {
        return hasWork() || ends.isBusy();
    }

    private boolean hasWork() {
        SchedulerConnection last = session;
        return (last != null && last.hasJobs()) || delivery.isBusy();
    }

    /** Returns when it has been idle for long enough, was closed, or was turned away for good. */
    public void awaitEnd() throws InterruptedException {
        thread.join();
    }

    private boolean shouldEnd() {
        if (isBusy()) {
            lastBusy = System.nanoTime();
        }
        return closing.getCount() == 0 || (System.nanoTime() - lastBusy) / 1e9 > idleSeconds;
    }

    private void serve() {
        Backoff backoff = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(3));
        try (ends;
                HistoryFile history = HistoryFile.open(home)) {
            ends.start();
            while (!shouldEnd()) {
                long began = System.nanoTime();
                if (!converse(history)) {
                    return;
                }
                if (System.nanoTime() - began > TimeUnit.SECONDS.toNanos(5)) {
                    backoff.reset();
                }
                if (shouldEnd() || closing.await(backoff.next().toMillis(), TimeUnit.MILLISECONDS)) {
                    return;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Tells whether another try makes sense. */
    private boolean converse(HistoryFile history) throws InterruptedException {
        try (Link link = connector.connect()) {
            SchedulerConnection current = new SchedulerConnection(
                    link, new LiveSetup(home, history.history()), history, this::notice, hasWork());
            session = current;
            delivery.catchUp();
            ends.reconnected();
            current.run(home.schedulerName(), this::shouldEnd);
        } catch (RefusedException e) {
            LOG.warn("the manager turned the scheduler away: {}", e.getMessage());
            return e.code() != Refusal.Code.UNAUTHENTICATED && e.code() != Refusal.Code.INCOMPATIBLE;
        } catch (IOException | UncheckedIOException e) {
            LOG.debug("no connection to the manager: {}", e.toString());
        } catch (RuntimeException e) {
            LOG.error("the scheduler failed, and begins afresh", e);
        }
        return true;
    }

    private void notice(ToScheduler.View view) {
        delivery.notice(view);
        ends.notice(view);
    }

    /** Ends the policies' processes and stores what was learned. */
    @Override
    public void close() {
        closing.countDown();
        SchedulerConnection current = session;
        if (current != null) {
            current.hangUp();
        }
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private record LiveSetup(Home home, History history) implements Setup {
        @Override
        public String defaultPolicy() {
            return PolicyChoice.usersDefault(home);
        }

        @Override
        public Policy load(String policy) {
            return PolicyLoader.load(policy, line -> LOG.info("{}: {}", policy, Printable.line(line)));
        }

        @Override
        public Budget budget(double jobSeconds) {
            return Budget.slice(Math.max(SHORTEST_CALL, Math.min(LONGEST_CALL, jobSeconds / CALLS_PER_JOB)));
        }

        @Override
        public long seed(String job) {
            return job.hashCode();
        }

        @Override
        public @Nullable Estimates stated() {
            return null;
        }

        @Override
        public boolean predicts() {
            return true;
        }
    }
}
