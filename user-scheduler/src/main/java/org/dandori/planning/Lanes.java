package org.dandori.planning;

import java.util.Arrays;
import java.util.Optional;
import org.dandori.policy.Resources;
import org.dandori.policy.plan.Occupancy;
import org.dandori.policy.plan.Problem;
import org.dandori.policy.plan.Schedule;

/**
 * A problem in which every task takes one CPU and nothing else matters, seen as one lane for each CPU. Searches run
 * far faster on this than on a {@link Schedule}, which has the last word on whatever they find.
 */
final class Lanes {
    final Problem problem;
    final TaskOrders orders;
    final int count;

    /** By lane. */
    final int[] node;

    final double[] free;

    /** By task, then lane. */
    final double[][] seconds;

    final double[] release;

    /** Each task's lane, and when it starts there. */
    static final class Layout {
        final int[] lane;
        final double[] start;
        final double makespan;

        Layout(int[] lane, double[] start, double makespan) {
            this.lane = lane;
            this.start = start;
            this.makespan = makespan;
        }
    }

    static Optional<Lanes> of(Problem problem) {
        long count = problem.nodes().stream()
                .mapToLong(node -> Math.min(node.capacity().cpus(), problem.size()))
                .sum();
        if (problem.movesData() || problem.isLimited() || count * problem.size() > Problem.TABLE_LIMIT) {
            return Optional.empty();
        }
        for (int task = 0; task < problem.size(); task++) {
            for (int node = 0; node < problem.nodes().size(); node++) {
                Resources all = problem.nodes().get(node).capacity();
                Resources need = problem.need(task, node);
                boolean simple = problem.spec(task).ranks() == 1
                        && need.cpus() == 1
                        && need.memory() <= all.memory() / all.cpus()
                        && problem.spec(task).gpus() == 0;
                if (!simple && problem.seconds(task, node) < Double.POSITIVE_INFINITY) {
                    return Optional.empty();
                }
            }
        }
        return Optional.of(new Lanes(problem, (int) count));
    }

    private Lanes(Problem problem, int count) {
        this.problem = problem;
        this.count = count;
        orders = new TaskOrders(problem);
        node = new int[count];
        free = new double[count];
        int lane = 0;
        for (int on = 0; on < problem.nodes().size(); on++) {
            double[] until = new double[problem.nodes().get(on).capacity().cpus()];
            int cpu = 0;
            for (Occupancy.Hold hold : problem.holds(on)) {
                for (int i = 0; i < hold.resources().cpus() && cpu < until.length; i++) {
                    until[cpu++] = hold.seconds();
                }
            }
            Arrays.sort(until);
            for (int i = 0; i < Math.min(until.length, problem.size()); i++) {
                node[lane] = on;
                free[lane++] = until[i];
            }
        }
        seconds = new double[problem.size()][count];
        release = new double[problem.size()];
        for (int task = 0; task < seconds.length; task++) {
            release[task] = problem.release(task);
            for (int each = 0; each < count; each++) {
                seconds[task][each] = problem.seconds(task, node[each]);
            }
        }
    }

    int size() {
        return seconds.length;
    }

    /** Whether the tasks can run in any order at any time. */
    boolean areIndependent() {
        return !orders.hasEdges() && Arrays.stream(release).allMatch(time -> time == 0);
    }

    Layout layout(Schedule plan) {
        double[] start = new double[size()];
        Arrays.setAll(start, plan::start);
        int[] group = new int[size()];
        Arrays.setAll(group, plan::node);
        return spread(start, group, node);
    }

    /** Gives each task, in order of starts, the lane of its group that is free first. */
    Layout spread(double[] start, int[] groupOfTask, int[] groupOfLane) {
        double[] until = free.clone();
        int[] lane = new int[size()];
        double makespan = 0;
        for (int task : orders.byKey(start.clone(), true)) {
            int best = -1;
            for (int each = 0; each < count; each++) {
                if (groupOfLane[each] == groupOfTask[task] && (best < 0 || until[each] < until[best])) {
                    best = each;
                }
            }
            lane[task] = best;
            until[best] = Math.max(until[best], start[task]) + seconds[task][best];
            makespan = Math.max(makespan, until[best]);
        }
        return new Layout(lane, start, makespan);
    }

    Schedule schedule(Layout layout) {
        Schedule plan = new Schedule(problem);
        for (int task : order(layout)) {
            plan.place(task, node[layout.lane[task]]);
        }
        return plan;
    }

    /** By start; a task of no length goes before a long one that starts with it. */
    int[] order(Layout layout) {
        double[] key = new double[size()];
        Arrays.setAll(
                key, task -> layout.start[task] + (seconds[task][layout.lane[task]] > 0 ? 1e-9 * layout.makespan : 0));
        return orders.byKey(key, true);
    }
}
