package org.dandori.planning;

import java.util.Arrays;
import java.util.Comparator;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.dandori.policy.Budget;
import org.dandori.policy.plan.Problem;

/**
 * Spreads independent tasks over lanes. With the nodes priced, a task's reduced cost on a lane is the capacity that it
 * wastes there, and a schedule ends by a target only if the waste fits between the target and the bound. So the search
 * anneals the waste, plus a penalty on each lane that is over the target, and lowers the target with each record.
 */
final class Balancing {
    /** Temperatures, as parts of one lane's share of the gap between the best schedule and the bound. */
    private static final double HOT = 0.07;

    private static final double COLD = 0.025;

    /** A lane is worth trying if the waste there is within so many temperatures, or this part of a share of the gap. */
    private static final double SPAN = 12;

    private static final double SPAN_OF_GAP = 0.3;

    /** How far into the gap the target lies, at first and at last. */
    private static final double BOLD = 0.35;

    private static final double MODEST = 0.04;

    /** Penalties rise by this each sweep on overloaded lanes, and fall elsewhere so that about so many are overloaded. */
    private static final double RAISE = 0.03;

    private static final double OVERLOADED = 5;

    /** The range of a penalty, in multiples of its lane's price. */
    private static final double FLOOR = 0.1;

    private static final double CAP = 5;
    private static final int SWEEPS_PER_AIM = 64;
    private static final int THRESHOLDS = 4096;

    private final Lanes lanes;
    private final int size;
    private final int width;
    private final double bound;
    private final double[] price;
    private final double[] seconds;
    private final double[] waste;
    private final double[] thresholds = new double[THRESHOLDS];

    /** Each task's lanes by rising waste, and how many of them are worth trying at present. */
    private final int[][] options;

    private final int[] optionCount;
    private final int[] movable;
    private final int[] lane;
    private final int[][] members;
    private final int[] memberCount;
    private final int[] place;
    private final double[] load;
    private final double[] penalty;

    private int movableCount;
    private long state;
    private double target;
    private double depth;

    /** A schedule with no lane above this is the best so far; and how many lanes are above it. */
    private double record;

    private int above;

    Balancing(Lanes lanes, SplittableRandom random) {
        this.lanes = lanes;
        size = lanes.size();
        width = lanes.count;
        state = random.nextLong() | 1;
        double[] busy = new double[lanes.problem.nodes().size()];
        for (int each = 0; each < width; each++) {
            busy[lanes.node[each]] += lanes.free[each];
        }
        Prices prices = new Prices(lanes.problem, busy);
        bound = prices.bound;
        price = Arrays.stream(lanes.node)
                .mapToDouble(node -> prices.price[node])
                .toArray();
        seconds = Arrays.stream(lanes.seconds).flatMapToDouble(Arrays::stream).toArray();
        waste = new double[size * width];
        Arrays.setAll(waste, cell -> seconds[cell] * price[cell % width] - prices.cost[cell / width]);
        int[] all = IntStream.range(0, width).toArray();
        options = new int[size][];
        Arrays.setAll(options, task -> TaskOrders.ascending(all, each -> waste[task * width + each]));
        Arrays.setAll(thresholds, i -> -Math.log((i + 0.5) / THRESHOLDS));
        optionCount = new int[size];
        movable = new int[size];
        lane = new int[size];
        members = new int[width][size];
        memberCount = new int[width];
        place = new int[size];
        load = new double[width];
        penalty = price.clone();
    }

    /** The best layout seen, stopping early at {@code goal}. */
    Lanes.Layout improve(Lanes.Layout from, double goal, Budget budget) {
        int[] best = from.lane;
        double shortest = from.makespan;
        double totalWaste = IntStream.range(0, size)
                .mapToDouble(task -> waste[task * width + from.lane[task]])
                .sum();
        // A start that wastes much is a long way from any good schedule; every task on its cheapest lane is nearer.
        boolean cheapest = totalWaste > 0.02 * bound;
        for (int task = 0; task < size; task++) {
            lane[task] = cheapest ? options[task][0] : from.lane[task];
        }
        double typical = bound / size;
        double reach = 0;
        depth = BOLD;
        aim(shortest);
        for (int sweep = 0; shortest > goal && budget.step(); sweep++) {
            double scale = Math.min(typical * 8, Math.max(shortest - bound, 1e-6 * bound)) / width;
            double temperature = scale * HOT * Math.pow(COLD / HOT, budget.used());
            double wanted = Math.max(temperature * SPAN, (shortest - bound) * SPAN_OF_GAP / width);
            if (sweep % SWEEPS_PER_AIM == 0) {
                depth = BOLD * Math.pow(MODEST / BOLD, budget.used());
                aim(shortest);
            }
            if (sweep == 0 || Math.abs(wanted - reach) > 0.2 * reach) {
                reach = wanted;
                narrow(reach);
            }
            for (int tries = 0; tries < size; tries++) {
                if (above == 0) {
                    best = lane.clone();
                    shortest = longest();
                    aim(shortest);
                }
                if (movableCount > 0) {
                    attempt(temperature);
                }
            }
            for (int each = 0; each < width; each++) {
                double factor = load[each] > target ? 1 + RAISE : 1 - RAISE * Math.min(0.3, OVERLOADED / width);
                penalty[each] = Math.max(FLOOR * price[each], Math.min(CAP * price[each], penalty[each] * factor));
            }
        }
        return shortest < from.makespan ? layout(best) : from;
    }

