package org.dandori.manager.core.placement;

import java.util.ArrayList;
import java.util.List;
import org.dandori.manager.core.lifecycle.Attempts;
import org.dandori.manager.core.lifecycle.Hook;
import org.dandori.manager.core.lifecycle.Tasks;
import org.dandori.manager.core.state.Amount;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;
import org.dandori.policy.Claim;
import org.dandori.policy.Target;

/** Hands out room: to the user whose turn it is, that user's jobs in turn, and the job's first claim that fits. */
public final class Granter {

    /** So many grants in one pass, and then requests get their turn. */
    private static final int MOST_GRANTS = 20_000;

    /** It is the user's turn and nothing could be granted: whether to keep the room a moment for them. */
    public final Hook.Question<UserEntry> worthWaiting = new Hook.Question<>();

    private final World world;
    private final Preemption preemption;
    private final Tasks tasks;
    private final Attempts attempts;
    private final Standings standings;
    private final Capacity capacity;
    private final ClaimQueues queues;
    private final Reservations reservations;
    private final Evictions evictions;
    private final Continuations continuations;
    private final NodeOwners owners;
    private final ShortTasks shortTasks;
    private final ResourceTurns resources;
    private final List<NodeEntry> granted = new ArrayList<>();
    private final List<Miss> misses = new ArrayList<>();
    private int lowestPriority;

    /** A large claim that found no room, and how many grants had been made by then. */
    private record Miss(ClaimSet set, int grantsBefore) {}

    public Granter(
            World world,
            Tasks tasks,
            Attempts attempts,
            Standings standings,
            Takeovers takeovers,
            NodeOwners owners,
            ShortTasks shortTasks,
            ResourceTurns resources) {
        this.world = world;
        this.tasks = tasks;
        this.attempts = attempts;
        this.standings = standings;
        this.owners = owners;
        capacity = takeovers.capacity();
        queues = takeovers.queues();
        reservations = takeovers.reservations();
        evictions = takeovers.evictions();
        continuations = takeovers.continuations();
        this.shortTasks = shortTasks;
        this.resources = resources;
        preemption = takeovers.preemption();
    }

    public void pass() {
        while (world.grantsDue) {
            world.grantsDue = false;
            reservations.serve();
            owners.serve();
            boolean complete = takeTurns();
            for (Miss miss : misses) {
                reservations.passed(miss.set(), granted.subList(miss.grantsBefore(), granted.size()));
            }
            misses.clear();
            world.users.values().stream()
                    .filter(UserEntry::hasQuota)
                    .forEach(user -> user.jobs.forEach(job -> queues.of(job).noteQuota()));
            granted.clear();
            if (!complete) {
                return;
            }
            shortTasks.topUp();
        }
    }

    /** Tells whether everyone had their turn. */
    private boolean takeTurns() {
        TurnOrder turns = new TurnOrder(standings, user -> 0);
        lowestPriority = Integer.MAX_VALUE;
        for (UserEntry user : world.users.values()) {
            if (!user.inUse.equals(Amount.NONE)) {
                lowestPriority = Math.min(lowestPriority, user.priority());
            }
            if (!user.jobs.isEmpty()) {
                turns.add(user);
            }
        }
        while (!turns.isEmpty()) {
            UserEntry user = turns.remove();
            if (!capacity.any() && user.priority() <= lowestPriority) {
                break;
            }
            if (granted.size() >= MOST_GRANTS) {
                world.after(0, world::requestGrants);
                return false;
            }
            if (continuations.continueOne(user) || grantOne(user)) {

                turns.add(user);
            } else if (worthWaiting.ask(user) && turns.anyMatch(this::wantsRoom)) {
                return false;
            }
        }
        return true;
    }

    private boolean wantsRoom(UserEntry user) {
        return user.hasInterrupted()
                || user.jobs.stream().anyMatch(job -> queues.of(job).wantsRoom());
    }

    private boolean grantOne(UserEntry user) {
        boolean belowQuota = user.quotaLeft().cpus() > 0;
        for (int left = user.jobs.size(); left > 0 && !user.jobs.isEmpty(); left--) {
            JobEntry job = user.jobs.remove();
            user.jobs.add(job);
            if (!job.mayStart()) {
                continue;
            }
            ClaimQueue queue = queues.of(job);
            for (ClaimSet set = queue.next(belowQuota && !job.atLimit());
                    set != null;
                    set = queue.next(belowQuota && !job.atLimit())) {
                if (queue.confirm(set) && grant(set)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Grants the set's first claim or starts clearing room for it; failing both, takes it out of the way. */
    private boolean grant(ClaimSet set) {
        TaskEntry task = set.head();
        JobEntry job = task.job;
        ClaimSet.Shape shape = set.shape;
        boolean starts = shape.purpose() == Claim.Purpose.START;
        if (starts && tasks.failIfUnfitEverywhere(task)) {
            return true;
        }
        Amount quotaLeft = job.user.quotaUnreserved();
        if (shape.purpose() == Claim.Purpose.MOVE) {
            for (LiveRun run : task.live().get(0).runs) {
                quotaLeft = quotaLeft.plus(run.charged);
            }
        }
        if (quotaLeft.count(Amount.of(task.spec())) < shape.ranks()
                || (starts
                        && job.user.hasQuota()
                        && job.user.quotaHolders().stream().anyMatch(holder -> holder.isLikelyPassedBy(task)))
                || (shape.purpose() != Claim.Purpose.MOVE && resources.mustWait(task))) {
            queues.sleep(set, false);
            return false;
        }
        List<NodeEntry> nodes = capacity.preferKeepingWork(task, shape, capacity.find(task, shape, shape.target()));
        if (starts && ClosingNodes.keepOff(world, queues, task, nodes)) {
            return true;
        }
        if (nodes.isEmpty() && starts && job.user.priority() > lowestPriority) {
            Preemption.Plan plan = preemption.plan(
                    task, capacity.eligibleNodes(task, shape), new VictimRule.ByRank(job.user, world.now, false));
            if (plan != null && quotaLeft.covers(Capacity.total(task.spec(), plan.nodes()))) {
                // Nobody's work is taken away while the task could run somewhere else.
                nodes = plan.victims().isEmpty() ? nodes : capacity.find(task, shape, Target.ANY);
                if (nodes.isEmpty()) {
                    preemption.carryOut(task, plan);
                    return true;
                }
            }
        }
        if (nodes.isEmpty() || !quotaLeft.covers(Capacity.total(task.spec(), nodes))) {
            if (nodes.isEmpty() && starts && shape.large()) {
                misses.add(new Miss(set, granted.size()));
            }
            queues.sleep(set, nodes.isEmpty());
            return false;
        }
        set.passed = 0;
        granted.addAll(nodes);
        if (shape.purpose() == Claim.Purpose.MOVE) {
            evictions.move(task.live().get(0), nodes);
        } else {
            attempts.start(task, nodes, null);
        }
        return true;
    }
}
