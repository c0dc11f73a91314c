package org.dandori.manager.core.members;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.dandori.internal.gpu.GpuReport;
import org.dandori.internal.image.ContainerRuntimes;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.RingMessage;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.node.AgentBuild;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.internal.text.Durations;
import org.dandori.manager.core.files.FileTracker;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.lifecycle.Attempts;
import org.dandori.manager.core.lifecycle.Hook;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.lifecycle.RunEndings;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.core.placement.Capacity;
import org.dandori.manager.core.placement.ClaimQueues;
import org.dandori.manager.core.placement.Evictions;
import org.dandori.manager.core.placement.Reservations;
import org.dandori.manager.core.placement.Shares;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.Wording;
import org.dandori.manager.core.state.World;
import org.jspecify.annotations.Nullable;

/** Agents' connections and leases, and the comparing of lists when one returns. */
public final class AgentSessions {
    private static final int FAULTS_BEFORE_REST = 3;
    private static final double FIRST_REST = 30;
    private static final double LONGEST_REST = 900;

    public final Hook<NodeEntry> registered = new Hook<>();
    /** A node's connection, admission or group may have changed. */
    public final Hook<NodeEntry> standingChanged = new Hook<>();

    public final Hook<FromRing> ringMessage = new Hook<>();
    public final Hook<Measures> memoryMeasured = new Hook<>();

    /** An agent has registered, and been answered. */
    final Hook<Returned> returned = new Hook<>();

    final Hook<AboutUpgrade> upgradeProgress = new Hook<>();

    private final World world;
    private final StartDeadlines startDeadlines;
    private final ReturningNodes returning;
    private final Attempts attempts;
    private final RunEndings endings;
    private final Shares shares;
    private final Capacity capacity;
    private final ClaimQueues queues;
    private final Reservations reservations;
    private final Evictions evictions;
    private final FileTracker files;
    private final Map<Long, Event.AgentConnected> unregistered = new HashMap<>();
    private final Map<Long, NodeEntry> sessions = new HashMap<>();
    private final Map<NodeEntry, List<Long>> unacknowledged = new LinkedHashMap<>();

    /** What a node's runs take of its memory. */
    public record Measures(NodeEntry node, List<FromAgent.RunMemory> runs) {}

    /** What an agent has said as a member of a ring. */
    public record FromRing(NodeEntry node, RingMessage message) {}

    record Returned(
            NodeEntry node, boolean sameLife, @Nullable AgentBuild build) {}

    record AboutUpgrade(NodeEntry node, FromAgent.UpgradeProgress progress) {}

    public AgentSessions(
            World world,
            Hooks hooks,
            Attempts attempts,
            RunEndings endings,
            Shares shares,
            Capacity capacity,
            ClaimQueues queues,
            Reservations reservations,
            Evictions evictions,
            FileTracker files) {
        this.world = world;
        this.attempts = attempts;
        this.endings = endings;
        this.shares = shares;
        this.capacity = capacity;
        this.queues = queues;
        this.reservations = reservations;
        this.evictions = evictions;
        this.files = files;
        startDeadlines = new StartDeadlines(world, hooks);
        returning = new ReturningNodes(world);
        hooks.runEnded.listen(ended -> restIfFaulty(ended.run().node, ended.ending()));
    }

    public void connected(Event.AgentConnected event) {
        unregistered.put(event.session(), event);
    }

    public void disconnected(long session) {
        unregistered.remove(session);
        NodeEntry node = sessions.remove(session);
        if (node != null) {
            node.disconnect();
            if (world.trustsConnections) {
                renew(node);
            }
            standingChanged.send(node);
            reservations.releaseAll(node.reservations);
            capacity.changed(node);
            node.attempts().forEach(endings::abandonIfUnwanted);
        }
    }

    public void heard(long session, FromAgent message) {
        NodeEntry node = sessions.get(session);
        if (node == null) {
            Event.AgentConnected connection = unregistered.remove(session);
            if (connection != null && message instanceof FromAgent.Register register) {
                register(connection, register);
            } else if (connection != null) {
                world.out.add(new Effect.Close(session, "an agent must register first"));
            }
            return;
        }
        node.heard(world.now);
        if (message instanceof FromAgent.Exited exit) {
            exited(node, exit);
        } else if (message instanceof FromAgent.Heartbeat heartbeat) {
            renew(node);
            world.out.tell(node, new ToAgent.Renew(heartbeat.serial()));
            gpusSeen(node, heartbeat.gpus());
            runtimesSeen(node, heartbeat.containers());
            sampled(node, heartbeat.sample());
            memoryMeasured.send(new Measures(node, heartbeat.memory()));
        } else if (message instanceof FromAgent.Checkpointed checkpoint) {
            LiveRun run = runOn(node, checkpoint.run());
            if (run != null && !run.attempt.task.state().ended()) {
                run.attempt.task.setSaved(checkpoint.saved().madeOn(node.inventory()));
                run.attempt.secondsSaved = run.attempt.secondsRun(world.now);
            }
        } else if (message instanceof FromAgent.Ring ring) {
            ringMessage.send(new FromRing(node, ring.message()));
        } else if (message instanceof FromAgent.UpgradeProgress progress) {
            upgradeProgress.send(new AboutUpgrade(node, progress));
        } else if (message instanceof FromAgent.Leaving leaving) {
            node.leaving = leaving.reason().isEmpty() ? "its agent is stopping" : leaving.reason();
            standingChanged.send(node);
            evictions.review(node);
        }
    }

