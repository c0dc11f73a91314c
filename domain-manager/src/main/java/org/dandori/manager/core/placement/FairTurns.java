package org.dandori.manager.core.placement;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.dandori.manager.core.placement.Preemption.Plan;
import org.dandori.manager.core.placement.Preemption.Victim;
import org.dandori.manager.core.state.Amount;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.TeamEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;
import org.dandori.policy.Target;
import org.jspecify.annotations.Nullable;

/** Takes room for work that has waited for {@code --fair-after}, from those who are furthest above their share. */
public final class FairTurns {
    private static final double REVIEWS_A_TURN = 10;
    private static final double LONGEST_PAUSE = 60;

    /** So many tasks are given room in one review, and then requests get their turn. */
    private static final int MOST_TAKEN = 50;

    private final World world;
    private final Capacity capacity;
    private final Takeovers takeovers;
    private double reviewAt = Double.POSITIVE_INFINITY;

    public FairTurns(World world, Takeovers takeovers) {
        this.world = world;
        this.takeovers = takeovers;
        capacity = takeovers.capacity();
    }

    /** Runs after each pass of grants. */
    public void watch() {
        double turn = world.fairAfter.get();
        double next = world.now + Math.min(LONGEST_PAUSE, turn / REVIEWS_A_TURN);
        if (turn > 0 && next < reviewAt && world.active.size() > 1 && !world.runs.isEmpty()) {
            reviewAt(next);
        }
    }

    private void reviewAt(double time) {
        if (time < reviewAt) {
            reviewAt = time;
            world.timers.at(time, () -> {
                if (reviewAt == time) {
                    reviewAt = Double.POSITIVE_INFINITY;
                    review();
                }
            });
        }
    }

    private void review() {
        if (world.fairAfter.get() == 0) {
            return;
        }
        List<UserEntry> users = new ArrayList<>();
        for (JobEntry job : world.active) {
            if (!job.mayStart()) {
                takeovers.queues().of(job).waitingSince = world.now;
            }
        }
        world.users.values().stream().filter(user -> !user.jobs.isEmpty()).forEach(users::add);
        if (users.size() < 2) {
            return;
        }
        FairLevels levels = new FairLevels(world);
        users.sort(levels.lowestFirst());
        for (int taken = 0; !users.isEmpty() && taken < MOST_TAKEN; ) {
            UserEntry user = users.get(0);
            if (takeFor(user, levels)) {
                taken++;
                levels = new FairLevels(world);
                users.sort(levels.lowestFirst());
                // Its policy may claim more once these have started.
                reviewAt(world.now + followUp() / 2);
            } else {
                users.remove(user);
            }
        }
    }

    private boolean takeFor(UserEntry user, FairLevels levels) {
        double turn = world.fairAfter.get();
        List<UserEntry> above = levels.above(user);
        Map<Amount, Set<UserEntry>> giversOf = new HashMap<>();
        Function<Amount, Set<UserEntry>> find =
                wanted -> FairRule.giversTo(user, wanted, above, levels, world.now - turn);
        if (giversOf.computeIfAbsent(Amount.ofCpus(1), find).isEmpty()) {
            return false;
        }
        for (Waiter waiter : takeovers.waitersOf(user)) {
            double due = dueAt(waiter);
            if (due > world.now) {
                reviewAt(Math.min(due, world.now + Math.min(LONGEST_PAUSE, world.fairAfter.get() / REVIEWS_A_TURN)));
                continue;
            }
            Set<UserEntry> givers = giversOf.computeIfAbsent(waiter.amount(), find);
            Plan plan = givers.isEmpty() ? null : plan(new FairRule(levels, givers, waiter, turn, world.now));
            if (plan != null) {
                if (!takeovers.keepOffClosing(waiter, plan.nodes())) {
                    carryOut(waiter, plan);
                }
                return true;
            }
        }
        return false;
    }

    /** Room is taken for a user once in a turn, as much as is due, so that others are not frozen in a trickle. */
    double dueAt(Waiter waiter) {
        double tookAt = waiter.user().use.tookAt;
        return Math.max(waiter.since(), world.now <= tookAt + followUp() ? waiter.since() : tookAt)
                + world.fairAfter.get();
    }

    private double followUp() {
        return Math.min(1, world.fairAfter.get() / REVIEWS_A_TURN);
    }

    /** Null if nobody need give up anything, or nobody must. */
    @Nullable
    Plan plan(FairRule rule) {
        Waiter waiter = rule.waiter();
        TeamEntry team = waiter.user().team;
        if (team == null || team.unreserved().covers(waiter.amount())) {
            Plan plan = planRoom(rule);
            return plan != null && waiter.user().quotaUnreserved().covers(amount(waiter, plan)) ? plan : null;
        }
        // The team's quota is full, so only its other members can make way, wherever their tasks are.
        Set<UserEntry> members = new HashSet<>(team.users());
        members.retainAll(rule.givers());
        FairRule within = new FairRule(rule.levels(), members, waiter, rule.turn(), rule.time());
        List<NodeEntry> free = freeRoom(waiter);
        Plan plan = free.isEmpty() ? planRoom(within) : new Plan(free, List.of());
        return plan == null || !waiter.user().left().covers(amount(waiter, plan))
                ? null
                : withinQuota(team, plan, within);
    }

