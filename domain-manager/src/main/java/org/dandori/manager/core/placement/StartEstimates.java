package org.dandori.manager.core.placement;

import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.dandori.manager.core.state.Amount;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;

/** Estimates when work that waits for room will get it: by a fair turn, or as the tasks in its way end. */
public record StartEstimates(World world, ClaimQueues queues, FairTurns fairTurns, RunTimes runTimes) {
    /** The search for the earliest turn tries so many sets of victims. */
    private static final int MOST_TRIES = 4;

    /**
     * @param seconds from now; infinite if nothing can be said
     * @param cause what will make the room
     */
    public record Estimate(double seconds, String cause) {
        static final Estimate NONE = new Estimate(Double.POSITIVE_INFINITY, "");
    }

    /** Room for one process, from so many seconds on. */
    private record Slot(double from, NodeEntry node) {}

    /** For a ready task. Empty if it has no claim, or no open node could take it. */
    public Optional<Estimate> ofStart(TaskEntry task) {
        ClaimQueue queue = queues.of(task.job);
        StandingClaim claim = Optional.ofNullable(queue.grantable(task)).orElse(queue.entry(task).claim);
        if (claim == null) {
            return Optional.empty();
        }
        ClaimSet.Shape shape = queue.shape(claim);
        List<NodeEntry> nodes = world.nodes.values().stream()
                .filter(node -> shape.allows(task, node))
                .toList();
        return nodes.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        of(new Waiter.Unstarted(task, shape, queue.waitingSince), nodes, queue.readyBefore(claim)));
    }

    /** For a frozen attempt. Empty if it waits for something other than CPUs. */
    public Optional<Estimate> ofThaw(LiveAttempt attempt) {
        Waiter waiter = new Waiter.Interrupted(attempt);
        return Continuations.wantsCpus(attempt) && waiter.user().left().covers(waiter.amount())
                ? Optional.of(
                        of(waiter, List.copyOf(Continuations.cpusWanted(attempt).keySet()), 0))
                : Optional.empty();
    }

    private Estimate of(Waiter waiter, List<NodeEntry> nodes, int ahead) {
        FairLevels levels = new FairLevels(world);
        Estimate turn = byTurn(waiter, levels, ahead);
        double seconds = byEndings(waiter, nodes, levels, ahead);
        return seconds < turn.seconds() ? new Estimate(seconds, "as the tasks in its way end") : turn;
    }

    private Estimate byTurn(Waiter waiter, FairLevels levels, int ahead) {
        double turn = world.fairAfter.get();
        Set<UserEntry> givers = new LinkedHashSet<>(levels.above(waiter.user()));
        double due = Math.max(world.now, fairTurns.dueAt(waiter));
        Estimate earliest = Estimate.NONE;
        double before = Double.POSITIVE_INFINITY;
        for (int tries = 0; turn > 0 && !givers.isEmpty() && before >= due && tries < MOST_TRIES; tries++) {
            FairRule rule = new FairRule(levels, givers, waiter, turn, tries == 1 ? due : before);
            Preemption.Plan plan = fairTurns.plan(rule);
            if (plan == null && tries != 1) {
                break;
            }
            if (plan == null) {
                continue;
            }
            if (ahead > 0 && tasksDue(waiter, levels, givers, plan.nodes().get(0)) <= ahead) {
                break;
            }
            double time = Math.max(due, rule.takenFrom(plan.victims()));
            before = time - 1;
            earliest = new Estimate(
                    time - world.now,
                    plan.victims().isEmpty()
                            ? "on a node with free room"
                            : "when room is taken for it, as "
                                    + FairTurns.aboveShare(
                                            plan.victims().get(0).run().user(), waiter.user()));
        }
        return earliest;
    }

    /** How many tasks like this one the user gets before they are level with everyone. */
    private static int tasksDue(Waiter waiter, FairLevels levels, Set<UserEntry> givers, NodeEntry node) {
        UserEntry user = waiter.user();
        double weight = Standings.weight(waiter.amount(), node.speed());
        Map<FairLevels.Party, FairLevels.Party> takers = new LinkedHashMap<>();
        givers.forEach(giver -> takers.put(FairLevels.party(giver, user), FairLevels.party(user, giver)));
        // The most that they can be given is the count that the others can spare once the user has it.
        int low = 0;
        for (int high = 1 << 20; low < high; ) {
            int count = (low + high + 1) >>> 1;
            double spare = 0;
            for (Map.Entry<FairLevels.Party, FairLevels.Party> pair : takers.entrySet()) {
                double reached = levels.level(pair.getValue())
                        + count * weight / pair.getValue().share();
                spare += Math.max(0, levels.level(pair.getKey()) - reached)
                        * pair.getKey().share();
            }
            if (spare >= count * weight - FairRule.ROUNDING) {
                low = count;
            } else {
                high = count - 1;
            }
        }
        return low;
    }

    /** The tasks before it take the room in turn, and each gives it back when it ends. */
    private double byEndings(Waiter waiter, List<NodeEntry> nodes, FairLevels levels, int ahead) {
        UserEntry user = waiter.user();
        if (!user.quotaLeft().covers(waiter.amount())) {
            return Double.POSITIVE_INFINITY;
        }
        // While someone with less is waiting too, a user who has room gets back only what they give up.
        boolean ownOnly = waiter instanceof Waiter.Unstarted
                && user.use.rate > 0
                && world.users.values().stream()
                        .anyMatch(other -> (other.priority() > user.priority() || levels.isAbove(user, other))
                                && other.jobs.stream()
                                        .anyMatch(job -> queues.of(job).wantsRoom()));
        PriorityQueue<Slot> slots = new PriorityQueue<>(Comparator.comparingDouble(Slot::from));
        for (NodeEntry node : nodes) {
            addSlots(waiter, node, run -> !ownOnly || run.user().equals(user), slots);
        }
        TaskEntry task = waiter.task();
        int needed = waiter instanceof Waiter.Unstarted ? task.like().ranks() : nodes.size();
        double start = Double.POSITIVE_INFINITY;
        for (int turn = 0; turn <= ahead && slots.size() >= needed; turn++) {
            List<Slot> taken = Stream.generate(slots::remove).limit(needed).toList();
            start = taken.get(needed - 1).from();
            if (start == Double.POSITIVE_INFINITY) {
                break;
            }
            for (Slot slot : taken) {
                slots.add(new Slot(start + runTimes.seconds(task, slot.node().speed()), slot.node()));
            }
        }
        return start;
    }

    private void addSlots(Waiter waiter, NodeEntry node, Predicate<LiveRun> counts, Collection<Slot> slots) {
        boolean thaws = waiter instanceof Waiter.Interrupted;
        Amount each = waiter instanceof Waiter.Interrupted interrupted
                ? Amount.ofCpus(Continuations.cpusWanted(interrupted.attempt()).getOrDefault(node, 0))
                : node.demand(waiter.task().spec());
        Map<LiveRun, Double> ends = new LinkedHashMap<>();
        node.runs.stream()
                .filter(run -> run.charged.cpus() > 0 && counts.test(run))
                .forEach(run -> ends.put(run, runTimes.secondsLeft(run.attempt, world.now)));
        Amount free = Capacity.available(node, waiter.task());
        double from = 0;
        Iterator<Map.Entry<LiveRun, Double>> ending =
                ends.entrySet().stream().sorted(Map.Entry.comparingByValue()).iterator();
        while (true) {
            if (free.covers(each)) {
                slots.add(new Slot(from, node));
                free = free.minus(each);
                if (thaws) {
                    return;
                }
            } else if (ending.hasNext()) {
                Map.Entry<LiveRun, Double> next = ending.next();
                from = next.getValue();
                free = free.plus(next.getKey().charged);
            } else {
                return;
            }
        }
    }
}
