package org.dandori.planning;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.dandori.policy.Budget;

/**
 * Anneals the lanes' queues of a workflow. The makespan alone is flat, since many paths are about as long as the
 * longest, so a move is judged by the longest path through the tasks that it touches. That follows from their
 * neighbours' heads and tails at once, and only a move that passes is worked out in full.
 */
final class PathAnnealing {
    private static final int NONE = -1;
    private static final int COOLINGS = 3;
    private static final double HOT = 0.03;
    private static final double COLD = 0.0005;

    private final Lanes lanes;
    private final SplittableRandom random;
    private final int size;
    private final int[][] before;
    private final int[][] after;
    private final int[] lane;
    private final double[] seconds;
    private final int[][] queue;
    private final int[] length;
    private final int[] place;
    private final int[] missing;
    private final int[] visit;
    private final int[] critical;

    private Times times;
    private Times trial;
    private int criticalCount;

    /** When each task's dependencies end and it starts, and how long the job goes on after its end and its start. */
    private static final class Times {
        final double[] unblocked;
        final double[] head;
        final double[] followed;
        final double[] tail;
        double makespan;

        Times(int size) {
            unblocked = new double[size];
            head = new double[size];
            followed = new double[size];
            tail = new double[size];
        }
    }

    PathAnnealing(Lanes lanes, SplittableRandom random) {
        this.lanes = lanes;
        this.random = random;
        size = lanes.size();
        before = lanes.orders.before;
        after = lanes.orders.after;
        lane = new int[size];
        seconds = new double[size];
        queue = new int[lanes.count][size];
        length = new int[lanes.count];
        place = new int[size];
        missing = new int[size];
        visit = new int[size];
        critical = new int[size];
        times = new Times(size);
        trial = new Times(size);
    }

    /** The best layout seen, stopping early at {@code goal}. */
    Lanes.Layout improve(Lanes.Layout from, double goal, Budget budget) {
        Lanes.Layout best = from;
        double typical = IntStream.range(0, size)
                .mapToDouble(task -> lanes.seconds[task][from.lane[task]])
                .average()
                .orElse(0);
        for (int cooling = 0; cooling < COOLINGS && best.makespan > goal; cooling++) {
            Budget part = budget.part(1.0 / (COOLINGS - cooling));
            load(best);
            while (best.makespan > goal && part.step()) {
                double temperature = typical * HOT * Math.pow(COLD / HOT, part.used());
                for (int tries = 0; tries < size; tries++) {
                    if (attempt(-temperature * Math.log(1 - random.nextDouble()))) {
                        tries += size / 4;
                        if (times.makespan < best.makespan * (1 - 1e-9)) {
                            best = new Lanes.Layout(lane.clone(), times.head.clone(), times.makespan);
                        }
                    }
                }
            }
        }
        return best;
    }

    private void load(Lanes.Layout layout) {
        Arrays.fill(length, 0);
        for (int task : lanes.order(layout)) {
            insert(task, layout.lane[task], length[layout.lane[task]]);
        }
        adopt(Double.POSITIVE_INFINITY);
    }

    /** Tries one move, which may lengthen the paths that it touches by {@code slack}. Tells whether it was worked out. */
    private boolean attempt(double slack) {
        int task = random.nextInt(4) > 0 ? critical[random.nextInt(criticalCount)] : random.nextInt(size);
        int to = random.nextInt(lanes.count);
        if (to == lane[task]) {
            return exchangeWithNext(task, slack);
        }
        if (lanes.seconds[task][to] == Double.POSITIVE_INFINITY) {
            return false;
        }
        // Anywhere between its dependencies' end and the latest start that its successors allow.
        int low = Math.max(0, startingBefore(to, times.unblocked[task]) - 1);
        int high = startingBefore(to, times.makespan - times.followed[task]);
        int at = low + random.nextInt(Math.max(1, high - low + 1));
        return (at < length[to] && random.nextInt(3) > 0)
                ? swap(task, queue[to][at], slack)
                : shift(task, to, at, slack);
    }

    private boolean shift(int task, int to, int at, double slack) {
        double old = Math.max(through(task), endBefore(to, at) + tailFrom(to, at));
        if (path(task, to, at, at) > Math.min(old, times.makespan) + slack) {
            return false;
        }
        relocate(task, to, at, slack);
        return true;
    }

    private boolean exchangeWithNext(int task, double slack) {
        int on = lane[task];
        int at = place[task] - random.nextInt(2);
        if (at < 0 || at + 1 >= length[on]) {
            return false;
        }
        int first = queue[on][at];
        int second = queue[on][at + 1];
        double secondEnd = Math.max(times.unblocked[second], endBefore(on, at)) + seconds[second];
        double firstEnd = Math.max(times.unblocked[first], secondEnd) + seconds[first];
        double longest = Math.max(
                secondEnd + times.followed[second], firstEnd + Math.max(times.followed[first], tailFrom(on, at + 2)));
        if (longest > Math.max(through(first), through(second)) + slack) {
            return false;
        }
        relocate(first, on, at + 1, slack);
        return true;
    }

