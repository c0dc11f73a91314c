package org.dandori.planning;

import java.util.Arrays;
import org.dandori.policy.plan.Problem;
import org.dandori.policy.plan.Schedule;

/** The schedulers that rank the tasks once and then place them in that order. */
public final class ListScheduling {
    private ListScheduling() {}

    /** Topcuoglu, Hariri and Wu: by upward rank, each task where it ends first. */
    public static Schedule heft(Problem problem) {
        return earliestFinish(problem, problem.order(problem.highestFirst(problem.upwardRanks())));
    }

    /** Places the tasks in this order, each where it ends first. */
    public static Schedule earliestFinish(Problem problem, int[] order) {
        Schedule plan = new Schedule(problem);
        for (int task : order) {
            plan.place(task);
        }
        return plan;
    }

    /** Arabnejad and Barbosa: each task where its finish plus the most hopeful time for all that follows is least. */
    public static Schedule peft(Problem problem) {
        int nodes = problem.nodes().size();
        double[][] hope = optimisticCosts(problem);
        double[] rank = Arrays.stream(hope)
                .mapToDouble(row -> Arrays.stream(row).sum() / row.length)
                .toArray();
        Schedule plan = new Schedule(problem);
        for (int task : problem.order(problem.highestFirst(rank))) {
            int best = -1;
            double least = Double.POSITIVE_INFINITY;
            for (int node = 0; node < nodes; node++) {
                double cost = plan.finishOn(task, node) + at(hope[task], node);
                if (cost < least) {
                    least = cost;
                    best = node;
                }
            }
            plan.place(task, best);
        }
        return plan;
    }

    /** By task and node. A row that is the same on every node, as all are without transfers, has one entry. */
    private static double[][] optimisticCosts(Problem problem) {
        int nodes = problem.nodes().size();
        double[][] hope = new double[problem.size()][1];
        int[] order = problem.topological();
        double[] through = new double[nodes];
        for (int i = order.length - 1; i >= 0; i--) {
            int task = order[i];
            int[] predecessors = problem.predecessors(task);
            double least = Double.POSITIVE_INFINITY;
            for (int node = 0; node < nodes && predecessors.length > 0; node++) {
                through[node] = at(hope[task], node) + problem.seconds(task, node);
                least = Math.min(least, through[node]);
            }
            for (int earlier : predecessors) {
                double transfer = problem.meanTransfer(earlier, task);
                double[] row = hope[earlier];
                if (transfer > 0 && row.length < nodes) {
                    hope[earlier] = new double[nodes];
                    Arrays.fill(hope[earlier], row[0]);
                    row = hope[earlier];
                }
                for (int node = 0; node < row.length; node++) {
                    row[node] = Math.max(row[node], Math.min(through[node], least + transfer));
                }
            }
        }
        return hope;
    }

    private static double at(double[] row, int node) {
        return row[row.length == 1 ? 0 : node];
    }
}
