package org.dandori.planning;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.stream.IntStream;
import org.dandori.policy.plan.Problem;

/**
 * A time that no schedule can beat. Any set of tasks starts no sooner than its earliest member can, needs its share of
 * the whole domain, and is followed by the shortest of its members' tails; the bound is the worst such set, the longest chain, what the largest tasks need because they cannot be split, or what the job's limit allows. Transfers and other users' tasks are left out, which only lowers it.
 */
public final class LowerBound {
    /** Up to so many tasks, each one's earliest start also counts the work of all its ancestors. */
    private static final int ANCESTOR_LIMIT = 3000;

    private LowerBound() {}

    public static double of(Problem problem) {
        return of(problem, ANCESTOR_LIMIT);
    }

    /** A bound that is cheap enough to work out at every replanning. */
    static double quick(Problem problem) {
        return of(problem, ANCESTOR_LIMIT / 10);
    }

    private static double of(Problem problem, int ancestorLimit) {
        int size = problem.size();
        double bound = problem.occupancy().longest();
        if (size == 0) {
            return bound;
        }
        double[] busy = problem.nodes().stream()
                .mapToDouble(node -> problem.occupancy().own(node).stream()
                        .mapToDouble(hold -> hold.seconds() * hold.resources().cpus())
                        .sum())
                .toArray();
        Prices prices = new Prices(problem, busy);
        double[] least = prices.least;
        double[] head = leads(problem, least, prices.cost, true, size <= ancestorLimit);
        double[] tail = leads(problem, least, prices.cost, false, size <= ancestorLimit);
        for (int task = 0; task < size; task++) {
            bound = Math.max(bound, head[task] + least[task] + tail[task]);
        }
        bound = Math.max(bound, Math.max(prices.bound, worstSet(head, prices.cost, tail)));
        bound = Math.max(bound, Arrays.stream(least).sum() / problem.maxRunning());
        bound = Math.max(bound, LargestTasks.bound(problem, prices, head, tail, 2000L * ancestorLimit));
        return allWhole(problem) ? Math.ceil(bound - 1e-9 * (1 + bound)) : bound;
    }

    /** The least time before each task can start, or, backwards, the least that must follow its end. */
    private static double[] leads(Problem problem, double[] least, double[] share, boolean forward, boolean deep) {
        int size = problem.size();
        int[] order = problem.topological();
        double[] lead = new double[size];
        BitSet[] ancestors = new BitSet[deep ? size : 0];
        for (int i = 0; i < size; i++) {
            int task = order[forward ? i : size - 1 - i];
            int[] earlier = forward ? problem.predecessors(task) : problem.successors(task);
            lead[task] = forward ? problem.release(task) : 0;
            for (int other : earlier) {
                lead[task] = Math.max(lead[task], lead[other] + least[other]);
            }
            if (ancestors.length == 0) {
                continue;
            }
            ancestors[task] = new BitSet();
            for (int other : earlier) {
                ancestors[task].set(other);
                ancestors[task].or(ancestors[other]);
            }
            if (earlier.length > 1) {
                double work = 0;
                for (int other : TaskOrders.ascending(ancestors[task].stream().toArray(), each -> -lead[each])) {
                    work += share[other];
                    lead[task] = Math.max(lead[task], lead[other] + work);
                }
            }
        }
        return lead;
    }

    /** Jackson's preemptive schedule on the whole domain as one machine, whose length is that of the worst set. */
    private static double worstSet(double[] head, double[] share, double[] tail) {
        int[] order = TaskOrders.ascending(IntStream.range(0, head.length).toArray(), task -> head[task]);
        PriorityQueue<Integer> open = new PriorityQueue<>(Comparator.comparingDouble(task -> -tail[task]));
        double[] left = share.clone();
        double time = 0;
        double worst = 0;
        for (int i = 0; i <= order.length; i++) {
            double until = i < order.length ? head[order[i]] : Double.POSITIVE_INFINITY;
            while (!open.isEmpty() && time + left[open.element()] <= until) {
                int task = open.remove();
                time += left[task];
                worst = Math.max(worst, time + tail[task]);
            }
            if (i < order.length) {
                if (!open.isEmpty()) {
                    left[open.element()] -= until - time;
                }
                time = until;
                open.add(order[i]);
            }
        }
        return worst;
    }

    /** With whole run times and nothing else in play, the best schedule has a whole length. */
    private static boolean allWhole(Problem problem) {
        if (problem.movesData() || problem.occupancy().longest() > 0) {
            return false;
        }
        for (int task = 0; task < problem.size(); task++) {
            for (int node = 0; node < problem.nodes().size(); node++) {
                if (problem.seconds(task, node) != Math.rint(problem.seconds(task, node))) {
                    return false;
                }
            }
        }
        return true;
    }
}
