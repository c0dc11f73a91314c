package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.internal.text.Durations;
import org.jspecify.annotations.Nullable;

/** Agents' connections and leases, and the comparing of lists when one returns. */
final class Agents {
    private static final int FAULTS_BEFORE_REST = 3;
    private static final double FIRST_REST = 30;
    private static final double LONGEST_REST = 900;
    private static final double SAVE_HEARD_EVERY = 60;

    private final World world;
    private final Map<Long, Event.AgentConnected> unregistered = new HashMap<>();
    private final Map<Long, NodeEntry> sessions = new HashMap<>();
    private final Map<NodeEntry, List<Long>> unacknowledged = new LinkedHashMap<>();

    /** A scheduler may still name these, through no fault of its own. */
    final Set<String> removedNames = new HashSet<>();

    boolean trustsConnections;

    Agents(World world) {
        this.world = world;
    }

    void connected(Event.AgentConnected event) {
        unregistered.put(event.session(), event);
    }

    void disconnected(long session) {
        unregistered.remove(session);
        NodeEntry node = sessions.remove(session);
        if (node != null) {
            node.session = -1;
            world.outbox.save(node);
            if (trustsConnections) {
                renew(node);
            }
            node.contexts.clear();
            world.rings.nodeChanged();
            world.holds.releaseAll(node.holds);
            world.room.changed(node);
            for (LiveAttempt attempt : node.attempts()) {
                if (attempt.stop == StopReason.CANCEL || attempt.stop == StopReason.OUTRUN) {
                    world.attempts.abandonUnreachable(attempt);
                }
            }
        }
    }

    void heard(long session, FromAgent message) {
        NodeEntry node = sessions.get(session);
        if (node == null) {
            Event.AgentConnected connection = unregistered.remove(session);
            if (connection != null && message instanceof FromAgent.Register register) {
                register(connection, register);
            } else if (connection != null) {
                world.outbox.add(new Effect.Close(session, "an agent must register first"));
            }
            return;
        }
        noteHeard(node);
        if (message instanceof FromAgent.Exited exit) {
            exited(node, exit);
        } else if (message instanceof FromAgent.Heartbeat heartbeat) {
            renew(node);
            world.outbox.tell(node, new ToAgent.Renew(heartbeat.serial()));
            sampled(node, heartbeat.sample());
        } else if (message instanceof FromAgent.Checkpointed checkpoint) {
            Run run = runOn(node, checkpoint.run());
            if (run != null && !run.attempt.task.state.ended()) {
                run.attempt.task.saved = checkpoint.saved();
                run.attempt.secondsSaved = run.attempt.secondsRun(world.now);
                world.outbox.save(run.attempt.job, run.attempt.task);
            }
        } else if (message instanceof FromAgent.Ring ring) {
            world.rings.heard(node, ring.message());
        } else if (message instanceof FromAgent.Leaving leaving) {
            node.leaving = leaving.reason().isEmpty() ? "its agent is stopping" : leaving.reason();
            world.rings.nodeChanged();
            world.evictions.review(node);
        }
    }

    private void noteHeard(NodeEntry node) {
        if (Math.floor(world.now / SAVE_HEARD_EVERY) > Math.floor(node.lastHeard / SAVE_HEARD_EVERY)) {
            world.outbox.save(node);
        }
        node.lastHeard = world.now;
        node.silentSince = world.now;
    }

    /** Null if the run has ended, or is another node's. */
    @Nullable
    Run runOn(NodeEntry node, long number) {
        Run run = world.runs.get(number);
        return run != null && run.node.equals(node) ? run : null;
    }

    void acknowledge() {
        unacknowledged.forEach((node, runs) -> world.outbox.tell(node, new ToAgent.Acknowledge(runs)));
        unacknowledged.clear();
    }

    void configure(NodeEntry node) {
        world.outbox.tell(node, new ToAgent.Configure(world.lease, heartbeat(), world.rulesOf(node)));
        if (node.up()) {
            renew(node);
        }
    }

    /** After the manager's own restart or sleep, every node gets a whole lease to be heard in. */
    void renewAll() {
        world.nodes.values().forEach(this::renew);
    }

    double givenUpAt(NodeEntry node) {
        return node.leaseEnd + Math.max(2, world.lease / 8);
    }

    void remove(NodeEntry node) {
        world.outbox.tell(node, new ToAgent.Dismiss("the node was removed from the domain"));
        close(node, "the node was removed");
        node.removed = true;
        loseRuns(node, "the node was removed");
        world.room.changed(node);
        world.nodes.remove(node.name);
        removedNames.add(node.name);
        world.outbox.delete(node);
        world.outbox.add(new Effect.NodeRemoved(node.name));
    }

    /** Rests a node that keeps finding fault with itself. No task's own failure counts. */
    void judge(NodeEntry node, Ending ending) {
        if (ending.kind() == Ending.Kind.DONE) {
            node.faults = 0;
            node.rests = 0;
        } else if (ending.kind() == Ending.Kind.NODE_FAULT
                && ++node.faults >= FAULTS_BEFORE_REST
                && node.resting.isEmpty()) {
            double end = world.now + Math.min(LONGEST_REST, Math.scalb(FIRST_REST, node.rests++));
            node.resting = Explanations.of(ending);
            node.restEnd = end;
            world.outbox.notice(node.name + " is " + node.whyClosed(world.now));
            world.after(0, () -> world.evictions.review(node));
            world.timers.at(end, () -> {
                if (node.restEnd == end) {
                    node.resting = "";
                    world.room.changed(node);
                }
            });
        }
    }