    private double longest() {
        return IntStream.range(0, width)
                .mapToDouble(each -> load[each] > lanes.free[each] * (1 + 1e-9) ? load[each] : 0)
                .max()
                .orElse(0);
    }

    /** Sets the target below the best so far, and sums the loads afresh so that rounding errors do not pile up. */
    private void aim(double shortest) {
        target = shortest - Math.max(depth * (shortest - bound), 1e-7 * shortest);
        record = Math.max(target, shortest * (1 - 1e-6));
        Arrays.setAll(load, each -> lanes.free[each]);
        for (int task = 0; task < size; task++) {
            load[lane[task]] += seconds[task * width + lane[task]];
        }
        above = (int) Arrays.stream(load).filter(each -> each > record).count();
    }

    /** Keeps each task to the lanes where it wastes at most so much. Those left with one lane are out of the game. */
    private void narrow(double reach) {
        movableCount = 0;
        Arrays.fill(memberCount, 0);
        for (int task = 0; task < size; task++) {
            int count = 1;
            while (count < width && waste[task * width + options[task][count]] <= reach) {
                count++;
            }
            optionCount[task] = count;
            if (count > 1 || lane[task] != options[task][0]) {
                movable[movableCount++] = task;
                join(task, lane[task]);
            }
        }
    }

    /** Sends a task to another lane, which may pass one of its own on, and so on: a shift, a swap or a chain. */
    private void attempt(double temperature) {
        long bits = next();
        int first = movable[pick(bits, movableCount)];
        int home = lane[first];
        int second = elsewhere(first, bits >>> 24);
        if (second == home) {
            return;
        }
        double allowed = temperature * thresholds[(int) (bits >>> 52)];
        int firstRow = first * width;
        double homeLoad = load[home] - seconds[firstRow + home];
        double homeGain = change(home, homeLoad);
        double cost = waste[firstRow + second] - waste[firstRow + home];
        double secondLoad = load[second] + seconds[firstRow + second];
        if (cost + homeGain + change(second, secondLoad) < allowed) {
            move(first, second);
            return;
        }
        if (memberCount[second] == 0) {
            return;
        }
        bits = next();
        int ejected = members[second][pick(bits, memberCount[second])];
        int ejectedRow = ejected * width;
        cost += change(second, secondLoad - seconds[ejectedRow + second]) - waste[ejectedRow + second];
        if (cost + waste[ejectedRow + home] + change(home, homeLoad + seconds[ejectedRow + home]) < allowed) {
            move(first, second);
            move(ejected, home);
            return;
        }
        int third = elsewhere(ejected, bits >>> 24);
        cost += waste[ejectedRow + third];
        if (third == home || third == second || cost + homeGain > allowed + 2 * temperature) {
            return;
        }
        double thirdLoad = load[third] + seconds[ejectedRow + third];
        if (cost + homeGain + change(third, thirdLoad) < allowed) {
            move(first, second);
            move(ejected, third);
            return;
        }
        for (int i = 0; i < memberCount[third]; i++) {
            int last = members[third][i];
            int lastRow = last * width;
            double closed = cost + waste[lastRow + home] - waste[lastRow + third];
            if (closed + homeGain < allowed + temperature
                    && closed
                                    + change(third, thirdLoad - seconds[lastRow + third])
                                    + change(home, homeLoad + seconds[lastRow + home])
                            < allowed) {
                move(first, second);
                move(ejected, third);
                move(last, home);
                return;
            }
        }
    }

    /** One of the task's options other than its lane, if it has one. */
    private int elsewhere(int task, long bits) {
        int count = optionCount[task];
        int choice = options[task][pick(bits, count - 1)];
        return choice == lane[task] ? options[task][count - 1] : choice;
    }

    private double change(int on, double newLoad) {
        double now = load[on] - target;
        double then = newLoad - target;
        return 0.5 * penalty[on] * (then + Math.abs(then) - now - Math.abs(now));
    }

    private void move(int task, int to) {
        int from = lane[task];
        int last = members[from][--memberCount[from]];
        members[from][place[task]] = last;
        place[last] = place[task];
        join(task, to);
        lane[task] = to;
        add(from, -seconds[task * width + from]);
        add(to, seconds[task * width + to]);
    }

    private void join(int task, int on) {
        place[task] = memberCount[on];
        members[on][memberCount[on]++] = task;
    }

    private void add(int on, double amount) {
        above -= load[on] > record ? 1 : 0;
        load[on] += amount;
        above += load[on] > record ? 1 : 0;
    }

    private static int pick(long bits, int count) {
        return (int) (((bits & 0xFFFFFF) * count) >>> 24);
    }

    private long next() {
        state ^= state << 13;
        state ^= state >>> 7;
        state ^= state << 17;
        return state;
    }

    /** The order on a lane is free: the table's {@code order} first, then the longest, which forgives bad estimates. */
    private Lanes.Layout layout(int[] assignment) {
        Problem problem = lanes.problem;
        double[] until = lanes.free.clone();
        double[] start = new double[size];
        double makespan = 0;
        for (int task : problem.order(
                Comparator.<Integer>comparingDouble(each -> problem.spec(each).order())
                        .thenComparing(problem.highestFirst(problem.upwardRanks())))) {
            start[task] = until[assignment[task]];
            until[assignment[task]] += seconds[task * width + assignment[task]];
            makespan = Math.max(makespan, until[assignment[task]]);
        }
        return new Lanes.Layout(assignment, start, makespan);
    }
}