    private void relocate(int task, int to, int at, double slack) {
        int from = lane[task];
        int was = place[task];
        remove(task);
        insert(task, to, at);
        if (!adopt(times.makespan + slack)) {
            remove(task);
            insert(task, from, was);
        }
    }

    private boolean swap(int one, int other, double slack) {
        double limit = Math.max(through(one), through(other)) + slack;
        if (path(one, lane[other], place[other], place[other] + 1) > limit
                || path(other, lane[one], place[one], place[one] + 1) > limit) {
            return false;
        }
        exchange(one, other);
        if (!adopt(times.makespan + slack)) {
            exchange(one, other);
        }
        return true;
    }

    private double through(int task) {
        return times.head[task] + times.tail[task];
    }

    /** The longest path through the task if it took the place of a lane's entries from one index up to another. */
    private double path(int task, int on, int from, int upTo) {
        return Math.max(times.unblocked[task], endBefore(on, from))
                + lanes.seconds[task][on]
                + Math.max(times.followed[task], tailFrom(on, upTo));
    }

    private double endBefore(int on, int at) {
        return at == 0 ? lanes.free[on] : times.head[queue[on][at - 1]] + seconds[queue[on][at - 1]];
    }

    private double tailFrom(int on, int at) {
        return at < length[on] ? times.tail[queue[on][at]] : 0;
    }

    private int startingBefore(int on, double time) {
        int low = 0;
        int high = length[on];
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (times.head[queue[on][middle]] < time) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private void put(int task, int on, int at) {
        queue[on][at] = task;
        lane[task] = on;
        place[task] = at;
        seconds[task] = lanes.seconds[task][on];
    }

    private void exchange(int one, int other) {
        int on = lane[one];
        int at = place[one];
        put(one, lane[other], place[other]);
        put(other, on, at);
    }

    private void insert(int task, int on, int at) {
        for (int i = length[on]++; i > at; i--) {
            queue[on][i] = queue[on][i - 1];
            place[queue[on][i]] = i;
        }
        put(task, on, at);
    }

    private void remove(int task) {
        int on = lane[task];
        length[on]--;
        for (int i = place[task]; i < length[on]; i++) {
            queue[on][i] = queue[on][i + 1];
            place[queue[on][i]] = i;
        }
    }

    /** Works out the queues as they are, and keeps the result unless they form a cycle or end after the limit. */
    private boolean adopt(double limit) {
        if (!heads(limit)) {
            return false;
        }
        Times old = times;
        times = trial;
        trial = old;
        criticalCount = 0;
        for (int i = size - 1; i >= 0; i--) {
            int task = visit[i];
            double followed = 0;
            for (int next : after[task]) {
                followed = times.tail[next] > followed ? times.tail[next] : followed;
            }
            times.followed[task] = followed;
            double queued = tailFrom(lane[task], place[task] + 1);
            times.tail[task] = seconds[task] + (queued > followed ? queued : followed);
            if (through(task) >= times.makespan * (1 - 1e-9)) {
                critical[criticalCount++] = task;
            }
        }
        return true;
    }

    private boolean heads(double limit) {
        int count = 0;
        for (int task = 0; task < size; task++) {
            trial.unblocked[task] = lanes.release[task];
            missing[task] = before[task].length + (place[task] > 0 ? 1 : 0);
            if (missing[task] == 0) {
                visit[count++] = task;
            }
        }
        double makespan = 0;
        for (int i = 0; i < count; i++) {
            int task = visit[i];
            int[] own = queue[lane[task]];
            int at = place[task];
            double free = at == 0 ? lanes.free[lane[task]] : trial.head[own[at - 1]] + seconds[own[at - 1]];
            trial.head[task] = free > trial.unblocked[task] ? free : trial.unblocked[task];
            double end = trial.head[task] + seconds[task];
            makespan = end > makespan ? end : makespan;
            for (int next : after[task]) {
                trial.unblocked[next] = end > trial.unblocked[next] ? end : trial.unblocked[next];
                if (--missing[next] == 0) {
                    visit[count++] = next;
                }
            }
            int next = at + 1 < length[lane[task]] ? own[at + 1] : NONE;
            if (next != NONE && --missing[next] == 0) {
                visit[count++] = next;
            }
        }
        trial.makespan = makespan;
        return count == size && makespan <= limit;
    }
}