    @Nullable
    NodeEntry nodeOf(long session) {
        return sessions.get(session);
    }

    void closeAll(String reason) {
        world.nodes.values().forEach(node -> close(node, reason));
    }

    /** Null if the run has ended, or is another node's. */
    private @Nullable LiveRun runOn(NodeEntry node, long number) {
        LiveRun run = world.runs.get(number);
        return run != null && run.node.equals(node) ? run : null;
    }

    public void acknowledge() {
        unacknowledged.forEach((node, runs) -> world.out.tell(node, new ToAgent.Acknowledge(runs)));
        unacknowledged.clear();
    }

    void configure(NodeEntry node) {
        world.out.tell(node, new ToAgent.Configure(world.lease.get(), heartbeat(), world.rulesOf(node)));
        if (node.up()) {
            renew(node);
        }
    }

    /** After the manager's own restart or sleep, every node gets a whole lease to be heard in. */
    public void renewAll() {
        world.nodes.values().forEach(this::renew);
        returning.awaitAll();
    }

    public void remove(NodeEntry node) {
        world.out.tell(node, new ToAgent.Dismiss("the node was removed from the domain"));
        close(node, "the node was removed");
        node.removed = true;
        loseRuns(node, "the node was removed");
        capacity.changed(node);
        world.nodes.remove(node.name);
        world.removedNodes.add(node.name);
        node.stopStoring();
        world.out.add(new Change.DeleteNode(node.name));
        world.out.add(new Effect.NodeRemoved(node.name));
    }

    /** Rests a node that keeps finding fault with itself. No task's own failure counts. */
    private void restIfFaulty(NodeEntry node, Ending ending) {
        if (ending.kind() == Ending.Kind.DONE) {
            node.faults = 0;
            node.rests = 0;
        } else if (ending.kind() == Ending.Kind.NODE_FAULT
                && ++node.faults >= FAULTS_BEFORE_REST
                && node.resting.isEmpty()) {
            double end = world.now + Math.min(LONGEST_REST, Math.scalb(FIRST_REST, node.rests++));
            node.resting = Wording.of(ending);
            node.restEnd = end;
            world.out.add(new Effect.Notice(node.name + " is " + node.whyClosed(world.now)));
            world.after(0, () -> evictions.review(node));
            world.timers.at(end, () -> {
                if (node.restEnd == end) {
                    node.resting = "";
                    capacity.changed(node);
                }
            });
        }
    }

    private void register(Event.AgentConnected connection, FromAgent.Register register) {
        NodeEntry node = Optional.ofNullable(world.nodes.get(connection.node()))
                .orElseGet(() ->
                        world.add(new NodeEntry(connection.node(), connection.inviter(), register.inventory()), true));
        close(node, "the agent has connected again");
        boolean sameLife = node.life.get().equals(register.life());
        node.life.set(register.life());
        OfferChanges.audit(world, node, register.inventory());
        node.inventory.set(register.inventory());
        gpusSeen(node, register.gpus());
        node.session = connection.session();
        node.leaving = "";
        sessions.put(node.session, node);
        node.heard(world.now);
        node.sampledAt = world.now;
        renew(node);
        returning.returned(node);
        register.exits().forEach(exit -> exited(node, exit));
        if (!sameLife) {
            loseRuns(node, "its agent was restarted");
        }
        Set<Long> present = new HashSet<>(register.runs());
        // What goes on comes last, as it may have the room of what was frozen or stopped meanwhile.
        List<Long> inOrder = register.runs().stream()
                .sorted(Comparator.comparing(number -> goesOn(runOn(node, number))))
                .toList();
        for (long number : inOrder) {
            LiveRun run = runOn(node, number);
            if (run == null) {
                world.out.tell(node, new ToAgent.Stop(number, false, true));
            } else {
                attempts.repeatOrders(run);
            }
        }
        world.out.tell(
                node,
                new ToAgent.Registered(
                        node.name,
                        node.inviter,
                        world.lease.get(),
                        heartbeat(),
                        world.rulesOf(node),
                        files.soleCopiesOn(node)));
        node.runs.stream().filter(run -> !present.contains(run.number)).toList().forEach(this::neverArrived);
        sampled(node, register.sample());
        registered.send(node);
        returned.send(new Returned(node, sameLife, register.build()));
        evictions.review(node);
    }