    private @Nullable Plan planRoom(FairRule rule) {
        Preemption preemption = takeovers.preemption();
        if (rule.waiter() instanceof Waiter.Interrupted interrupted) {
            Plan plan = preemption.planToContinue(interrupted.attempt(), rule);
            return plan == null || plan.victims().isEmpty() ? null : plan;
        }
        Waiter.Unstarted waiter = (Waiter.Unstarted) rule.waiter();
        TaskEntry task = waiter.task();
        Plan plan = preemption.plan(task, withSpareMemory(task, capacity.eligibleNodes(task, waiter.shape())), rule);
        List<NodeEntry> free = freeRoom(waiter);
        if (!free.isEmpty()) {
            // Nobody's work is interrupted while the task could run somewhere else.
            return plan == null || plan.victims().isEmpty() ? null : new Plan(free, List.of());
        }
        if (plan == null && !(waiter.shape().target() instanceof Target.Any)) {
            // A policy cannot know on which nodes room will be taken.
            List<NodeEntry> all = world.nodes.values().stream()
                    .filter(node -> waiter.shape().allows(task, node))
                    .toList();
            plan = preemption.plan(task, withSpareMemory(task, all), rule);
        }
        return plan == null || plan.victims().isEmpty() ? null : plan;
    }

    /** Frozen tasks keep their memory, and those that declare none would be the first to suffer if it ran out. */
    private static List<NodeEntry> withSpareMemory(TaskEntry task, List<NodeEntry> nodes) {
        return nodes.stream()
                .filter(node -> task.expectedMemory() + memoryThatStays(node)
                        <= node.capacity().memory())
                .toList();
    }

    private static long memoryThatStays(NodeEntry node) {
        long memory = 0;
        for (LiveRun run : node.runs) {
            long taken = Math.max(run.charged.memory(), run.attempt.task.expectedMemory());
            memory += taken == 0 || run.attempt.saves() ? 0 : taken;
        }
        return memory;
    }

    private List<NodeEntry> freeRoom(Waiter waiter) {
        if (waiter instanceof Waiter.Unstarted unstarted) {
            List<NodeEntry> asked = capacity.find(
                    waiter.task(), unstarted.shape(), unstarted.shape().target());
            return asked.isEmpty() ? capacity.find(waiter.task(), unstarted.shape(), Target.ANY) : asked;
        }
        Map<NodeEntry, Integer> wanted = Continuations.cpusWanted(((Waiter.Interrupted) waiter).attempt());
        return wanted.keySet().stream()
                        .allMatch(
                                node -> Capacity.available(node, waiter.task()).cpus() >= wanted.getOrDefault(node, 0))
                ? List.copyOf(wanted.keySet())
                : List.of();
    }

    /** The plan, with as many more victims as it takes for the team's quota to cover it. */
    private static @Nullable Plan withinQuota(TeamEntry team, Plan plan, FairRule rule) {
        Amount wanted = amount(rule.waiter(), plan);
        List<LiveRun> runs = team.users().stream()
                .flatMap(user -> user.jobs.stream())
                .flatMap(job -> job.live.stream())
                .flatMap(attempt -> attempt.runs.stream())
                .sorted(Comparator.comparingDouble(rule::cost))
                .toList();
        List<Victim> victims = new ArrayList<>(plan.victims());
        Amount left = Stream.concat(
                        runs.stream().map(LiveRun::departing), victims.stream().map(Victim::frees))
                .reduce(team.unreserved(), Amount::plus);
        for (LiveRun run : runs) {
            boolean vacate = (left.memory() < wanted.memory() && run.charged.memory() > 0)
                    || (left.gpus() < wanted.gpus() && run.charged.gpus() > 0);
            vacate &= rule.mayVacate(run);
            if ((vacate || (left.cpus() < wanted.cpus() && run.charged.cpus() > 0))
                    && Preemption.isInPlace(run)
                    && victims.stream().noneMatch(victim -> victim.run().equals(run))
                    && rule.mayTake(run, victims)) {
                Victim victim = new Victim(run, vacate, rule.cost(run));
                victims.add(victim);
                left = left.plus(victim.frees());
            }
        }
        return left.covers(wanted) && !victims.isEmpty() ? new Plan(plan.nodes(), victims) : null;
    }

    private static Amount amount(Waiter waiter, Plan plan) {
        return waiter instanceof Waiter.Unstarted
                ? Capacity.total(waiter.task().spec(), plan.nodes())
                : waiter.amount();
    }

    private void carryOut(Waiter waiter, Plan plan) {
        UserEntry user = waiter.user();
        user.use.tookAt = world.now;
        waiter.task().turnGivenAt = world.now;
        for (Victim victim : plan.victims()) {
            victim.run().user().use.gaveAt = world.now;
            FairLevels.party(victim.run().user(), user).use().gaveAt = world.now;
        }
        takeovers.carryOut(
                waiter, plan, run -> "it gave way to " + user.name() + ", as " + aboveShare(run.user(), user), true);
    }

    /** Why the one user must give way to the other. */
    static String aboveShare(UserEntry giver, UserEntry taker) {
        return giver.team == null || giver.team.equals(taker.team)
                ? giver.name() + " has more than their share"
                : giver.team.title() + " has more than its share";
    }
}
