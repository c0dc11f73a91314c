package org.dandori.manager.core.placement;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.manager.core.lifecycle.Attempts;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.TeamEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;
import org.dandori.policy.Target;
import org.dandori.table.Migrate;

/** Gives each owned node to its owners' work before anyone else's, and takes it back from those who have borrowed it. */
public final class NodeOwners {
    private final World world;
    private final Attempts attempts;
    private final Standings standings;
    private final Capacity capacity;
    private final Takeovers takeovers;

    /** By the name of the user or the team. */
    private final Map<String, List<NodeEntry>> owned = new HashMap<>();

    /** The owners for whom something has changed, of their work or on their nodes. */
    private final Set<UserEntry> due = new LinkedHashSet<>();

    public NodeOwners(World world, Hooks hooks, Attempts attempts, Standings standings, Takeovers takeovers) {
        this.world = world;
        this.attempts = attempts;
        this.standings = standings;
        this.takeovers = takeovers;
        capacity = takeovers.capacity();
        takeovers.queues().roomWanted.listen(job -> note(job.user));
        hooks.jobUnblocked.listen(job -> note(job.user));
        hooks.taskChanged.listen(task -> note(task.job.user));
        hooks.runChanged.listen(run -> {
            TeamEntry team = run.user().team;
            note(run.user());
            if (team != null && team.isLimited()) {
                team.users().forEach(this::note);
            }
        });
        capacity.freed.listen(node -> world.ownersOf(node).forEach(this::note));
    }

    /** A node has another owner, or a user another team. */
    public void recount() {
        owned.clear();
        for (NodeEntry node : world.nodes.values()) {
            if (!node.ownedBy.get().isEmpty()) {
                owned.computeIfAbsent(node.ownedBy.get(), name -> new ArrayList<>())
                        .add(node);
            }
        }
        world.users.values().forEach(this::note);
    }

    /** The nodes that the task may not borrow, as it could not give back the memory or GPUs that it would hold. */
    static Set<String> closedTo(TaskEntry task, World world) {
        return !staysPut(task)
                ? Set.of()
                : world.nodes.values().stream()
                        .filter(node -> node.isBorrowedBy(task.job.user))
                        .map(node -> node.name)
                        .collect(Collectors.toSet());
    }

    /** Whether it holds memory or GPUs that can never be taken from it. */
    public static boolean staysPut(TaskEntry task) {
        return task.like().migrate() == Migrate.NEVER
                && (task.like().memory() > 0 || task.like().gpus() > 0);
    }

    private void note(UserEntry user) {
        if (!owned.isEmpty()
                && !user.jobs.isEmpty()
                && (owned.containsKey(user.name())
                        || owned.containsKey(user.profile.get().team()))) {
            due.add(user);
            world.requestGrants();
        }
    }

    /** Comes before everyone's turns, so that nobody starts on a node only to be frozen there. */
    void serve() {
        if (due.isEmpty()) {
            return;
        }
        TurnOrder turns = new TurnOrder(standings, user -> user.reserved.cpus());
        due.forEach(turns::add);
        due.clear();
        while (!turns.isEmpty()) {
            UserEntry user = turns.remove();
            List<NodeEntry> nodes = Stream.of(user.name(), user.profile.get().team())
                    .flatMap(name -> owned.getOrDefault(name, List.of()).stream())
                    .filter(node -> !node.removed && hasRoomForOwners(node))
                    .toList();
            if (!nodes.isEmpty() && takeovers.waitersOf(user).stream().anyMatch(waiter -> serve(waiter, nodes))) {
                turns.add(user);
            }
        }
    }

    private static boolean hasRoomForOwners(NodeEntry node) {
        return node.free().cpus() > 0 || node.runs.stream().anyMatch(run -> !node.belongsTo(run.user()));
    }

    private boolean serve(Waiter waiter, List<NodeEntry> own) {
        UserEntry user = waiter.user();
        if (!user.quotaUnreserved().covers(waiter.amount())) {
            return false;
        }
        if (waiter instanceof Waiter.Unstarted unstarted) {
            return start(unstarted, own);
        }
        LiveAttempt attempt = ((Waiter.Interrupted) waiter).attempt();
        if (attempt.runs.stream().noneMatch(run -> own.contains(run.node))) {
            return false;
        }
        if (takeovers.continuations().tryToContinue(attempt)) {
            return true;
        }
        Preemption.Plan plan = takeovers.preemption().planToContinue(attempt, borrowers(user));
        return plan != null && !plan.victims().isEmpty() && takeBack(waiter, plan);
    }

    private boolean start(Waiter.Unstarted waiter, List<NodeEntry> own) {
        TaskEntry task = waiter.task();
        ClaimSet.Shape shape = waiter.shape();
        List<NodeEntry> fitting =
                own.stream().filter(node -> shape.allows(task, node)).toList();
        if (fitting.isEmpty()) {
            return false;
        }
        List<NodeEntry> asked = capacity.find(task, shape, shape.target());
        List<NodeEntry> wanted = fitting.stream()
                .filter(node -> shape.targets(node) || shape.target() instanceof Target.Ring)
                .toList();
        if (wanted.isEmpty()) {
            // Its policy has named other nodes, without knowing for how long others will have them.
            if (!asked.isEmpty()) {
                due.add(waiter.user());
                return false;
            }
            if (capacity.eligibleNodes(task, shape).stream()
                    .flatMap(node -> node.runs.stream())
                    .allMatch(run -> run.user().equals(waiter.user()))) {
                return false;
            }
            wanted = fitting;
        }
        List<NodeEntry> free = capacity.find(
                task,
                shape,
                new Target.Nodes(wanted.stream().map(node -> node.name).toList()));
        // Nobody is frozen while there is room that is nobody's. And a policy's own order of nodes stands.
        boolean keepsAsked = !asked.isEmpty()
                && asked.stream().noneMatch(node -> node.isBorrowedBy(waiter.user()))
                && (free.isEmpty() || shape.target() instanceof Target.Nodes);
        if (keepsAsked && asked.stream().noneMatch(own::contains)) {
            due.add(waiter.user());
            return false;
        }
        List<NodeEntry> nodes = keepsAsked ? asked : free;
        if (!nodes.isEmpty()) {
            if (!isWithinQuota(task, nodes)) {
                return false;
            }
            if (!takeovers.keepOffClosing(waiter, nodes)) {
                attempts.start(task, nodes, null);
            }
            return true;
        }
        // The other ranks may need free room on other nodes.
        List<NodeEntry> eligible = task.like().ranks() == 1
                ? wanted
                : Stream.concat(wanted.stream(), capacity.eligibleNodes(task, shape).stream())
                        .distinct()
                        .toList();
        Preemption.Plan plan = takeovers.preemption().plan(task, eligible, borrowers(waiter.user()));
        return plan != null
                && plan.nodes().stream().anyMatch(own::contains)
                && isWithinQuota(task, plan.nodes())
                && (takeovers.keepOffClosing(waiter, plan.nodes()) || takeBack(waiter, plan));
    }

    private static boolean isWithinQuota(TaskEntry task, List<NodeEntry> nodes) {
        return task.job.user.quotaUnreserved().covers(Capacity.total(task.spec(), nodes));
    }

    private VictimRule borrowers(UserEntry owner) {
        return new VictimRule.ByRank(owner, world.now, true);
    }

    private boolean takeBack(Waiter waiter, Preemption.Plan plan) {
        takeovers.carryOut(
                waiter, plan, run -> run.node.name + " was taken back by its owner, " + run.node.ownedBy.get(), false);
        return true;
    }
}
