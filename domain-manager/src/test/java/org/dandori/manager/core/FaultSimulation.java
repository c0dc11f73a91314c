package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.Submission;
import org.dandori.internal.protocol.node.Inventory;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.manager.core.files.FileFacts;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.input.StoredDomain;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.core.output.Outcome;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.Timers;
import org.dandori.manager.core.state.World;

/**
 * One seed's life of a domain: the real core among model agents and schedulers, with lost, late and repeated
 * messages, crashes on either side of a commit, partitions and sleep. Then the faults stop, and everything must end.
 */
final class FaultSimulation {
    static final double LEASE = 24;
    private static final double STORM = 90;
    private static final double LONGEST = 3000;

    final SplittableRandom random;
    final MemoryStore store = new MemoryStore();
    final Invariants invariants = new Invariants(this);
    final List<ModelAgent> agents = new ArrayList<>();
    final List<ModelScheduler> schedulers = new ArrayList<>();
    double now = 1000;
    boolean calm;
    long crashes;
    long events;

    /** Whether jobs have limits on failures, and tasks {@code afterAny}, {@code memoryMax} and {@code uses}. */
    boolean failureRules;

    /** Null unless run times are limited, memory is measured and a node is about to close. */
    LimitChecks limits;
    /** Whether the domain has been backed up, so that its manager doubts after each absence, and is moved. */
    boolean succession;

    /** Null unless the jobs have files. */
    ModelFiles files;

    /** Null unless there are teams, owned nodes and short turns. */
    private ModelDepartment department;

    /** Null unless nodes are upgraded meanwhile. */
    ModelUpgrades upgrades;

    private final Bug bug;
    private boolean withFiles;
    private final Timers timers = new Timers();
    private final Map<Long, Wire> wires = new HashMap<>();
    private final Map<Long, Event.Asked> questions = new HashMap<>();
    private final double crashRate;
    private Domain domain;
    private long serial;
    private double wakeAt;
    private boolean due;
    private double asleepUntil;
    private boolean booted;

    /** A fault put in on purpose, to show that the checks can fail. */
    enum Bug {
        NONE,
        /** Effects leave before their changes are committed. */
        REPLY_BEFORE_COMMIT,
        /** The core gives a node up without waiting for its lease. */
        NO_LEASE,
        /** The core forgets one of a task's dependencies. */
        FORGET_DEPENDENCY,
        /** The core waits for ever on a start that the agent has dropped. */
        NO_START_DEADLINE,
        /** Entries of the audit log are left out of the commit. */
        AUDIT_NOT_STORED,
        /** No room is taken for fairness. */
        NO_FAIR_TURNS,
        /** Turns are shorter than the admin has set. */
        SHORT_TURNS,
        /** A task that gave way may start afresh elsewhere. */
        FROZEN_WORK_MOVED,
        /** Nothing is taken back for a node's owners. */
        OWNERS_IGNORED,

        /** A node that changes its build gets no more than its lease. */
        SWITCH_NOT_AWAITED,
        /** Pins are left out of the commit. */
        PINS_NOT_STORED,
        /** A job starts although another uses its files. */
        OVERLAPS_IGNORED,
        /** An output folder keeps the files of earlier attempts. */
        ATTEMPTS_MERGED
    }

    /** A connection. It keeps order, as TCP does; what is in it when it breaks is lost. */
    final class Wire {
        final long session = ++serial;
        final Consumer<Object> receiver;
        boolean open = true;
        private boolean silent;
        private double upAt;
        private double downAt;

        Wire(Consumer<Object> receiver) {
            this.receiver = receiver;
        }

        void toManager(Event event) {
            upAt = Math.max(upAt, now + delay());
            carry(upAt, () -> tell(event));
            if (event instanceof Event.AgentSaid && !calm && random.nextInt(30) == 0) {
                carry(upAt, () -> tell(event));
            }
        }

        void fromManager(Object message) {
            downAt = Math.max(downAt, now + delay());
            carry(downAt, () -> receiver.accept(message));
            if (message instanceof ToAgent && !calm && random.nextInt(30) == 0) {
                carry(downAt, () -> receiver.accept(message));
            }
        }

