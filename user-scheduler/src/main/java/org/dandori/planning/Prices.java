package org.dandori.planning;

import java.util.Arrays;
import org.dandori.policy.Node;
import org.dandori.policy.plan.Problem;

/**
 * A price for each node's CPU second, from the Lagrangian dual of spreading the work over the nodes. Whatever the
 * prices, the work's least cost over the domain's income per second is a lower bound; the best prices reach the bound of
 * the linear relaxation.
 */
final class Prices {
    private static final double MOST_LOOKS = 2e7;
    private static final int MOST_ROUNDS = 600;

    /** By node; the whole domain earns 1 a second. */
    final double[] price;

    /** By task: its cost on its cheapest node. */
    final double[] cost;

    /** By task: its time on its fastest node. */
    final double[] least;

    /** No schedule is shorter. */
    final double bound;

    /** @param busy CPU seconds that each node owes to tasks that run already */
    Prices(Problem problem, double[] busy) {
        int size = problem.size();
        int nodes = busy.length;
        double[] cpus = problem.nodes().stream()
                .mapToDouble(node -> node.capacity().cpus())
                .toArray();
        least = new double[size];
        boolean small = (long) size * nodes <= Problem.TABLE_LIMIT;
        double[][] areas = new double[small ? size : 0][];
        Arrays.setAll(areas, task -> areas(problem, task));
        double[] now = small
                ? speeds(problem)
                : problem.nodes().stream().mapToDouble(Node::speed).toArray();
        int rounds = (int) Math.max(1, Math.min(MOST_ROUNDS, MOST_LOOKS / Math.max(1.0, (double) size * nodes)));
        double[] bestPrice = now;
        double[] bestCost = new double[size];
        double best = -1;
        for (int round = 0; round < rounds; round++) {
            double income = 0;
            double total = 0;
            for (int node = 0; node < nodes; node++) {
                income += now[node] * cpus[node];
            }
            for (int node = 0; node < nodes; node++) {
                now[node] /= income;
                total += now[node] * busy[node];
            }
            double[] load = busy.clone();
            boolean indifferent = round == 0;
            double[] costs = new double[size];
            for (int task = 0; task < size; task++) {
                double[] area = small ? areas[task] : areas(problem, task);
                int cheapest = cheapest(area, now);
                costs[task] = area[cheapest] * now[cheapest];
                load[cheapest] += area[cheapest];
                total += costs[task];
                for (int node = 0; indifferent && node < nodes; node++) {
                    indifferent = area[node] * now[node] <= costs[task] * (1 + 1e-9);
                }
            }
            if (total > best) {
                best = total;
                bestPrice = now.clone();
                bestCost = costs;
            }
            if (indifferent) {
                break;
            }
            double step = 0.1 * Math.pow(0.004, (double) round / rounds);
            for (int node = 0; node < nodes && total > 0; node++) {
                now[node] *= Math.exp(step * Math.min(2, load[node] / cpus[node] / total - 1));
            }
        }
        price = bestPrice;
        cost = bestCost;
        bound = best;
    }

    private static int cheapest(double[] area, double[] price) {
        int cheapest = 0;
        double least = Double.POSITIVE_INFINITY;
        for (int node = 0; node < area.length; node++) {
            if (area[node] * price[node] < least) {
                least = area[node] * price[node];
                cheapest = node;
            }
        }
        return cheapest;
    }

    /** The CPU seconds that the task takes on each node, noting its least time. The ranks of a gang may be anywhere, at its best time. */
    private double[] areas(Problem problem, int task) {
        int ranks = problem.spec(task).ranks();

        double[] area = new double[problem.nodes().size()];
        least[task] = Double.POSITIVE_INFINITY;
        for (int node = 0; node < area.length; node++) {
            area[node] = problem.seconds(task, node);
            least[task] = Math.min(least[task], area[node]);
        }
        for (int node = 0; node < area.length; node++) {
            area[node] = (ranks > 1 ? least[task] * ranks : area[node])
                    * problem.need(task, node).cpus();
        }
        return area;
    }

    /** Where nodes differ by speed alone, these are the best prices already. */
    private static double[] speeds(Problem problem) {
        double[] speed = new double[problem.nodes().size()];
        for (int node = 0; node < speed.length; node++) {
            double here = 0;
            double usual = 0;
            for (int task = 0; task < problem.size(); task++) {
                if (problem.seconds(task, node) < Double.POSITIVE_INFINITY) {
                    here += problem.seconds(task, node);
                    usual += problem.meanSeconds(task);
                }
            }
            speed[node] = here > 0 ? usual / here : 1e-9;
        }
        return speed;
    }
}
