package org.dandori.manager.server.loop;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.threads.Threads;
import org.dandori.manager.core.Domain;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.input.StoredDomain;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.core.output.Outcome;
import org.dandori.manager.server.disk.ManagerDisk;
import org.dandori.manager.store.Store;
import org.dandori.manager.store.StoreException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one thread that owns the core. It applies all that has queued up, commits the changes together, and only then
 * lets effects and answers out. The inbox is bounded by its feeders: a client has one request in it, and a session a
 * fixed allowance.
 */
public final class CoreLoop {
    private static final Logger LOG = LoggerFactory.getLogger(CoreLoop.class);
    private static final int MOST_STEPS = 2048;
    private static final long RETRY_MILLIS = 500;

    private final Store store;
    private final ManagerDisk disk;
    private final String founder;
    private final Consumer<Effect> observer;
    private final SteadyClock clock = new SteadyClock();
    private final BlockingQueue<Step> inbox = new LinkedBlockingQueue<>();
    private final Map<Long, CompletableFuture<Effect>> tickets = new ConcurrentHashMap<>();
    private final Map<Long, SendQueue> sessions = new ConcurrentHashMap<>();
    private final AtomicLong numbers = new AtomicLong();
    private final AtomicLong commits = new AtomicLong();
    private final AtomicLong events = new AtomicLong();
    private final CompletableFuture<String> ended = new CompletableFuture<>();
    private Domain domain;
    private volatile long life;
    private volatile boolean stopping;

    /** Why nothing can be committed just now; empty if it can. */
    private volatile String stall = "";

    /** @param observer gets the effects that are neither messages nor answers, on the core's thread */
    public CoreLoop(Store store, ManagerDisk disk, String founder, Consumer<Effect> observer) {
        this.store = store;
        this.disk = disk;
        this.founder = founder;
        this.observer = observer;
        domain = new Domain(store.load(), founder, clock.now());
    }

    /** @param life the core that it was meant for; a rebuilt one has never heard of its session or ticket */
    private record Step(
            long life, List<Event> events, @Nullable Consumer<Domain> look, Runnable done) {}

    public void start() {
        Threads.start("core", this::run);
    }

    public void stop() {
        stopping = true;
        inbox.add(new Step(life, List.of(), null, () -> {}));
        ended.join();
    }

    /** Gives why the core stopped by itself, or empty text if it was told to. */
    public CompletableFuture<String> ended() {
        return ended;
    }

    public long commits() {
        return commits.get();
    }

    public long events() {
        return events.get();
    }

    /** A session's events must go through the object returned, in order. */
    public Session open(SendQueue sendQueue, LongFunction<Event> connected) {
        Session session = new Session(numbers.incrementAndGet(), life);
        sessions.put(session.number, sendQueue);
        if (session.life != life || stopping) {
            sendQueue.finish();
        }
        session.post(connected.apply(session.number), () -> {});
        return session;
    }

    public final class Session {
        public final long number;
        private final long life;

        private Session(long number, long life) {
            this.number = number;
            this.life = life;
        }

        public void post(Event event, Runnable done) {
            inbox.add(new Step(life, List.of(event), null, done));
        }

        public void close() {
            sessions.remove(number);
            post(new Event.Disconnected(number), () -> {});
        }
    }

    /** The core's reply to the event, after fetching any ended job that it needs. */
    public Object ask(LongFunction<Event> event) {
        List<Event> before = List.of();
        while (true) {
            long ticket = numbers.incrementAndGet();
            List<Event> batch = new ArrayList<>(before);
            batch.add(event.apply(ticket));
            Effect answer = exchange(ticket, batch, null, () -> {});
            if (answer instanceof Effect.Reply reply) {
                return reply.value();
            }
            if (answer instanceof Effect.Refuse refuse) {
                throw new RefusedException(refuse.refusal());
            }
            String job = ((Effect.Load) answer).job();
            StoredDomain.WholeJob whole = store.load(job)
                    .orElseThrow(() -> new RefusedException(Code.NOT_FOUND, "job " + job + " has left the history"));
            before = List.of(new Event.Loaded(whole));
        }
    }

    public void tell(Event event) {
        visit(List.of(event), null);
    }

