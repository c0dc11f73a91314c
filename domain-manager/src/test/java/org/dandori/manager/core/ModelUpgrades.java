package org.dandori.manager.core;

import static org.dandori.manager.core.Invariants.require;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.FromAgent.UpgradeProgress.Step;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.node.AgentBuild;
import org.dandori.internal.protocol.node.Upgrade;
import org.dandori.internal.protocol.node.Upgrade.Stage;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.core.output.Outcome;
import org.dandori.manager.core.state.NodeEntry;

/** The admin who upgrades nodes, the agents' part in that, and what must hold meanwhile. */
final class ModelUpgrades {
    private static final String NEW = "new";
    private static final int AT_ONCE = 2;

    /** Longer than the lease, so that a node's tasks outlast a rollback only if the core waits for that. */
    private static final double TIMEOUT = 40;

    int finished;
    int rolledBack;

    private final FaultSimulation simulation;
    private final SplittableRandom random;
    private final Map<String, Program> programs = new HashMap<>();
    private final Map<String, Stage> stagesBefore = new HashMap<>();
    private long newestRun;

    private static final class Program {
        String build = "old";
        boolean hasRunNew;
        long rolledBack;
        ToAgent.RunBuild order;

        /** While it is between two builds at the core's order, when it will be back; else 0. */
        double backAt;
    }

    ModelUpgrades(FaultSimulation simulation) {
        this.simulation = simulation;
        random = simulation.random;
    }

    private Program of(String node) {
        return programs.computeIfAbsent(node, name -> new Program());
    }

    /** Goes on asking, as a failed upgrade is not tried again by itself. */
    void live() {
        simulation.after(random.nextDouble(20), this::live);
        List<String> some = simulation.world().nodes.keySet().stream()
                .filter(node -> simulation.calm || random.nextInt(3) > 0)
                .toList();
        boolean cancels = !simulation.calm && random.nextInt(8) == 0;
        simulation.ask(
                cancels
                        ? new DomainRequest.CancelUpgrades(some)
                        : new DomainRequest.UpgradeNodes(some, AT_ONCE, TIMEOUT));
    }

    /** Null for the first release. */
    AgentBuild registering(ModelAgent agent) {
        Program program = of(agent.name);
        program.order = null;
        program.backAt = 0;
        if (agent.inventory.abilities().isEmpty()) {
            return null;
        }
        program.hasRunNew |= program.build.equals(NEW);
        return new AgentBuild(program.build, true, program.rolledBack, "it did not join");
    }

    void crashed(ModelAgent agent) {
        Program program = of(agent.name);
        program.order = null;
        program.backAt = 0;
        program.rolledBack = 0;
    }

    void receive(ModelAgent agent, ToAgent.RunBuild order) {
        require(!agent.inventory.abilities().isEmpty(), "an agent was sent a message that it does not know");
        Program program = of(agent.name);
        program.order = order.build().isEmpty() ? null : order;
        obeySoon(agent, program, order);
    }

    private void obeySoon(ModelAgent agent, Program program, ToAgent.RunBuild order) {
        simulation.after(random.nextDouble(2), () -> {
            if (order.equals(program.order) && agent.isConnected()) {
                obey(agent, program, order);
            }
        });
    }

    private void obey(ModelAgent agent, Program program, ToAgent.RunBuild order) {
        int luck = simulation.calm ? 100 : random.nextInt(8);
        if (luck == 0) {
            agent.send(new FromAgent.UpgradeProgress(order.upgrade(), Step.FAILED, "it does not start"));
            program.order = null;
        } else if (agent.processes.values().stream().anyMatch(tree -> tree.start.run() % 11 == 0)) {
            agent.send(new FromAgent.UpgradeProgress(order.upgrade(), Step.BLOCKED, "a task runs in a container"));
            obeySoon(agent, program, order);
        } else if (!order.now()) {
            agent.send(new FromAgent.UpgradeProgress(order.upgrade(), Step.READY, ""));
        } else if (luck == 1 || agent.processes.values().stream().anyMatch(tree -> tree.queued || tree.paused)) {
            agent.send(new FromAgent.UpgradeProgress(order.upgrade(), Step.WAITING, "a task is moving its files"));
        } else if (luck == 2) {
            agent.crash();
            agent.cutOff(random.nextDouble(4 * TIMEOUT));
        } else {
            boolean joins = luck > 4;
            double away = joins ? random.nextDouble(3) : TIMEOUT + random.nextDouble(TIMEOUT / 2);
            program.order = null;
            program.build = joins ? order.build() : program.build;
            program.rolledBack = joins ? 0 : order.upgrade();
            program.backAt = simulation.now + away;
            agent.changeBuild(away);
        }
    }

    void carryOut(Effect effect) {
        if (effect instanceof Effect.BuildWanted) {
            simulation.after(random.nextDouble(), this::announce);
        }
    }

    private void announce() {
        if (simulation.isAwake()) {
            simulation.tell(new Event.BuildKnown(NEW));
        } else {
            simulation.after(1, this::announce);
        }
    }

    void check(Outcome outcome) {
        for (Effect effect : outcome.effects()) {
            if (effect instanceof Effect.TellAgent tell
                    && tell.message() instanceof ToAgent.Start start
                    && start.run() > newestRun) {
                newestRun = start.run();
                NodeEntry node = simulation.world().runs.containsKey(newestRun)
                        ? simulation.world().runs.get(newestRun).node
                        : null;
                Stage stage = node == null ? null : stageOf(node);
                require(
                        (stage != Stage.SWITCHING && stage != Stage.DRAINED) || stage != stagesBefore.get(node.name),
                        "a node that is closed for its upgrade was given a task");
            }
        }
        for (Change change : outcome.changes()) {
            if (change instanceof Change.AddAudit added
                    && added.entry().action().equals("finish upgrade")) {
                require(of(added.entry().subject()).hasRunNew, "a node counts as upgraded that never ran the build");
                finished++;
            } else if (change instanceof Change.AddAudit added
                    && added.entry().details().toString().contains("rolled back")) {
                rolledBack++;
            }
        }
        int underWay = 0;
        for (NodeEntry node : simulation.world().nodes.values()) {
            Stage stage = stageOf(node);
            Program program = of(node.name);
            stagesBefore.put(node.name, stage);
            underWay += stage != null && stage.isUnderWay() ? 1 : 0;
            require(stage != Stage.DRAINED || node.runs.isEmpty(), "a node with tasks was offered for a restart");
            program.backAt = stage == Stage.SWITCHING ? program.backAt : 0;
            require(
                    node.up() || simulation.world().givenUpAt(node) > program.backAt,
                    "a node's tasks would be given up while it changes its build");
        }
        require(underWay <= AT_ONCE, "too many nodes are being upgraded at once");
    }

    private static Stage stageOf(NodeEntry node) {
        return node.upgrade.get().map(Upgrade::stage).orElse(null);
    }

    boolean isOver() {
        return simulation.world().nodes.values().stream()
                .allMatch(node -> node.runs(NEW) && node.upgrade.get().isEmpty());
    }
}