        /** Neither end is told. */
        void silence() {
            silent = true;
        }

        void cut() {
            open = false;
            if (wires.remove(session) != null && !silent) {
                after(delay(), () -> tell(new Event.Disconnected(session)));
            }
        }

        private void carry(double time, Runnable delivery) {
            timers.at(time, () -> {
                if (open && !silent) {
                    delivery.run();
                }
            });
        }
    }

    FaultSimulation(long seed, Bug bug) {
        this.bug = bug;
        random = new SplittableRandom(seed);
        crashRate = List.of(0.0, 0.002, 0.02, 0.1).get(random.nextInt(4));
    }

    FaultSimulation withFiles() {
        withFiles = true;
        return this;
    }

    /** @param seen counts how often each rule has had something to judge */
    FaultSimulation withDepartment(Map<String, Integer> seen) {
        department = new ModelDepartment(this, seen);
        return this;
    }

    FaultSimulation withUpgrades() {
        upgrades = new ModelUpgrades(this);
        return this;
    }

    void run() {
        domain = new Domain(StoredDomain.EMPTY, "ada", now);
        ask(new DomainRequest.SetDomain(LEASE, null));
        if (limits != null) {
            ask(new DomainRequest.SetMaxTime(LimitChecks.MAX_TIME));
        }
        if (failureRules) {
            ask(new DomainRequest.SetResources(Map.of(Mischief.LICENCE, Mischief.LICENCES)));
        }
        ask(new DomainRequest.SetGroup("", new OwnerRules(null, null, null, null, 10.0, null)));
        Mischief.USERS.stream()
                .skip(1)
                .forEach(user -> ask(new DomainRequest.SetUser(user, true, null, null, null, null, null, null)));
        Optional.ofNullable(department).ifPresent(ModelDepartment::found);
        advance();
        booted = true;
        for (int index = 0, count = 2 + random.nextInt(3); index < count; index++) {
            Inventory inventory = Inventories.plain(
                    index == 0 ? 4 : 1 + random.nextInt(3),
                    8,
                    index == 0 ? 1 : 0,
                    0.5 + random.nextInt(3),
                    "room" + random.nextInt(2));
            agents.add(new ModelAgent(this, "node" + index, inventory));
        }
        Mischief.USERS.forEach(user -> schedulers.add(new ModelScheduler(this, user)));
        files = withFiles ? new ModelFiles(this) : null;
        agents.forEach(ModelAgent::live);
        schedulers.forEach(ModelScheduler::live);
        if (upgrades != null) {
            upgrades.live();
        }
        Mischief mischief = new Mischief(this);
        if (succession) {
            tell(new Event.BackingUp());
            after(random.nextDouble(STORM), this::move);
        }
        for (int count = 2 + random.nextInt(5); count > 0; count--) {
            double time = random.nextDouble(STORM - 10);
            after(time, files == null ? mischief::submit : files.user::editAndSubmit);
            // Short tasks are over in a moment, so some faults are aimed at just after a submission.
            after(time + random.nextDouble(0.8), mischief::strike);
        }
        for (int count = random.nextInt(50); count > 0; count--) {
            after(random.nextDouble(STORM), mischief::strike);
        }
        Optional.ofNullable(department).ifPresent(model -> model.live(STORM));
        double start = now;
        runUntil(() -> now > start + STORM);
        calm = true;
        runUntil(() -> now > asleepUntil);
        mischief.relent();
        Optional.ofNullable(department).ifPresent(ModelDepartment::relent);

        if (upgrades != null) {
            runUntil(() -> now > start + LONGEST || upgrades.isOver());
            Invariants.require(upgrades.isOver(), "an upgrade never ended");
        }
        rest(start + LONGEST);
        if (files != null) {
            String last = runWholeWorkflow();
            files.invariants.checkFolder(last);
            files.invariants.checkRest(last, runWholeWorkflow());
        }
    }

