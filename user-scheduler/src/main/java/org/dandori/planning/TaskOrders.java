package org.dandori.planning;

import java.util.Arrays;
import java.util.Comparator;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.dandori.policy.plan.Problem;

/** Puts the tasks of one problem in orders that respect their dependencies, fast enough for a search's inner loop. */
final class TaskOrders {
    private static final int PLACE_BITS = 23;
    private static final double KEY_RANGE = 0x1p39;

    final int[][] before;
    final int[][] after;
    private final int[] topological;
    private final long[] packed;

    TaskOrders(Problem problem) {
        before = IntStream.range(0, problem.size())
                .mapToObj(problem::predecessors)
                .toArray(int[][]::new);
        after = IntStream.range(0, problem.size()).mapToObj(problem::successors).toArray(int[][]::new);
        topological = problem.topological();
        packed = new long[problem.size()];
    }

    static int[] ascending(int[] items, IntToDoubleFunction key) {
        return Arrays.stream(items)
                .boxed()
                .sorted(Comparator.comparingDouble(key::applyAsDouble))
                .mapToInt(item -> item)
                .toArray();
    }

    boolean hasEdges() {
        return Arrays.stream(before).anyMatch(list -> list.length > 0);
    }

    /**
     * The tasks by rising key, each after its predecessors or, backwards, its successors. A key that is in the way of
     * that is raised.
     */
    int[] byKey(double[] key, boolean forward) {
        int size = key.length;
        double low = Double.POSITIVE_INFINITY;
        double high = Double.NEGATIVE_INFINITY;
        for (int i = 0; i < size; i++) {
            int task = at(i, forward);
            for (int other : forward ? before[task] : after[task]) {
                key[task] = key[other] > key[task] ? key[other] : key[task];
            }
            low = Math.min(low, key[task]);
            high = Math.max(high, key[task]);
        }
        double scale = high > low ? KEY_RANGE / (high - low) : 0;
        for (int i = 0; i < size; i++) {
            packed[i] = ((long) ((key[at(i, forward)] - low) * scale) << PLACE_BITS) | i;
        }
        Arrays.sort(packed);
        int[] order = new int[size];
        for (int i = 0; i < size; i++) {
            order[i] = at((int) (packed[i] & ((1L << PLACE_BITS) - 1)), forward);
        }
        return order;
    }

    /** Minus each task's longest path to the end (backwards: from the start), with every length off by some noise. */
    double[] noisyRanks(Problem problem, double noise, boolean forward, SplittableRandom random) {
        double[] key = new double[topological.length];
        for (int i = key.length - 1; i >= 0; i--) {
            int task = at(i, forward);
            for (int other : forward ? after[task] : before[task]) {
                double transfer = forward ? problem.meanTransfer(task, other) : problem.meanTransfer(other, task);
                key[task] = Math.min(key[task], key[other] - transfer);
            }
            key[task] -= problem.meanSeconds(task) * (1 + noise * (2 * random.nextDouble() - 1));
        }
        return key;
    }

    private int at(int place, boolean forward) {
        return topological[forward ? place : topological.length - 1 - place];
    }
}
