package org.dandori.manager.core;

import static org.dandori.manager.core.Invariants.require;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.ManagerTerm;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.core.output.Outcome;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.core.state.JobGraph;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.Timers;
import org.dandori.table.Task;

/**
 * One seed's story of a domain with several managers, each a real core. The first crashes, sleeps or is cut off. Its
 * backup is restored once or twice, nodes follow sooner or later, and the earlier managers come back.
 */
final class SuccessionSimulation {
    private static final double LEASE = 24;
    private static final double STEP = 0.25;
    private static final int TASKS = 60;

    /** A part of the rule that is left out on purpose, to show that the checks can fail. */
    enum Bug {
        NONE,
        /** A manager that was away goes on as if nothing could have happened. */
        NO_DOUBT,
        /** A restored manager starts tasks at once. */
        NO_WAIT,
        /** A restored manager does not call the earlier ones. */
        NO_CALLS
    }

    private final SplittableRandom random;
    private final Bug bug;
    private final Timers timers = new Timers();
    private final List<ModelManager> managers = new ArrayList<>();
    private final List<Node> nodes = new ArrayList<>();
    private final List<Task> table = new ArrayList<>();
    private double now = 1000;
    private long serial;
    private long newestStarter;
    private List<Change> backup = List.of();

    SuccessionSimulation(long seed, Bug bug) {
        random = new SplittableRandom(seed);
        this.bug = bug;
    }

    /** One manager, with what its server does. */
    private final class ModelManager {
        final ManagerTerm term = new ManagerTerm(managers.size() + 1, 0, "", new Endpoint(List.of(), ""), "");
        final MemoryStore store = new MemoryStore();
        final List<Change> history = new ArrayList<>();
        final Set<ModelManager> toCall = new LinkedHashSet<>();
        Domain domain;
        boolean running = true;
        boolean plugged = true;

        ModelManager(List<Change> from) {
            store.tables.put("key", table);
            commit(from);
            domain = new Domain(store.read(), "ada", now);
            managers.add(this);
            if (random.nextBoolean()) {
                nodes.add(new Node("own" + term.epoch(), this, this));
            }
        }

        void commit(List<Change> changes) {
            history.addAll(changes);
            store.commit(changes);
        }

        void tell(Event event) {
            domain.handle(now, event);
        }

        boolean answers() {
            return running && plugged;
        }

        void shown(ModelManager other) {
            if (other.term.follows(term)) {
                tell(new Event.OtherManager(term, other.term));
            } else if (other != this && other != managers.get(0) && toCall.add(other)) {
                tell(new Event.OtherManager(term, other.term));
            }
        }

        void call() {
            for (ModelManager earlier : toCall) {
                if (answers() && earlier.answers() && earlier.domain.successor().isEmpty() && bug != Bug.NO_CALLS) {
                    earlier.shown(this);
                    tell(new Event.OtherManager(term, earlier.term));
                }
            }
            after(2, this::call);
        }

        void advance() {
            Outcome outcome = domain.advance(now);
            commit(outcome.changes());
            for (Effect effect : outcome.effects()) {
                for (Node node : nodes) {
                    if (effect instanceof Effect.TellAgent tell
                            && tell.session() == node.session
                            && node.reaches(this)) {
                        node.obey(tell.message());
                    } else if (effect instanceof Effect.Close close && close.session() == node.session) {
                        node.session = 0;
                    }
                }
            }
        }

        void failFor(double seconds) {
            int way = random.nextInt(3);
            plugged = way != 0;
            running = way == 0;
            if (way == 1) {
                nodes.stream().filter(node -> node.home == this).forEach(Node::restart);
            }
            after(seconds, () -> {
                plugged = true;
                running = true;
                if (way == 1) {
                    domain = new Domain(store.read(), "ada", now);
                } else if (way == 2) {
                    tell(new Event.Slept());
                }
                nodes.stream()
                        .filter(node -> node.manager == this && (way == 1 || node.home == null))
                        .forEach(Node::hangUp);
            });
        }
    }

