package org.dandori.planning;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.dandori.policy.plan.Problem;
import org.dandori.policy.plan.Schedule;

/**
 * Packs a job's long tasks against a deadline, after Coffman, Garey and Johnson's MULTIFIT. Where each node gets only a
 * few of them, putting each where it ends first leaves ragged ends, which no search can mend once they have started.
 */
public final class Packing {
    /** A task is long if even its fastest node needs this part of the plan for it. */
    private static final double LONG = 0.02;
    /** A plan this near the lower bound is left as it is. */
    private static final double NEAR = 1.02;

    private static final int DEADLINES = 6;
    private static final int MOST_CELLS = 20_000;

    private Packing() {}

    /** A plan that is no longer than the given one, for the cost of a few more like it. */
    public static Schedule improve(Schedule from) {
        Problem problem = from.problem();
        if ((long) problem.size() * problem.nodes().size() > MOST_CELLS) {
            return from;
        }
        double[] least = IntStream.range(0, problem.size())
                .mapToDouble(task -> IntStream.range(0, problem.nodes().size())
                        .mapToDouble(node -> problem.seconds(task, node))
                        .min()
                        .orElseThrow())
                .toArray();
        double longFrom = LONG * from.makespan();
        if (Arrays.stream(least).filter(seconds -> seconds >= longFrom).count() <= problem.cpus()) {
            return from;
        }
        double[] tail = tails(problem, least);
        int[] order = problem.order(problem.highestFirst(problem.upwardRanks()));
        double bound = LowerBound.quick(problem);
        double low = bound;
        double high = from.makespan();
        Schedule best = from;
        for (int round = 0; round < DEADLINES && best.makespan() > NEAR * bound; round++) {
            double deadline = (low + high) / 2;
            Schedule plan = new Schedule(problem);
            boolean met = true;
            for (int task : order) {
                int node = least[task] >= longFrom ? slowestInTime(plan, task, deadline - tail[task]) : -1;
                met &= node >= 0 || least[task] < longFrom;
                plan.place(task, node >= 0 ? node : plan.bestNode(task));
            }
            best = Optimizer.shorter(best, plan);
            low = met ? low : deadline;
            high = met ? deadline : high;
        }
        return best;
    }

    /** Of equally slow nodes, the fullest; -1 if the task ends too late on all. */
    private static int slowestInTime(Schedule plan, int task, double deadline) {
        Problem problem = plan.problem();
        int best = -1;
        double bestFinish = 0;
        for (int node = 0; node < problem.nodes().size(); node++) {
            double finish = plan.finishOn(task, node);
            int slower = best < 0 ? 1 : Double.compare(problem.seconds(task, node), problem.seconds(task, best));
            if (finish <= deadline && (slower > 0 || (slower == 0 && finish > bestFinish))) {
                best = node;
                bestFinish = finish;
            }
        }
        return best;
    }

    /** The least time that must follow each task's end. */
    private static double[] tails(Problem problem, double[] least) {
        double[] tail = new double[problem.size()];
        int[] order = problem.topological();
        for (int i = order.length - 1; i >= 0; i--) {
            for (int next : problem.successors(order[i])) {
                tail[order[i]] = Math.max(tail[order[i]], least[next] + tail[next]);
            }
        }
        return tail;
    }
}
