package org.dandori.manager.core;

import static org.dandori.manager.core.Invariants.require;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.core.placement.ClaimSet;
import org.dandori.manager.core.state.Amount;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.TeamEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;
import org.dandori.policy.Claim;
import org.dandori.policy.Target;
import org.dandori.table.Migrate;
import org.dandori.table.Task;

/** What must hold of teams, owners and fair turns after every step of the core. */
final class SharingInvariants {
    private static final double OWNER_WAITS = 2;
    private static final double TURN = ModelDepartment.FAIR_AFTER;

    /** How often each rule has had something to judge. */
    private final Map<String, Integer> seen;

    /** The jobs whose tasks their users have moved. */
    final Set<String> moved = new HashSet<>();

    private final FaultSimulation simulation;

    /** Since when each state has lasted that the core must end. A new manager has new entries, and starts afresh. */
    private Map<List<Object>, Double> wrongSince = new HashMap<>();

    private final Map<LiveAttempt, Boolean> gaveWay = new HashMap<>();
    private final Set<LiveAttempt> known = new HashSet<>();
    private long newestRun;

    SharingInvariants(FaultSimulation simulation, Map<String, Integer> seen) {
        this.seen = seen;
        this.simulation = simulation;
    }

    /** Nothing is decided while the manager sleeps. */
    void excuse() {
        wrongSince.clear();
    }

    void check(World world, List<Effect> effects) {
        Map<List<Object>, Double> before = wrongSince;
        wrongSince = new HashMap<>();
        for (JobEntry job : world.active) {
            job.live.forEach(attempt -> checkAttempt(attempt, world.now));
            for (ClaimSet set : simulation.parts().queues.of(job).sets()) {
                if (isPlain(set)) {
                    world.nodes.values().stream()
                            .filter(node -> set.shape.allows(set.head(), node) && isSettled(node))
                            .forEach(node -> checkWait(set, node, before, world));
                }
            }
        }
        for (Effect effect : effects) {
            if (effect instanceof Effect.TellAgent tell
                    && tell.message() instanceof ToAgent.Start start
                    && start.run() > newestRun) {
                newestRun = start.run();
                Optional.ofNullable(world.runs.get(start.run()))
                        .filter(run -> start.after() == 0)
                        .ifPresent(run -> checkStart(run, world));
            }
        }
        for (UserEntry user : world.users.values()) {
            double used = world.runs.values().stream()
                    .filter(run ->
                            run.user().equals(user) && !run.node.ownedBy.get().equals(user.name()))
                    .mapToDouble(
                            run -> run.due().cpus() * run.speed + 4 * run.due().gpus())
                    .sum();
            require(Math.abs(user.use.rate - used) < 1e-6, "a user's share is miscounted");
        }
    }

    private void checkStart(LiveRun run, World world) {
        Task task = run.attempt.task.spec();
        require(
                !run.node.isBorrowedBy(run.user())
                        || task.migrate() != Migrate.NEVER
                        || (task.memory() == 0 && task.gpus() == 0),
                "what cannot be taken back was lent");
        TeamEntry team = run.user().team;
        if (team != null && team.isLimited()) {
            Amount left = world.runs.values().stream()
                    .filter(other -> other.user().profile.get().team().equals(team.name()))
                    .map(LiveRun::due)
                    .reduce(team.limit(), Amount::minus);
            require(left.cpus() >= 0 && (task.memory() == 0 || left.memory() >= 0), "a team's quota is exceeded");
            saw("starts under a team's quota");
        }
    }

    private void checkAttempt(LiveAttempt attempt, double now) {
        boolean restored = known.add(attempt);
        if (attempt.stop() != null && attempt.eviction.get().startsWith("it gave way")) {
            require(attempt.saves() || attempt.runs.isEmpty(), "work was discarded for fairness");
            saw("steps with a task saving for fairness");
        }
        if (attempt.frozen() && attempt.task.phase().reason().contains("taken back")) {
            saw("steps with a borrower frozen");
        }
        if (!attempt.frozen() || !attempt.task.phase().reason().startsWith("it gave way")) {
            gaveWay.remove(attempt);
            return;
        }
        if (gaveWay.putIfAbsent(attempt, attempt.movesAnywhere) == null && !restored) {
            saw("freezes for fairness");
            List<Attempt.Pause> pauses = attempt.toRow().attempt().pauses();
            require(
                    pauses.size() < 2 || now - pauses.get(pauses.size() - 2).end() >= TURN - 1e-6,
                    "a turn was cut short");
        }
        // Its user may move it, and so may a drain or an owner.
        require(
                !attempt.movesAnywhere
                        || attempt.saves()
                        || gaveWay.get(attempt)
                        || !attempt.eviction.get().isEmpty()
                        || moved.contains(attempt.job.id),
                "work was discarded for fairness");
    }

    /** One CPU is all that its first task lacks. */
    private static boolean isPlain(ClaimSet set) {
        Task task = set.head().spec();
        JobEntry job = set.head().job;
        return set.shape.purpose() == Claim.Purpose.START
                && Amount.of(task).equals(Amount.ofCpus(1))
                && task.ranks() == 1
                && !task.exclusive()
                && task.uses().isEmpty()
                && job.mayStart()
                && job.spec.maxRunning() == 0
                && !job.user.hasInterrupted()
                && job.user.quotaUnreserved().cpus() > 0;
    }

    /** Nothing there waits for its agent to act. */
    private static boolean isSettled(NodeEntry node) {
        return node.reservations.isEmpty()
                && node.firstCalls.isEmpty()
                && node.runs.stream().allMatch(run -> run.departing().equals(Amount.NONE) && run.successor == null);
    }

    private void checkWait(ClaimSet set, NodeEntry node, Map<List<Object>, Double> before, World world) {
        UserEntry user = set.head().job.user;
        boolean asked = set.shape.targets(node) || set.shape.target() instanceof Target.Ring;
        for (LiveRun run : node.runs) {
            UserEntry other = run.user();
            List<Object> state = List.of(set.head(), run);
            double since = before.getOrDefault(state, world.now);
            if (run.charged.cpus() == 0 || !asked) {
                continue;
            }
            if (node.belongsTo(user) && !node.belongsTo(other)) {
                wrongSince.put(state, since);
                require(world.now - since <= OWNER_WAITS, "an owner waits for a borrower");
            } else if (node.ownedBy.get().isEmpty()
                    && node.free().cpus() == 0
                    && run.attempt.runs.size() == 1
                    && other.priority() == user.priority()
                    && !other.equals(user)
                    && (user.team == null ? user.inUse : user.team.used()).equals(Amount.NONE)) {
                wrongSince.put(state, since);
                // The longest turn is three times the shortest.
                require(world.now - since <= 4.5 * TURN, "a user with nothing waits for more than a turn");
            }
        }
    }

    private void saw(String what) {
        seen.merge(what, 1, Integer::sum);
    }
}