    /** An agent with one CPU. */
    private final class Node {
        final String name;

        /** The manager in whose process it runs; null for none. */
        final ModelManager home;

        final Map<Long, ToAgent.Start> runs = new LinkedHashMap<>();
        final Map<Long, Double> left = new HashMap<>();
        final Set<Long> frozen = new HashSet<>();
        final Map<Long, FromAgent.Exited> exits = new LinkedHashMap<>();
        ModelManager manager;
        ModelManager latest;
        long session;
        boolean registered;
        int life;
        double asked;
        double leaseEnd;

        Node(String name, ModelManager manager, ModelManager home) {
            this.name = name;
            this.manager = manager;
            this.home = home;
            latest = manager;
        }

        boolean reaches(ModelManager one) {
            return one.running && (one == home || (one.plugged && (home == null || home.answers())));
        }

        void hangUp() {
            if (session != 0 && reaches(manager)) {
                manager.tell(new Event.Disconnected(session));
            }
            session = 0;
        }

        void follow(ModelManager one) {
            if (one.answers() && one.term.follows(manager.term)) {
                hangUp();
                manager = one;
            }
        }

        void restart() {
            runs.clear();
            exits.clear();
            leaseEnd = 0;
            life++;
        }

        boolean computes(long run) {
            return now < leaseEnd && !frozen.contains(run) && (home == null || home.running);
        }

        void step() {
            for (long run : List.copyOf(runs.keySet())) {
                if (computes(run) && left.merge(run, -STEP, Double::sum) <= 0) {
                    end(run, Ending.exited(0, 1));
                }
            }
            if (registered && now >= leaseEnd) {
                hangUp();
            }
            if (session == 0 && reaches(manager) && random.nextInt(4) == 0) {
                connect();
            } else if (session != 0 && registered) {
                say(new FromAgent.Heartbeat(0, Sample.IDLE));
            }
        }

        void connect() {
            manager.shown(latest);
            Optional<ManagerTerm> successor = manager.domain.successor();
            if (successor.isPresent()) {
                // Through the relay.
                follow(managers.get((int) successor.get().epoch() - 1));
                return;
            }
            if (latest != manager) {
                latest = manager;
                restart();
            }
            session = ++serial;
            registered = false;
            asked = now;
            manager.tell(new Event.AgentConnected(session, name, "ada"));
            say(new FromAgent.Register(
                    "life " + life,
                    Inventories.dedicated(manager == home),
                    Sample.IDLE,
                    List.copyOf(runs.keySet()),
                    List.copyOf(exits.values())));
        }

        void say(FromAgent message) {
            if (session != 0 && reaches(manager)) {
                manager.tell(new Event.AgentSaid(session, message));
            }
        }

        void end(long run, Ending ending) {
            runs.remove(run);
            exits.put(run, FromAgent.Exited.of(run, ending));
            say(exits.get(run));
        }

        void obey(ToAgent message) {
            if (message instanceof ToAgent.Registered) {
                registered = true;
                leaseEnd = asked + LEASE;
            } else if (message instanceof ToAgent.Renew) {
                leaseEnd = now + LEASE - STEP;
            } else if (message instanceof ToAgent.Start start && !runs.containsKey(start.run())) {
                if (start.isProbe()) {
                    end(start.run(), Ending.of(Ending.Kind.LOST, "", 0));
                    return;
                }
                require(manager.term.epoch() >= newestStarter, "two managers start tasks");
                newestStarter = manager.term.epoch();
                runs.put(start.run(), start);
                frozen.remove(start.run());
                left.put(start.run(), start.task().work());
            } else if (message instanceof ToAgent.Stop stop && runs.containsKey(stop.run())) {
                end(stop.run(), Ending.of(Ending.Kind.STOPPED, "", 0));
            } else if (message instanceof ToAgent.Freeze freeze) {
                frozen.add(freeze.run());
            } else if (message instanceof ToAgent.Thaw thaw) {
                frozen.remove(thaw.run());
            } else if (message instanceof ToAgent.Acknowledge acknowledged) {
                acknowledged.runs().forEach(exits::remove);
            }
        }
    }

