package org.dandori.agent;

import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.dandori.agent.extension.Extension;
import org.dandori.agent.machine.LoadMeter;
import org.dandori.agent.owner.OwnerWatch;
import org.dandori.agent.owner.Pauses;
import org.dandori.agent.owner.Presence;
import org.dandori.agent.run.Runs;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.internal.threads.Threads;

/**
 * The thread that keeps time: limits, the lease, the owner and heartbeats. It never touches the network, so it acts
 * whatever the manager does. On an idle node it wakes rarely.
 */
final class Timekeeper {
    private static final long BUSY_TICK_NANOS = 100_000_000;
    private static final long BUSY_LOOK_NANOS = 500_000_000;
    private static final long IDLE_TICK_NANOS = 1_000_000_000;
    private static final long IDLE_LOOK_NANOS = 4_000_000_000L;
    private static final long SETTLING_NANOS = 7_000_000_000L;
    private static final long PRUNE_NANOS = 3_600_000_000_000L;

    final MemoryReports memory = new MemoryReports();

    private final PreparedMachine node;
    private final ManagerConnection connection;
    private final Consumer<String> log;
    private final OwnerWatch owner;
    private final Presence presence;
    private final Pauses pauses;
    private final Thread thread = Threads.create("agent-watch", this::watch);
    private volatile boolean closed;
    private volatile boolean dozing;
    private volatile boolean stirred;
    private volatile boolean worked;
    private volatile OwnerRules rules = OwnerRules.INHERITED;
    private volatile Sample sample;
    private String pause = "";

    /** Until then it yields as the last build did, which had seen signs of the owner that this one has not. */
    private long yieldsUntil = System.nanoTime();

    private double taskSeconds;

    Timekeeper(PreparedMachine node, ManagerConnection connection, Consumer<String> log) {
        this.node = node;
        this.connection = connection;
        this.log = log;
        owner = new OwnerWatch(node.owner());
        presence = new Presence(node.machine(), node.owner() == OwnerWatch.Owner.PERSON);
        pauses = new Pauses(
                Agent.pauseFile(node.home()),
                node.owner() == OwnerWatch.Owner.PERSON ? Pauses.MACHINE_FOLDER : null,
                presence::isLoggedIn);
        pause = pauses.current();
        sample = new Sample(0, node.inventory().memory(), false, pause, !pause.isEmpty(), false, !pause.isEmpty(), 0);
    }

    void start() {
        presence.start(log);
        thread.start();
    }

    Sample sample() {
        return sample;
    }

    OwnerRules rules() {
        return rules;
    }

    /** Before {@link #start}, in a build that has taken over. */
    void continueFrom(Sample last, OwnerRules given) {
        sample = last;
        rules = given;
        if (!last.yielding().isEmpty() && !last.leave()) {
            yieldsUntil = System.nanoTime() + (long) (1e9 * Objects.requireNonNullElse(given.resumeAfter(), 0.0));
        }
    }

    void rules(OwnerRules given) {
        if (!given.equals(rules)) {
            rules = given;
            stirred = true;
            LockSupport.unpark(thread);
        }
    }

    /** An idle node has been given work. */
    void wake() {
        worked = true;
        if (dozing) {
            LockSupport.unpark(thread);
        }
    }

    private void watch() {
        Runs runs = connection.runs();
        LoadMeter meter = new LoadMeter(node.machine(), () -> taskSeconds);
        long looked = System.nanoTime();
        long pruned = looked - PRUNE_NANOS + 10 * IDLE_TICK_NANOS;
        long busy = looked;
        long measured = looked;
        boolean rested = false;
        LoadMeter.Reading reading = null;
        while (!closed) {
            long now = System.nanoTime();
            dozing = now - busy > IDLE_TICK_NANOS;
            if (worked || !runs.isIdle()) {
                worked = false;
                busy = now;
                dozing = false;
                rested = false;
            }
            try {
                String paused = pauses.current();
                long since = now - looked;
                boolean changed = stirred || paused.isEmpty() != pause.isEmpty();
                if (since >= (dozing && !changed ? IDLE_LOOK_NANOS : BUSY_LOOK_NANOS)) {
                    looked = now;
                    stirred = false;
                    pause = paused;
                    taskSeconds = runs.sample();
                    if (memory.note(runs.unstatedMemory())) {
                        connection.beat();
                    }
                    if (reading == null || owner.hasThresholds(rules) || now - measured >= IDLE_LOOK_NANOS) {
                        reading = meter.read();
                        measured = now;
                    }
                    judge(reading);
                    node.facilities().launcher().tidy();
                    if (!rested && now - busy > SETTLING_NANOS) {
                        rested = true;
                        rest();
                    }
                }
                connection.keepLease();
                node.leftovers().record(runs.watch());
                if (now - pruned >= PRUNE_NANOS && dozing) {
                    pruned = now;
                    node.facilities().logs().prune();
                }
            } catch (RuntimeException failed) {
                log.accept("a look at the machine failed: " + failed);
            }
            LockSupport.parkNanos(dozing ? Math.min(IDLE_TICK_NANOS, connection.heartbeatNanos()) : BUSY_TICK_NANOS);
        }
    }

    /** Gives back the memory that work took. A heap shared with the manager is too large to collect for that. */
    private void rest() {
        if (!node.inventory().local()) {
            System.gc();
        }
        node.facilities().launcher().rest();
    }

    private void judge(LoadMeter.Reading reading) {
        double bandwidth = node.facilities().extensions().stream()
                .mapToDouble(Extension::bandwidth)
                .max()
                .orElse(0);
        Sample before = sample;
        Sample fresh = owner.judge(
                        new OwnerWatch.Look(
                                System.nanoTime() / 1e9,
                                LocalDateTime.now(ZoneId.systemDefault()),
                                reading,
                                presence.look(),
                                pause),
                        rules,
                        bandwidth)
                .withSpareCpus(node.machine().spareCpus(node.inventory().cpus()));
        sample = fresh.yielding().isEmpty() && System.nanoTime() - yieldsUntil < 0 ? before : fresh;
        boolean turned = before.yielding().isEmpty() != sample.yielding().isEmpty();
        if (turned) {
            log.accept(sample.yielding().isEmpty() ? "taking tasks again" : "yielding: " + sample.yielding());
        }
        if (turned
                || before.leave() != sample.leave()
                || before.needsMemory() != sample.needsMemory()
                || before.paused() != sample.paused()
                || (before.closure() == null) != (sample.closure() == null)) {
            connection.beat();
        }
    }

    void close() throws InterruptedException {
        closed = true;
        LockSupport.unpark(thread);
        thread.join(5000);
        presence.close();
    }
}
