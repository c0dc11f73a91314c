package org.dandori.manager.core.members;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.admin.Audit;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.node.AgentBuild;
import org.dandori.internal.protocol.node.Upgrade;
import org.dandori.internal.protocol.node.Upgrade.Stage;
import org.dandori.internal.text.Printable;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.core.placement.Evictions;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.Refusals;
import org.dandori.manager.core.state.World;

/**
 * Brings nodes to the manager's build, a few at a time. Each node's stage is stored, and the order that goes with it is
 * repeated whenever the agent registers. Only what an agent says of its build as it registers ends an upgrade well.
 */
public final class Upgrades {
    private static final double LONGEST_TIMEOUT = 3600;
    private static final int LONGEST_DETAIL = 500;

    private final World world;
    private final AgentSessions agents;
    private final Evictions evictions;

    /** The nodes that are queued or under way, in the order in which they were asked for. */
    private final Set<NodeEntry> pending = new LinkedHashSet<>();

    public Upgrades(World world, Hooks hooks, Evictions evictions, AgentSessions agents) {
        this.world = world;
        this.agents = agents;
        this.evictions = evictions;
        agents.returned.listen(this::returned);
        agents.upgradeProgress.listen(said -> heard(said.node(), said.progress()));
        agents.standingChanged.listen(this::noteAbsence);
        hooks.runEnded.listen(ended -> noteDrained(ended.run().node));
    }

    /** After a restart, when no node is connected. */
    public void recover() {
        for (NodeEntry node : world.nodes.values()) {
            if (node.upgrade
                    .get()
                    .filter(upgrade -> upgrade.stage() != Stage.FAILED)
                    .isPresent()) {
                pending.add(node);
                noteAbsence(node);
            }
        }
    }

    public void buildKnown(String build) {
        if (!build.equals(world.build)) {
            world.build = build;
            world.nodes.values().stream().filter(NodeEntry::up).forEach(this::carryOn);
        }
    }

    public Done request(DomainRequest.UpgradeNodes request) {
        if (request.atOnce() < 1) {
            throw Refusals.badInput("at least one node must be upgraded at a time");
        }
        if (!(request.timeout() >= 1 && request.timeout() <= LONGEST_TIMEOUT)) {
            throw Refusals.badInput("the time for a new build to join must be from 1 second to 1 hour");
        }
        int queued = 0;
        for (NodeEntry node : request.nodes().stream().map(world::node).toList()) {
            if (!node.runs(world.build) && pending.add(node)) {
                long number = Math.max(
                        (long) (1000 * world.now),
                        node.upgrade.get().map(Upgrade::number).orElse(0L) + 1);
                node.upgrade.set(
                        Optional.of(new Upgrade(number, Stage.QUEUED, "", request.atOnce(), request.timeout())));
                queued++;
            }
        }
        beginNext();
        return Done.of(queued);
    }

    /** An agent that is already between two builds goes on to the new one, or back. */
    public Done cancel(DomainRequest.CancelUpgrades request) {
        int cancelled = 0;
        for (NodeEntry node : request.nodes().stream().map(world::node).toList()) {
            cancelled += pending.contains(node) ? 1 : 0;
            forget(node);
        }
        beginNext();
        return Done.of(cancelled);
    }

    /** Those that keep their tasks go first, as the others hold their places for as long as their tasks last. */
    private void beginNext() {
        pending.removeIf(node -> node.removed);
        if (world.build.isEmpty()) {
            return;
        }
        long underWay =
                pending.stream().filter(node -> of(node).stage().isUnderWay()).count();
        List<NodeEntry> queued = pending.stream()
                .filter(node -> node.up() && of(node).stage() == Stage.QUEUED)
                .sorted(Comparator.comparing(node -> !node.handsOver))
                .toList();
        for (NodeEntry node : queued) {
            if (underWay < of(node).atOnce() && !node.runs(world.build)) {
                underWay++;
                begin(node);
            }
        }
    }

    private void begin(NodeEntry node) {
        move(node, node.handsOver ? Stage.PREPARING : node.runs.isEmpty() ? Stage.DRAINED : Stage.DRAINING, "");
        order(node);
    }

    private void returned(AgentSessions.Returned returned) {
        NodeEntry node = returned.node();
        AgentBuild build = returned.build();
        node.build.set(build == null ? "" : build.id());
        node.handsOver = build != null && build.handsOver();
        if (world.build.isEmpty() && !node.inventory().local()) {
            world.out.add(new Effect.BuildWanted());
        }
        if (pending.contains(node) && !node.runs(world.build)) {
            if (build != null && build.rolledBack() == of(node).number()) {
                fail(node, "rolled back, as " + build.failure());
            } else if (of(node).stage() == Stage.SWITCHING && !returned.sameLife()) {
                // Were it asked again, a build that crashes would end the node's tasks over and over.
                failAll(node, "its agent ended during the switch, and was started again");
            }
        }
        carryOn(node);
    }

