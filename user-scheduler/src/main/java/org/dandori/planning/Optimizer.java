package org.dandori.planning;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.dandori.internal.image.ContainerRuntimes;
import org.dandori.policy.Budget;
import org.dandori.policy.plan.Problem;
import org.dandori.policy.plan.Schedule;
import org.dandori.table.Task;

/** The planning behind {@code auto}: a quick plan, and the search that suits the job. */
public final class Optimizer {
    /** The table's {@code order} is followed where that costs at most this part of the makespan. */
    private static final double ORDER_TOLERANCE = 0.01;

    /** A search stops this near the lower bound. */
    private static final double NEAR = 1e-5;

    /** Up to so many looks at a task on a node, min-min and sufferage count as quick. */
    private static final double QUICK_LOOKS = 2e6;

    private Optimizer() {}

    /** The best of the plans that take no search. */
    public static Schedule quick(Problem problem) {
        Schedule best = ListScheduling.heft(problem);
        if (problem.movesData()) {
            best = shorter(best, ListScheduling.peft(problem));
        }
        if ((double) problem.size() * problem.size() * problem.nodes().size() <= QUICK_LOOKS) {
            best = shorter(shorter(best, Greedy.MIN_MIN.plan(problem)), Greedy.SUFFERAGE.plan(problem));
        }
        return best;
    }

    /**
     * HEFT for estimates that may be off by the part given for each task. A task that overruns on a slow node does so for longer, so
     * each is placed where it would end first if it overran.
     */
    public static Schedule cautious(Problem problem, IntToDoubleFunction overrun) {
        Schedule plan = new Schedule(problem);
        for (int task : problem.order(problem.highestFirst(problem.upwardRanks()))) {
            int best = -1;
            double least = Double.POSITIVE_INFINITY;
            for (int node = 0; node < problem.nodes().size(); node++) {
                double end = plan.finishOn(task, node) + overrun.applyAsDouble(task) * problem.seconds(task, node);
                if (end < least) {
                    least = end;
                    best = node;
                }
            }
            plan.place(task, best);
        }
        return plan;
    }

    /** A plan that is no longer than the given one. */
    public static Schedule improve(Schedule from, Budget budget, SplittableRandom random) {
        Problem problem = from.problem();
        if (problem.size() == 0 || budget.used() >= 1) {
            return from;
        }
        double goal = LowerBound.quick(problem) * (1 + NEAR);
        if (from.makespan() <= goal) {
            return from;
        }
        Lanes lanes = Lanes.of(problem).orElse(null);
        if (lanes == null) {
            return Evolution.anneal(from, Replication.NONE, budget, random).schedule();
        }
        Lanes.Layout layout = lanes.layout(from);
        if (lanes.areIndependent() && lanes.size() >= 4 * lanes.count) {
            layout = new Balancing(lanes, random).improve(layout, goal, budget.part(0.97));
        } else {
            ListWalk walk = new ListWalk(lanes, random);
            layout = walk.improve(layout, goal, budget.part(walk.lanesAreEqual() ? 0.8 : 0.3));
        }
        layout = new PathAnnealing(lanes, random).improve(layout, goal, budget);
        return shorter(from, lanes.schedule(layout));
    }

    /** Follows the table's wishes, {@code order} and {@code memoryWeight}, as far as they cost next to nothing. */
    public static Schedule polish(Schedule plan) {
        Problem problem = plan.problem();
        Schedule result = plan;
        if (varies(problem, Task::order)) {
            Comparator<Integer> wished =
                    Comparator.comparingDouble(task -> problem.spec(task).order());
            Schedule fresh = ListScheduling.earliestFinish(
                    problem, problem.order(wished.thenComparing(problem.highestFirst(problem.upwardRanks()))));
            Schedule sameNodes = new Schedule(problem);
            for (int task : problem.order(wished.thenComparingDouble(plan::start))) {
                sameNodes.place(task, plan.node(task));
            }
            double limit = plan.makespan() * (1 + ORDER_TOLERANCE);
            result = fresh.makespan() <= limit ? fresh : sameNodes.makespan() <= limit ? sameNodes : plan;
        }
        return varies(problem, Task::memoryWeight) ? heavyOnLarge(result) : result;
    }

    public static Schedule shorter(Schedule best, Schedule other) {
        return other.makespan() < best.makespan() * (1 - 1e-9) ? other : best;
    }

    /** Among tasks that could take each other's places, deals the largest nodes to the largest memory weights. */
    private static Schedule heavyOnLarge(Schedule plan) {
        Problem problem = plan.problem();
        Map<List<Object>, List<Integer>> alike = new LinkedHashMap<>();
        for (int task = 0; task < problem.size(); task++) {
            Task spec = problem.spec(task);
            List<Object> key = List.of(
                    problem.meanSeconds(task),
                    spec.order(),
                    spec.after(),
                    Arrays.stream(problem.successors(task)).boxed().toList(),
                    spec.secondsOn(),
                    spec.requires(),
                    ContainerRuntimes.suiting(spec.image()),
                    problem.task(task).barred(),
                    problem.need(task, 0),
                    spec.ranks());
            alike.computeIfAbsent(key, each -> new ArrayList<>()).add(task);
        }
        int[] standIn = new int[problem.size()];
        for (List<Integer> tasks : alike.values()) {
            List<Integer> places = new ArrayList<>(tasks);
            places.sort(Comparator.comparingLong(
                    task -> -problem.nodes().get(plan.node(task)).capacity().memory()));
            tasks.sort(Comparator.comparingDouble(task -> -problem.spec(task).memoryWeight()));
            for (int i = 0; i < tasks.size(); i++) {
                standIn[places.get(i)] = tasks.get(i);
            }
        }
        Schedule dealt = new Schedule(problem);
        for (int task : plan.byStart()) {
            if (Double.isInfinite(problem.seconds(standIn[task], plan.node(task)))) {
                return plan;
            }
            dealt.place(standIn[task], plan.node(task));
        }
        return dealt.makespan() <= plan.makespan() * (1 + ORDER_TOLERANCE) ? dealt : plan;
    }

    private static boolean varies(Problem problem, ToDoubleFunction<Task> field) {
        return IntStream.range(1, problem.size())
                .anyMatch(task -> field.applyAsDouble(problem.spec(task)) != field.applyAsDouble(problem.spec(0)));
    }
}