    /** It is given up, or a new manager goes on from the store. */
    private void move() {
        if (isAwake() && domain.whyHeld().isEmpty()) {
            tell(new Event.Moving(true));
            after(random.nextDouble(2 * LEASE), this::endMove);
        }
    }

    private void endMove() {
        if (!isAwake()) {
            after(asleepUntil - now + 1, this::endMove);
        } else if (random.nextBoolean()) {
            tell(new Event.Moving(false));
        } else {
            store.succession = store.succession.afterMove();
            restart();
        }
    }

    private void rest(double latest) {
        runUntil(() -> now > latest
                || (!due
                        && world().active.isEmpty()
                        && agents.stream().allMatch(agent -> agent.processes.isEmpty())
                        && (files == null
                                || (files.user.isIdle() && agents.stream().allMatch(ModelAgent::isConnected)))));
        invariants.checkRest(parts());
    }

    /** Returns the job's id. */
    private String runWholeWorkflow() {
        files.user.submit(files.user.workflow(), List.of(), false);
        rest(now + LONGEST);
        // What is still on its way to the nodes arrives.
        double arrived = now + 2;
        runUntil(() -> now > arrived);
        return Long.toString(world().nextJob.get() - 1);
    }

    boolean isAwake() {
        return now >= asleepUntil;
    }

    /** Has the core commit, as a look at it does. */
    void wake() {
        due = true;
    }

    long newTicket() {
        return ++serial;
    }

    World world() {
        return parts().world;
    }

    Parts parts() {
        return domain.parts();
    }

    FileFacts files() {
        return domain.files();
    }

    void after(double seconds, Runnable action) {
        timers.at(now + seconds, action);
    }

    Wire connect(LongFunction<Event> greeting, Consumer<Object> receiver) {
        Wire wire = new Wire(receiver);
        wire.open = now >= asleepUntil;
        if (wire.open) {
            wires.put(wire.session, wire);
            wire.toManager(greeting.apply(wire.session));
        }
        return wire;
    }

    long ask(Request<?> request) {
        return ask(new Caller.OfUser("ada"), request);
    }

    /** Returns the ticket. */
    long ask(Caller caller, Request<?> request) {
        if (files != null && request instanceof JobRequest.Retry retry) {
            files.invariants.retried.add(retry.job());
        }
        if (department != null && request instanceof JobRequest.Move move) {
            department.invariants.moved.add(move.job());
        }
        Event.Asked asked = new Event.Asked(++serial, caller, request);
        questions.put(asked.ticket(), asked);
        tell(asked);
        return asked.ticket();
    }

    void tell(Event event) {
        if (now < asleepUntil) {
            return;
        }
        events++;
        due = true;
        Map<JobEntry, List<FileEntry>> before = new HashMap<>();
        if (bug == Bug.ATTEMPTS_MERGED) {
            world().active.forEach(job -> before.put(job, parts().files.of(job).select(List.of("."))));
        }
        if (limits != null && event instanceof Event.Submitted submitted) {
            submitted.graph().tasks.forEach(task -> task.length = task.spec().work());
        }
        domain.handle(now, event);
        if (limits != null) {
            limits.afterEvent(world(), event);
        }
        before.forEach((job, entries) -> parts().files
                .of(job)
                .record(entries.stream()
                        .filter(file -> parts().files.of(job).get(file.path()) == null)
                        .toList()));
        if (department != null) {
            department.plant(bug);
        }
        if (bug == Bug.OVERLAPS_IGNORED) {
            List.copyOf(world().active).forEach(job -> parts().waits.check(job, false));
        } else if (bug == Bug.NO_LEASE) {
            world().nodes.values().forEach(node -> node.leaseEnd = 0);
        } else if (bug == Bug.SWITCH_NOT_AWAITED) {
            world().nodes.values().forEach(node -> node.leaseEnd = Math.min(node.leaseEnd, now + LEASE));
        } else if (bug == Bug.NO_START_DEADLINE) {
            world().runs.values().forEach(run -> run.startDeadline = Double.POSITIVE_INFINITY);
        } else if (bug == Bug.FORGET_DEPENDENCY && event instanceof Event.Submitted submitted) {
            submitted.graph().tasks.stream().filter(task -> task.unmet > 1).forEach(task -> task.unmet--);
        }
    }

