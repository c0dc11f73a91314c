package org.dandori.planning;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.dandori.policy.plan.Problem;

/**
 * The part of the lower bound that knows tasks cannot be split. In a given time a CPU holds only so many of the k
 * largest tasks, a slow one perhaps none, and together the CPUs must hold them all and all their work.
 */
final class LargestTasks {
    private static final int MOST = 128;
    private static final int HALVINGS = 30;

    private LargestTasks() {}

    /** @param looks roughly how many run times it may look at */
    static double bound(Problem problem, Prices prices, double[] head, double[] tail, long looks) {
        int nodes = problem.nodes().size();
        int[] largest = TaskOrders.ascending(
                IntStream.range(0, problem.size())
                        .filter(task -> problem.spec(task).ranks() == 1)
                        .toArray(),
                task -> -prices.cost[task]);
        long most = Math.min(Math.min(MOST, largest.length), (long) Math.sqrt((double) looks / nodes / 4));
        double[] work = new double[(int) most + 1];
        double before = Double.POSITIVE_INFINITY;
        double after = Double.POSITIVE_INFINITY;
        double bound = 0;
        for (int count = 1; count <= most; count++) {
            int last = largest[count - 1];
            work[count] = work[count - 1] + prices.cost[last];
            before = Math.min(before, head[last]);
            after = Math.min(after, tail[last]);
            double[][] ends = new double[nodes][count];
            for (int node = 0; node < nodes; node++) {
                int on = node;
                Arrays.setAll(ends[on], i -> problem.seconds(largest[i], on));
                Arrays.sort(ends[on]);
                for (int i = 1; i < count; i++) {
                    ends[on][i] += ends[on][i - 1];
                }
            }
            double tooShort = Math.max(0, bound - before - after);
            if (fits(problem, prices, ends, work, tooShort)) {
                continue;
            }
            double enough = Math.max(2 * tooShort, 1e-9);
            while (enough < Double.MAX_VALUE / 4 && !fits(problem, prices, ends, work, enough)) {
                enough *= 2;
            }
            for (int i = 0; i < HALVINGS; i++) {
                double middle = (tooShort + enough) / 2;
                if (fits(problem, prices, ends, work, middle)) {
                    enough = middle;
                } else {
                    tooShort = middle;
                }
            }
            bound = before + tooShort + after;
        }
        return bound;
    }

    /** @param ends by node, when the tasks would end there one after the other, shortest first */
    private static boolean fits(Problem problem, Prices prices, double[][] ends, double[] work, double seconds) {
        int count = ends[0].length;
        long tasks = 0;
        double room = 0;
        for (int node = 0; node < ends.length; node++) {
            int each = 0;
            while (each < count && ends[node][each] <= seconds * (1 + 1e-12)) {
                each++;
            }
            long cpus = problem.nodes().get(node).capacity().cpus();
            tasks += each * cpus;
            room += Math.min(seconds * prices.price[node] * cpus, work[(int) Math.min(count, each * cpus)]);
        }
        return tasks >= count && room >= work[count] * (1 - 1e-12);
    }
}