    /** The node has registered, or the manager has learnt its own build. */
    private void carryOn(NodeEntry node) {
        if (world.build.isEmpty()) {
            return;
        }
        if (node.upgrade.get().isPresent() && node.runs(world.build)) {
            world.out.add(new Effect.Notice(node.name + " has been upgraded to build " + world.build));
            audit("finish upgrade", node, Map.of("build", world.build));
            forget(node);
        } else if (pending.contains(node) && of(node).stage() == Stage.SWITCHING && node.handsOver) {
            order(node);
        } else if (pending.contains(node) && of(node).stage().isUnderWay()) {
            begin(node);
        }
        beginNext();
    }

    private void heard(NodeEntry node, FromAgent.UpgradeProgress progress) {
        Stage stage =
                pending.contains(node) && of(node).number() == progress.upgrade() ? of(node).stage() : Stage.FAILED;
        if (!stage.isUnderWay()) {
            return;
        }
        switch (progress.step()) {
            case FAILED -> {
                fail(node, progress.detail());
                beginNext();
            }
            case READY -> {
                if (stage != Stage.SWITCHING) {
                    move(node, Stage.SWITCHING, "");
                    order(node);
                }
            }
            case WORKING, WAITING, BLOCKED -> {
                // Left open, a blocked node might never be without such a task.
                move(
                        node,
                        progress.step() == FromAgent.UpgradeProgress.Step.BLOCKED ? Stage.DRAINING : Stage.PREPARING,
                        progress.detail());
                if (stage == Stage.SWITCHING) {
                    order(node);
                }
            }
        }
    }

    private void order(NodeEntry node) {
        Upgrade upgrade = of(node);
        if (node.handsOver && !world.build.isEmpty()) {
            world.out.tell(
                    node,
                    new ToAgent.RunBuild(
                            upgrade.number(), world.build, upgrade.stage() == Stage.SWITCHING, upgrade.timeout()));
        }
    }

    private void noteDrained(NodeEntry node) {
        if (node.runs.isEmpty() && !node.handsOver && pending.contains(node) && of(node).stage() == Stage.DRAINING) {
            node.upgrade.set(Optional.of(of(node).at(Stage.DRAINED, "")));
        }
    }

    private void noteAbsence(NodeEntry node) {
        if (node.up() || !pending.contains(node) || !of(node).stage().isUnderWay()) {
            return;
        }
        if (of(node).stage() == Stage.SWITCHING) {
            // Its tasks are frozen, and worth waiting for through a trial and a way back, however short the lease.
            node.leaseEnd = Math.max(node.leaseEnd, world.now + 2 * of(node).timeout() + world.lease.get());
        }
        // Soon too, as it may be in the middle of being removed.
        world.after(0, this::beginNext);
        awaitReturn(node, node.lastHeard);
    }

    private void awaitReturn(NodeEntry node, double lastHeard) {
        world.timers.at(world.givenUpAt(node), () -> {
            if (node.up() || node.lastHeard != lastHeard || !pending.contains(node)) {
                return;
            }
            if (world.now < world.givenUpAt(node)) {
                awaitReturn(node, lastHeard);
            } else if (of(node).stage() == Stage.SWITCHING) {
                failAll(node, "its agent did not return from the switch; see its log, and start it again");
            } else {
                move(node, Stage.QUEUED, "");
            }
            beginNext();
        });
    }

    /** A build that has cost one node its agent is not given to those that have yet to switch. */
    private void failAll(NodeEntry lost, String why) {
        fail(lost, why);
        for (NodeEntry node : List.copyOf(pending)) {
            if (of(node).stage() == Stage.QUEUED || of(node).stage() == Stage.PREPARING) {
                callOff(node);
                fail(node, "called off, as the agent of " + lost.name + " ended during its switch");
            }
        }
    }

    private void fail(NodeEntry node, String why) {
        pending.remove(node);
        move(node, Stage.FAILED, why);
        world.out.add(new Effect.Notice(node.name + " is " + of(node).inWords()));
        audit("fail upgrade", node, Map.of("build", node.build.get(), "reason", of(node).detail()));
    }

    private void audit(String action, NodeEntry node, Map<String, String> details) {
        world.out.add(new Change.AddAudit(
                new Audit.Entry(0, world.now, Audit.MANAGER, "", action, node.name, new TreeMap<>(details))));
    }

    private void forget(NodeEntry node) {
        callOff(node);
        pending.remove(node);
        set(node, Optional.empty());
    }

    private void callOff(NodeEntry node) {
        if (node.handsOver && pending.contains(node)) {
            world.out.tell(node, new ToAgent.RunBuild(of(node).number(), "", false, 0));
        }
    }

    private void move(NodeEntry node, Stage stage, String detail) {
        set(node, Optional.of(of(node).at(stage, Printable.shorten(Printable.line(detail), LONGEST_DETAIL))));
    }

    private void set(NodeEntry node, Optional<Upgrade> upgrade) {
        boolean closed = node.closedForUpgrade();
        node.upgrade.set(upgrade);
        if (closed != node.closedForUpgrade()) {
            agents.standingChanged.send(node);
            evictions.review(node);
        }
    }

    private static Upgrade of(NodeEntry node) {
        return node.upgrade.get().orElseThrow();
    }
}