    private static boolean goesOn(@Nullable LiveRun run) {
        return run != null && !run.attempt.frozen() && run.attempt.stop() == null;
    }

    private void neverArrived(LiveRun run) {
        if (run.ended) {
            return;
        }
        // A frozen run's CPUs may have gone to others, so it cannot begin even for a moment.
        if (run.recalled || run.attempt.stop() != null || run.attempt.frozen()) {
            boolean untouched = run.recalled || (run.attempt.stop() == null && run.attempt.placements.size() == 1);
            Ending.Kind kind = untouched ? Ending.Kind.RECALLED : Ending.Kind.STOPPED;
            endings.ended(run, FromAgent.Exited.of(run.number, Ending.of(kind, "", 0)));
        } else {
            attempts.send(run);
        }
    }

    private void exited(NodeEntry node, FromAgent.Exited exit) {
        unacknowledged.computeIfAbsent(node, key -> new ArrayList<>()).add(exit.run());
        LiveRun run = runOn(node, exit.run());
        if (run != null) {
            endings.ended(run, startDeadlines.review(run, exit));
        }
    }

    private void gpusSeen(NodeEntry node, @Nullable GpuReport report) {
        if (node.gpus.adopt(report)) {
            capacity.changed(node);
        }
    }

    private void runtimesSeen(NodeEntry node, @Nullable ContainerRuntimes found) {
        if (found != null && !found.equals(node.inventory().containers())) {
            node.inventory.set(node.inventory().withContainers(found));
            standingChanged.send(node);
            capacity.changed(node);
        }
    }

    private void sampled(NodeEntry node, Sample sample) {
        Sample before = node.sample;
        boolean yielded = node.yielding();
        if (yielded) {
            shares.yielded(node, world.now - node.sampledAt);
        }
        node.sampledAt = world.now;
        node.sample = node.bandwidth > 0 ? sample.withBandwidth(node.bandwidth) : sample;
        if (node.yielding() && !yielded) {
            evictions.ownerCame(node);
        }
        if (node.yielding() != yielded
                || sample.leave() != before.leave()
                || sample.needsMemory() != before.needsMemory()) {
            evictions.review(node);
        }
        world.changedNodes.add(node);
    }

    private double heartbeat() {
        return Math.max(0.25, world.lease.get() / 24);
    }

    /** A connection that is silent for this long is closed, so that no more tasks are sent into it. */
    private double patience() {
        return Math.max(world.lease.get() / 4, Math.min(world.lease.get(), 10));
    }

    private void renew(NodeEntry node) {
        node.silentSince = world.now;
        // An agent that has not heard of a shorter lease still runs on the longer one.
        node.leaseEnd = Math.max(node.leaseEnd, world.now + world.lease.get());
        if (!node.watched) {
            watch(node);
        }
    }

    private void watch(NodeEntry node) {
        node.watched = !(world.trustsConnections && node.up());
        if (!node.watched) {
            return;
        }
        double silent = node.silentSince + patience();
        double due = node.up() || silent > world.now ? silent : Math.min(world.givenUpAt(node), world.now + patience());
        world.timers.at(due, () -> {
            if (node.up() && !world.trustsConnections && world.now >= node.silentSince + patience()) {
                close(node, "the agent has been silent for " + Durations.format(world.now - node.silentSince));
            }
            if (node.up() || world.now < world.givenUpAt(node)) {
                watch(node);
            } else {
                node.watched = false;
                loseRuns(node, "nothing was heard from the node for " + Durations.format(world.now - node.silentSince));
                // Tasks that were waiting for it to return may now have no node left.
                queues.wakeAll();
            }
        });
    }

    private void close(NodeEntry node, String reason) {
        if (node.up()) {
            world.out.add(new Effect.Close(node.session, reason));
            disconnected(node.session);
        }
    }

    // Last first, so that no queued run is taken to have begun.
    private void loseRuns(NodeEntry node, String why) {
        List<LiveRun> runs = new ArrayList<>(node.runs);
        runs.sort(Comparator.comparingLong(run -> -run.number));
        runs.forEach(run -> endings.lose(run, why));
    }
}
