package org.dandori.planning;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.dandori.policy.Budget;
import org.dandori.policy.Resources;
import org.dandori.policy.plan.Timeline;

/**
 * A random walk over priority lists with forward-backward improvement. Lanes that are alike for every task are one
 * pool, so a gap on any of them serves, and a domain of equal nodes is a single timeline.
 */
final class ListWalk {
    private static final Resources CPU = new Resources(1, 0, 0);
    private static final int RESTART_ONE_IN = 8;

    private final Lanes lanes;
    private final SplittableRandom random;
    private final int[] poolOfLane;
    private final int[] firstLane;
    private final Timeline[] pools;

    private final int[] pool;
    private final double[] start;
    private final double[] finish;

    ListWalk(Lanes lanes, SplittableRandom random) {
        this.lanes = lanes;
        this.random = random;
        Map<List<Double>, Integer> columns = new HashMap<>();
        poolOfLane = new int[lanes.count];
        for (int lane = 0; lane < lanes.count; lane++) {
            int each = lane;
            poolOfLane[lane] = lane > 0 && lanes.node[lane] == lanes.node[lane - 1]
                    ? poolOfLane[lane - 1]
                    : columns.computeIfAbsent(
                            Arrays.stream(lanes.seconds).map(row -> row[each]).toList(), key -> columns.size());
        }
        firstLane = new int[columns.size()];
        int[] sizes = new int[columns.size()];
        for (int lane = lanes.count - 1; lane >= 0; lane--) {
            firstLane[poolOfLane[lane]] = lane;
            sizes[poolOfLane[lane]]++;
        }
        pools = Arrays.stream(sizes)
                .mapToObj(size -> new Timeline(new Resources(size, 0, 0)))
                .toArray(Timeline[]::new);
        pool = new int[lanes.size()];
        start = new double[lanes.size()];
        finish = new double[lanes.size()];
    }

    boolean lanesAreEqual() {
        return pools.length == 1;
    }

    /** The best layout seen, stopping early at {@code goal}. */
    Lanes.Layout improve(Lanes.Layout from, double goal, Budget budget) {
        Lanes.Layout best = from;
        double[] current = from.start.clone();
        double length = from.makespan;
        while (best.makespan > goal && budget.step()) {
            boolean restart = random.nextInt(lanesAreEqual() ? RESTART_ONE_IN : 2) == 0;
            if (restart) {
                boolean forward = random.nextBoolean();
                double noise = Math.pow(random.nextDouble(), 2);
                pass(lanes.orders.noisyRanks(lanes.problem, noise, forward, random), forward, false);
                if (!forward) {
                    pass(latestFirst(), true, true);
                }
            } else {
                pass(shaken(current), true, false);
            }
            double found = Arrays.stream(finish).max().orElse(0);
            for (double last = Double.POSITIVE_INFINITY; found < last * (1 - 1e-9) && found > goal; ) {
                last = found;
                budget.step();
                pass(latestFirst(), false, true);
                found = pass(latestFirst(), true, true);
            }
            if (found <= length * (1 + 1e-9) || (lanesAreEqual() && random.nextInt(4) == 0)) {
                current = start.clone();
                length = found;
            }
            if (found < best.makespan * (1 - 1e-9)) {
                best = lanes.spread(start.clone(), pool, poolOfLane);
            }
        }
        return best;
    }

    private double[] shaken(double[] times) {
        double[] key = times.clone();
        double share = Math.pow(random.nextDouble(), 2);
        double reach = 4 * random.nextDouble() * lanes.problem.meanSeconds(random.nextInt(key.length));
        for (int task = 0; task < key.length; task++) {
            if (random.nextDouble() < share) {
                key[task] += reach * (random.nextDouble() - 0.5);
            }
        }
        return key;
    }

    /** Now and then gives a task any pool that can run it, since the best schedule need not be a greedy one. */
    private boolean stray(int task, double chance) {
        if (chance == 0 || random.nextDouble() >= chance) {
            return false;
        }
        pool[task] = random.nextInt(pools.length);
        return lanes.seconds[task][firstLane[pool[task]]] < Double.POSITIVE_INFINITY;
    }

    /** Keys for a pass in the other direction; the noise breaks ties. */
    private double[] latestFirst() {
        double[] key = new double[finish.length];
        for (int task = 0; task < key.length; task++) {
            key[task] = -finish[task] + (finish[task] - start[task]) * 1e-4 * random.nextDouble();
        }
        return key;
    }

    /** Places every task as early as it can go. Backwards, time runs from the job's end, where nothing runs yet. */
    private double pass(double[] key, boolean forward, boolean keepPools) {
        for (Timeline timeline : pools) {
            timeline.clear();
        }
        for (int lane = 0; forward && lane < lanes.count; lane++) {
            pools[poolOfLane[lane]].take(0, lanes.free[lane], CPU);
        }
        double strays = keepPools || lanesAreEqual() ? 0 : (double) random.nextInt(3) / key.length;
        double makespan = 0;
        for (int task : lanes.orders.byKey(key, forward)) {
            double ready = forward ? lanes.release[task] : 0;
            for (int other : forward ? lanes.orders.before[task] : lanes.orders.after[task]) {
                ready = finish[other] > ready ? finish[other] : ready;
            }
            boolean fixed = keepPools || stray(task, strays);
            int last = fixed ? pool[task] : pools.length - 1;
            finish[task] = Double.POSITIVE_INFINITY;
            for (int each = fixed ? last : 0; each <= last; each++) {
                double seconds = lanes.seconds[task][firstLane[each]];
                if (ready + seconds < finish[task]) {
                    double time = pools[each].earliest(ready, seconds, CPU);
                    if (time + seconds < finish[task]) {
                        start[task] = time;
                        finish[task] = time + seconds;
                        pool[task] = each;
                    }
                }
            }
            pools[pool[task]].take(start[task], finish[task], CPU);
            makespan = Math.max(makespan, finish[task]);
        }
        return makespan;
    }
}