    public <T> T query(Function<Domain, T> question) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        visit(List.of(), core -> answer.complete(question.apply(core)));
        return answer.join();
    }

    private void visit(List<Event> batch, @Nullable Consumer<Domain> look) {
        long ticket = numbers.incrementAndGet();
        exchange(ticket, batch, look, () -> answer(ticket, new Effect.Reply(ticket, "")));
    }

    private Effect exchange(long ticket, List<Event> batch, @Nullable Consumer<Domain> look, Runnable done) {
        CompletableFuture<Effect> answer = new CompletableFuture<>();
        Step step = new Step(life, batch, look, done);
        tickets.put(ticket, answer);
        try {
            inbox.add(step);
            while (true) {
                // A step that the core has taken cannot be called back, so its caller waits for the truth.
                String obstacle = ended.isDone()
                        ? "the manager is stopping"
                        : step.life != life ? "the manager has restarted" : stall;
                if (!obstacle.isEmpty()
                        && (inbox.remove(step) || ended.isDone() || step.life != life)
                        && !answer.isDone()) {
                    throw new RefusedException(Code.UNAVAILABLE, obstacle);
                }
                try {
                    return answer.get(RETRY_MILLIS, TimeUnit.MILLISECONDS);
                } catch (TimeoutException e) {
                    // Look again at whether an answer can still come.
                }
            }
        } catch (ExecutionException e) {
            throw new RefusedException(
                    Code.UNAVAILABLE,
                    String.valueOf(e.getCause() == null ? e : e.getCause().getMessage()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RefusedException(Code.UNAVAILABLE, "the manager is stopping");
        } finally {
            tickets.remove(ticket);
        }
    }

    private void run() {
        String reason = "";
        try {
            double wakeAt = 0;
            while (!stopping) {
                List<Step> steps = nextSteps(wakeAt);
                try {
                    wakeAt = turn(steps);
                } catch (StoreException e) {
                    throw e;
                } catch (RuntimeException e) {
                    rebuild(e);
                    wakeAt = 0;
                }
                steps.forEach(step -> step.done.run());
            }
        } catch (InterruptedException | RuntimeException | Error e) {
            LOG.error("The manager cannot go on", e);
            reason = e instanceof StoreException ? String.valueOf(e.getMessage()) : e.toString();
        } finally {
            stopping = true;
            dropEveryone(reason.isEmpty() ? "the manager is stopping" : reason);
            ended.complete(reason);
        }
    }

    private List<Step> nextSteps(double wakeAt) throws InterruptedException {
        List<Step> steps = new ArrayList<>();
        double wait = Math.min(wakeAt - clock.now(), SteadyClock.LONGEST_WAIT);
        Step first = inbox.poll((long) Math.ceil(wait * 1e6), TimeUnit.MICROSECONDS);
        if (first != null) {
            steps.add(first);
            inbox.drainTo(steps, MOST_STEPS);
        }
        return steps;
    }

    private double turn(List<Step> steps) throws InterruptedException {
        double now = clock.now();
        if (clock.slept()) {
            domain.handle(now, new Event.Slept());
        }
        for (Step step : steps) {
            if (step.life == life) {
                step.events.forEach(event -> domain.handle(now, event));
                events.addAndGet(step.events.size());
                if (step.look != null) {
                    step.look.accept(domain);
                }
            }
        }
        Outcome outcome = domain.advance(now);
        if (!outcome.changes().isEmpty()) {
            commit(outcome.changes());
        }
        deliver(outcome.effects());
        return outcome.wakeAt();
    }

    /** The core is already past these changes, so nothing else happens until they are in. */
    private void commit(List<Change> changes) throws InterruptedException {
        for (int failures = 0; ; failures++) {
            try {
                store.commit(changes);
                commits.incrementAndGet();
                if (!stall.isEmpty()) {
                    LOG.info("The store can be written again");
                    stall = "";
                }
                return;
            } catch (StoreException e) {
                if (e.lasting() || stopping) {
                    throw e;
                }
                if (!makeRoom(failures)) {
                    if (stall.isEmpty()) {
                        LOG.error("Waiting, because {}", e.getMessage());
                    }
                    stall = e.getMessage() + "; the manager is waiting, and goes on by itself once that is mended";
                    Thread.sleep(RETRY_MILLIS);
                }
            }
        }
    }

    /** Whether to try again at once. A rewound log takes many commits in the blocks that it has, so that comes first. */
    private boolean makeRoom(int failures) {
        boolean released = failures > 0 && disk.release(1 << Math.min(failures - 1, 10));
        do {
            try {
                store.rewindLog();
                break;
            } catch (StoreException e) {
                LOG.debug("No room to rewind the log", e);
            }
        } while (disk.freeBytes() < ManagerDisk.HEADROOM_BYTES && disk.release(1));
        return released || failures == 0;
    }

    private void deliver(List<Effect> effects) {
        Set<SendQueue> written = new LinkedHashSet<>();
        List<Effect> news = new ArrayList<>();
        for (Effect effect : effects) {
            if (effect instanceof Effect.Pinned) {
                // At once, as a reply may make its caller let go of the contents.
                observer.accept(effect);
            } else if (effect instanceof Effect.TellAgent tell) {
                queue(tell.session(), tell.message(), written);
            } else if (effect instanceof Effect.TellScheduler tell) {
                queue(tell.session(), tell.message(), written);
            } else if (effect instanceof Effect.Close close) {
                SendQueue sendQueue = sessions.remove(close.session());
                if (sendQueue != null) {
                    sendQueue.finish();
                }
            } else if (effect instanceof Effect.Reply reply) {
                answer(reply.ticket(), effect);
            } else if (effect instanceof Effect.Refuse refuse) {
                answer(refuse.ticket(), effect);
            } else if (effect instanceof Effect.Load load) {
                answer(load.ticket(), effect);
            } else {
                news.add(effect);
            }
        }
        written.forEach(SendQueue::flush);
        news.forEach(observer);
    }

    private void queue(long session, Object message, Set<SendQueue> written) {
        SendQueue sendQueue = sessions.get(session);
        if (sendQueue != null) {
            sendQueue.add(message);
            written.add(sendQueue);
        }
    }

    private void answer(long ticket, Effect effect) {
        CompletableFuture<Effect> waiting = tickets.get(ticket);
        if (waiting != null) {
            waiting.complete(effect);
        }
    }

    /** A core that threw cannot be trusted, but the store can: this is a restart that keeps the process. */
    private void rebuild(RuntimeException fault) throws InterruptedException {
        LOG.error("The core failed, and starts again from the store", fault);
        life = numbers.incrementAndGet();
        dropEveryone("the manager met an internal error, which is in its log: " + fault);
        Thread.sleep(RETRY_MILLIS);
        domain = new Domain(store.load(), founder, clock.now());
    }

    private void dropEveryone(String reason) {
        sessions.values().forEach(SendQueue::finish);
        tickets.values().forEach(waiting -> waiting.completeExceptionally(new IllegalStateException(reason)));
    }
}