    /** Returns how many managers there were. */
    int run() {
        IntStream.range(0, TASKS)
                .forEach(index -> table.add(
                        Rig.task("t" + index, 3 + random.nextDouble(20)).build()));
        ModelManager first = new ModelManager(List.of());
        IntStream.range(0, 1 + random.nextInt(3)).forEach(index -> nodes.add(new Node("ws" + index, first, null)));
        first.tell(new Event.Asked(0, new Caller.OfUser("ada"), new DomainRequest.SetDomain(LEASE, null)));
        runFor(5);
        first.tell(new Event.Submitted(
                0, "ada", "key", JobSpec.plain("job", "", ""), JobGraph.of(table), List.of(), List.of()));
        runFor(random.nextDouble(20));
        if (bug != Bug.NO_DOUBT) {
            first.tell(new Event.BackingUp());
        }
        first.advance();
        backup = List.copyOf(first.history);
        runFor(random.nextDouble(20));

        double gap = random.nextDouble(2 * LEASE);
        first.failFor(gap + 0.5 + random.nextDouble(4 * LEASE));
        runFor(gap);
        ModelManager last = restore();
        if (random.nextBoolean()) {
            runFor(10 + random.nextDouble(3 * LEASE));
            if (random.nextBoolean()) {
                last.failFor(random.nextDouble(4 * LEASE));
            }
            last = restore();
        }
        runFor(8 * LEASE);
        for (ModelManager earlier : managers.subList(0, managers.size() - 1)) {
            require(!earlier.domain.whyHeld().isEmpty(), "an earlier manager has not given way");
        }
        double latest = now + 3000;
        while (!last.store.jobs.get("1").summary().state().ended()) {
            require(now < latest, "the last manager never ended the job: " + last.domain.whyHeld());
            runFor(10);
        }
        require(last.store.jobs.get("1").summary().counts().done() == TASKS, "a task was lost");
        return managers.size();
    }

    private ModelManager restore() {
        List<Change> changes = new ArrayList<>();
        for (Change change : backup) {
            if (change instanceof Change.PutNode put) {
                NodeEntry node = new NodeEntry(put.node());
                node.inventory.set(node.inventory().leftBehind());
                changes.add(node.toChange());
            } else {
                changes.add(change);
            }
        }
        changes.add(new Change.PutSuccession(
                bug == Bug.NO_WAIT ? Stored.SuccessionRow.NONE : Stored.SuccessionRow.afterRestore(true)));
        ModelManager restored = new ModelManager(changes);
        restored.toCall.add(managers.get(0));
        restored.call();
        for (Node node : nodes) {
            // The first is reached over SSH. The others' owners take their time, or never do it.
            if (node.name.equals("ws0")) {
                after(random.nextDouble(4), () -> node.follow(restored));
            } else if (node.home == null && random.nextInt(3) > 0) {
                after(random.nextDouble(3 * LEASE), () -> node.follow(managers.get(managers.size() - 1)));
            }
        }
        return restored;
    }

    private void after(double seconds, Runnable action) {
        timers.at(now + seconds, action);
    }

    private void runFor(double seconds) {
        for (double end = now + seconds; now < end; now += STEP) {
            timers.fire(now);
            nodes.forEach(Node::step);
            managers.stream().filter(one -> one.running).forEach(ModelManager::advance);
            require(
                    nodes.stream()
                                    .filter(node -> node.runs.keySet().stream().anyMatch(node::computes))
                                    .map(node -> node.latest)
                                    .distinct()
                                    .count()
                            <= 1,
                    "the tasks of two managers run at once");
        }
    }
}