    private void register(Event.AgentConnected connection, FromAgent.Register register) {
        NodeEntry node = world.nodes.computeIfAbsent(
                connection.node(), name -> new NodeEntry(name, connection.inviter(), register.inventory()));
        close(node, "the agent has connected again");
        boolean sameLife = node.life.equals(register.life());
        if (!sameLife || !node.inventory.equals(register.inventory())) {
            world.outbox.save(node);
        }
        node.life = register.life();
        node.inventory = register.inventory();
        node.session = connection.session();
        node.leaving = "";
        sessions.put(node.session, node);
        noteHeard(node);
        node.sampledAt = world.now;
        renew(node);
        register.exits().forEach(exit -> exited(node, exit));
        if (!sameLife) {
            loseRuns(node, "its agent was restarted");
        }
        Set<Long> held = new HashSet<>(register.runs());
        // What goes on comes last, as it may have the room of what was frozen or stopped meanwhile.
        List<Long> inOrder = register.runs().stream()
                .sorted(Comparator.comparing(number -> goesOn(runOn(node, number))))
                .toList();
        for (long number : inOrder) {
            Run run = runOn(node, number);
            if (run == null) {
                world.outbox.tell(node, new ToAgent.Stop(number, false, true));
            } else {
                world.attempts.repeatOrders(run);
            }
        }
        world.outbox.tell(
                node,
                new ToAgent.Registered(
                        node.name,
                        node.inviter,
                        world.lease,
                        heartbeat(),
                        world.rulesOf(node),
                        world.pins.remind(node)));
        node.runs.stream().filter(run -> !held.contains(run.number)).toList().forEach(this::neverArrived);
        sampled(node, register.sample());
        world.rings.registered(node);
        world.evictions.review(node);
    }

    private static boolean goesOn(@Nullable Run run) {
        return run != null && !run.attempt.frozen && run.attempt.stop == null;
    }

    private void neverArrived(Run run) {
        if (run.ended) {
            return;
        }
        // A frozen run's CPUs may have gone to others, so it cannot begin even for a moment.
        if (run.recalled || run.attempt.stop != null || run.attempt.frozen) {
            boolean untouched = run.recalled || (run.attempt.stop == null && run.attempt.placements.size() == 1);
            Ending.Kind kind = untouched ? Ending.Kind.RECALLED : Ending.Kind.STOPPED;
            world.attempts.ended(run, FromAgent.Exited.of(run.number, Ending.of(kind, "", 0)));
        } else {
            world.attempts.send(run);
        }
    }

    private void exited(NodeEntry node, FromAgent.Exited exit) {
        unacknowledged.computeIfAbsent(node, key -> new ArrayList<>()).add(exit.run());
        Run run = runOn(node, exit.run());
        if (run != null) {
            world.attempts.ended(run, world.startDeadlines.review(run, exit));
        }
    }

    private void sampled(NodeEntry node, Sample sample) {
        Sample before = node.sample;
        boolean yielded = node.yielding();
        if (yielded) {
            world.shares.yielded(node, world.now - node.sampledAt);
        }
        node.sampledAt = world.now;
        node.sample = node.bandwidth > 0 ? sample.withBandwidth(node.bandwidth) : sample;
        if (node.yielding() && !yielded) {
            world.evictions.ownerCame(node);
        }
        if (node.yielding() != yielded
                || sample.leave() != before.leave()
                || sample.needsMemory() != before.needsMemory()) {
            world.evictions.review(node);
        }
        world.schedulers.nodeChanged(node);
    }

    private double heartbeat() {
        return Math.max(0.25, world.lease / 24);
    }

    /** A connection that is silent for this long is closed, so that no more tasks are sent into it. */
    private double patience() {
        return Math.max(world.lease / 4, Math.min(world.lease, 10));
    }

    private void renew(NodeEntry node) {
        node.silentSince = world.now;
        // An agent that has not heard of a shorter lease still runs on the longer one.
        node.leaseEnd = Math.max(node.leaseEnd, world.now + world.lease);
        if (!node.watched) {
            watch(node);
        }
    }

    private void watch(NodeEntry node) {
        node.watched = !(trustsConnections && node.up());
        if (!node.watched) {
            return;
        }
        double silent = node.silentSince + patience();
        double due = node.up() || silent > world.now ? silent : Math.min(givenUpAt(node), world.now + patience());
        world.timers.at(due, () -> {
            if (node.up() && !trustsConnections && world.now >= node.silentSince + patience()) {
                close(node, "the agent has been silent for " + Durations.format(world.now - node.silentSince));
            }
            if (node.up() || world.now < givenUpAt(node)) {
                watch(node);
            } else {
                node.watched = false;
                loseRuns(node, "nothing was heard from the node for " + Durations.format(world.now - node.silentSince));
                // Tasks that were waiting for it to return may now have no node left.
                world.room.wakeAll();
            }
        });
    }

    private void close(NodeEntry node, String reason) {
        if (node.up()) {
            world.outbox.add(new Effect.Close(node.session, reason));
            disconnected(node.session);
        }
    }

    // Last first, so that no queued run is taken to have begun.
    private void loseRuns(NodeEntry node, String why) {
        List<Run> runs = new ArrayList<>(node.runs);
        runs.sort(Comparator.comparingLong(run -> -run.number));
        runs.forEach(run -> world.attempts.lose(run, why));
    }
}
