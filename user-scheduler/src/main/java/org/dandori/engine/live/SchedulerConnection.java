package org.dandori.engine.live;

import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.dandori.engine.Engine;
import org.dandori.engine.Setup;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.protocol.claims.ToScheduler;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Link;
import org.jspecify.annotations.Nullable;

/**
 * One connection to the manager. The thread that calls {@link #run} owns the engine; each job's turns run on other
 * threads, so that a slow policy holds up its own job only.
 */
final class SchedulerConnection {
    /** How long the answer to a view waits for a policy: the first while the manager keeps room, else the second. */
    private static final double AWAITED_SECONDS = 0.15;

    private static final double PROMPT_SECONDS = 0.02;

    private static final double LONGEST_WAIT = 1;

    /** A connection whose other end has vanished breaks only when something is sent into it. */
    private static final double PROBE_SECONDS = 10;

    private final Link link;
    private final Engine engine;
    private final HistoryFile history;
    private final Consumer<ToScheduler.View> onView;
    // Bounded by the protocol: one view at a time, and one turn for each job.
    private final BlockingQueue<Arrival> arrivals = new LinkedBlockingQueue<>();
    private final ExecutorService threads = Threads.pool("policy");
    private final Map<Engine.Turn, Double> awaitedUntil = new HashMap<>();
    private final Set<String> slowJobs = new HashSet<>();
    private double clockOffset = Double.NaN;
    private @Nullable FromScheduler owed;

    private double probeAt;
    private volatile boolean hasJobs;

    private sealed interface Arrival {}

    private record Message(ToScheduler message) implements Arrival {}

    private record Answer(Engine.Turn turn, List<FromScheduler> messages, double seconds) implements Arrival {}

    private record Broken(Throwable cause) implements Arrival {}

    /** @param hasJobs what to assume until the manager has said */
    SchedulerConnection(
            Link link, Setup setup, HistoryFile history, Consumer<ToScheduler.View> onView, boolean hasJobs) {
        this.onView = onView;
        this.link = link;
        this.engine = new Engine(setup);
        this.history = history;
        this.hasJobs = hasJobs;
    }

    boolean hasJobs() {
        return hasJobs;
    }

    void hangUp() {
        link.close();
    }

    void run(String name, BooleanSupplier done) throws IOException, InterruptedException {
        try {
            link.send(new FromScheduler.Attach(name, true));
            link.flush();
            threads.execute(this::listen);
            while (!done.getAsBoolean()) {
                Arrival arrival = arrivals.poll((long) (patience() * 1e9), TimeUnit.NANOSECONDS);
                for (; arrival != null; arrival = arrivals.poll()) {
                    take(arrival);
                }
                if (!Double.isNaN(clockOffset)) {
                    engine.due(now()).forEach(this::start);
                    answerView();
                    probe();
                    hasJobs = engine.jobCount() > 0;
                }
                link.flush();
            }
        } finally {
            engine.close();
            threads.shutdownNow();
        }
    }

    private void listen() {
        try {
            while (true) {
                arrivals.add(new Message(link.receive(ToScheduler.class)));
            }
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            arrivals.add(new Broken(e));
        }
    }

    private double now() {
        return clockOffset + System.nanoTime() / 1e9;
    }

    private double patience() {
        if (Double.isNaN(clockOffset)) {
            return LONGEST_WAIT;
        }
        double next = Math.min(engine.wakeAt(), owed == null ? Double.POSITIVE_INFINITY : answerAt());
        return Math.max(0, Math.min(LONGEST_WAIT, next - now()));
    }

    private void take(Arrival arrival) throws IOException {
        if (arrival instanceof Message said) {
            if (said.message() instanceof ToScheduler.View view) {
                onView.accept(view);
                // A view's time is a little old when it arrives, so the latest that any view implies is the truest.
                double offset = view.now() - System.nanoTime() / 1e9;
                clockOffset = Double.isNaN(clockOffset) ? offset : Math.max(clockOffset, offset);
            }
            engine.accept(said.message());
            owed = engine.seen().orElse(owed);
        } else if (arrival instanceof Answer answer) {
            finish(answer);
        } else if (((Broken) arrival).cause() instanceof IOException e) {
            throw e;
        } else if (((Broken) arrival).cause() instanceof RefusedException e) {
            throw e;
        } else {
            throw new IllegalStateException(((Broken) arrival).cause());
        }
    }

    private void start(Engine.Turn turn) {
        if (owed != null && !slowJobs.contains(turn.job())) {
            awaitedUntil.put(turn, now() + (turn.awaited() ? AWAITED_SECONDS : PROMPT_SECONDS));
        }
        threads.execute(() -> {
            long began = System.nanoTime();
            try {
                arrivals.add(new Answer(turn, turn.run(), (System.nanoTime() - began) / 1e9));
            } catch (RuntimeException | Error e) {
                arrivals.add(new Broken(e));
            }
        });
    }

    private void finish(Answer answer) throws IOException {
        awaitedUntil.remove(answer.turn());
        int before = engine.jobCount();
        if (engine.finished(answer.turn())) {
            for (FromScheduler message : answer.messages()) {
                link.send(message);
            }
        }
        boolean ended = engine.jobCount() < before;
        if (ended) {
            history.saveSoon();
        }
        if (!ended && engine.jobCount() > 1 && answer.seconds() > PROMPT_SECONDS) {
            slowJobs.add(answer.turn().job());
        } else {
            slowJobs.remove(answer.turn().job());
        }
    }

    private void probe() throws IOException {
        if (now() >= probeAt) {
            probeAt = now() + PROBE_SECONDS;
            link.send(new FromScheduler.Seen(-1));
        }
    }

    private double answerAt() {
        return awaitedUntil.values().stream().reduce(0.0, Math::max);
    }

    private void answerView() throws IOException {
        if (owed != null && now() >= answerAt()) {
            link.send(owed);
            owed = null;
            awaitedUntil.clear();
        }
    }
}