    void sleepManager(double seconds) {
        if (now >= asleepUntil) {
            asleepUntil = now + seconds;
            Optional.ofNullable(department).ifPresent(model -> model.invariants.excuse());
            wires.values().forEach(Wire::silence);
            after(seconds, () -> tell(new Event.Slept()));
        }
    }

    Ending endingOf(ToAgent.Start start) {
        int luck = calm ? 100 : random.nextInt(start.task().work() < 0.1 ? 400 : 40);
        return switch (luck) {
            case 0, 1 -> Ending.exited(1, start.task().work());
            case 2 -> Ending.of(Ending.Kind.NODE_FAULT, "the disk is full", 0);
            case 3 -> Ending.of(Ending.Kind.UNFIT, "no such program", 0);
            default -> Ending.exited(0, start.task().work());
        };
    }

    private double delay() {
        return calm || random.nextInt(40) > 0 ? 0.001 : random.nextDouble(1.5);
    }

    private void runUntil(BooleanSupplier finished) {
        while (!finished.getAsBoolean()) {
            double manager = Math.max(asleepUntil, due ? now : wakeAt);
            now = Math.max(now, Math.min(timers.next(), manager));
            timers.fire(now);
            invariants.checkAgents();
            if (now >= asleepUntil && (due || now >= wakeAt)) {
                advance();
            }
        }
    }

    private void advance() {
        due = false;
        Outcome outcome = domain.advance(now);
        wakeAt = outcome.wakeAt();
        invariants.checkBooks(world(), outcome.effects());
        if (department != null) {
            department.invariants.check(world(), outcome.effects());
        }
        if (limits != null) {
            limits.afterAdvance(world());
        }
        if (upgrades != null) {
            upgrades.check(outcome);
        }
        if (bug == Bug.AUDIT_NOT_STORED && booted) {
            outcome.changes().removeIf(Change.AddAudit.class::isInstance);
        }
        invariants.audit.checkAnswers(
                outcome, questions, job -> domain.ownerOf(job).orElse(""));
        boolean crash = booted && !calm && !outcome.changes().isEmpty() && random.nextDouble() < crashRate;
        if (bug == Bug.REPLY_BEFORE_COMMIT) {
            outcome.effects().forEach(this::carryOut);
        }
        if (!crash || random.nextBoolean()) {
            store.commit(outcome.changes());
            invariants.committed(outcome.changes());
            if (bug == Bug.PINS_NOT_STORED) {
                store.pins.clear();
            }
            if (files != null) {
                files.invariants.committed(outcome.changes());
            }
        }
        if (crash) {
            restart();
        } else if (bug != Bug.REPLY_BEFORE_COMMIT) {
            if (files != null) {
                files.carryOut(outcome.effects());
            }
            outcome.effects().forEach(this::carryOut);
        }
    }

    private void restart() {
        crashes++;
        wires.values().forEach(wire -> wire.open = false);
        wires.clear();
        domain = new Domain(store.read(), "ada", now);
        invariants.restarted(domain);
        if (files != null) {
            files.crashed();
        }
        due = true;
    }

    private void carryOut(Effect effect) {
        if (upgrades != null) {
            upgrades.carryOut(effect);
        }
        if (effect instanceof Effect.TellAgent tell && wires.containsKey(tell.session())) {
            wires.get(tell.session()).fromManager(tell.message());
        } else if (effect instanceof Effect.TellScheduler tell && wires.containsKey(tell.session())) {
            wires.get(tell.session()).fromManager(tell.message());
        } else if (effect instanceof Effect.Close close && wires.containsKey(close.session())) {
            wires.remove(close.session()).open = false;
        } else if (effect instanceof Effect.Reply reply && reply.value() instanceof Submission.Submitted submitted) {
            invariants.accepted.add(submitted.job());
        } else if (effect instanceof Effect.Load load) {
            tell(new Event.Loaded(store.whole(load.job())));
            tell(questions.get(load.ticket()));
        }
    }
}
