package org.dandori.policy.plan;

import java.util.Arrays;
import org.dandori.policy.Resources;

/** What is free of one pool of resources, from time 0 on. */
public final class Timeline {

    private final Resources capacity;

    // Segment i lasts from from[i] to from[i + 1], the last one for ever. Equal neighbours are merged, so a search
    // costs as much as there are gaps, not tasks. A task of no length still needs its turn on a CPU: it makes a
    // segment of no length, which others may touch but not span.
    private double[] from = new double[8];
    private int[] cpus = new int[8];
    private long[] memory = new long[8];
    private int[] gpus = new int[8];
    private int count;

    public Timeline(Resources capacity) {
        this.capacity = capacity;
        clear();
    }

    /** Frees everything again. */
    public void clear() {
        count = 1;
        from[0] = 0;
        cpus[0] = capacity.cpus();
        memory[0] = capacity.memory();
        gpus[0] = capacity.gpus();
    }

    /** The first time from {@code ready} on at which that much stays free for so long; infinite if there is none. */
    public double earliest(double ready, double seconds, Resources need) {
        double start = ready;
        double end = start + seconds;
        for (int i = segment(ready); i < count && (from[i] < end || from[i] <= start); i++) {
            if (cpus[i] < need.cpus() || memory[i] < need.memory() || gpus[i] < need.gpus()) {
                if (i + 1 == count) {
                    return Double.POSITIVE_INFINITY;
                }
                start = from[i + 1];
                end = start + seconds;
            }
        }
        return start;
    }

    /** Takes that much for the time between. Taking more than is free leaves nothing. */
    public void take(double start, double end, Resources need) {
        int first = split(start, false);
        int last = split(end, end <= start);
        for (int i = first; i < last; i++) {
            cpus[i] = Math.max(0, cpus[i] - need.cpus());
            // Without a CPU nothing else is of use, and forgetting it lets full segments merge.
            memory[i] = cpus[i] == 0 ? 0 : Math.max(0, memory[i] - need.memory());
            gpus[i] = cpus[i] == 0 ? 0 : Math.max(0, gpus[i] - need.gpus());
        }
        int kept = Math.max(first, 1);
        for (int i = kept; i <= last; i++) {
            if (cpus[i] != cpus[kept - 1] || memory[i] != memory[kept - 1] || gpus[i] != gpus[kept - 1]) {
                from[kept] = from[i];
                cpus[kept] = cpus[i];
                memory[kept] = memory[i];
                gpus[kept++] = gpus[i];
            }
        }
        shift(last + 1, kept);
    }

    /** How many times that much is free all the time between. */
    int room(double start, double end, Resources need) {
        long room = Integer.MAX_VALUE;
        for (int i = segment(start); i < count && (from[i] < end || from[i] <= start) && room > 0; i++) {
            room = Math.min(room, times(cpus[i], memory[i], gpus[i], need));
        }
        return (int) room;
    }

    static int times(int cpus, long memory, int gpus, Resources need) {
        long times = cpus / need.cpus();
        if (need.memory() > 0) {
            times = Math.min(times, memory / need.memory());
        }
        return (int) (need.gpus() > 0 ? Math.min(times, gpus / need.gpus()) : times);
    }

    /** The next time after this one at which anything changes; infinite if nothing does. */
    double nextChange(double time) {
        int next = segment(time) + 1;
        return next < count ? from[next] : Double.POSITIVE_INFINITY;
    }

    private int segment(double time) {
        int low = 0;
        int high = count - 1;
        if (from[high] <= time) {
            return high;
        }
        while (high - low > 1) {
            int middle = (low + high) >>> 1;
            if (from[middle] <= time) {
                low = middle;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private int split(double time, boolean always) {
        int at = segment(time);
        if (from[at] == time && !always) {
            return at;
        }
        if (count == from.length) {
            from = Arrays.copyOf(from, 2 * count);
            cpus = Arrays.copyOf(cpus, 2 * count);
            memory = Arrays.copyOf(memory, 2 * count);
            gpus = Arrays.copyOf(gpus, 2 * count);
        }
        shift(at, at + 1);
        from[at + 1] = time;
        return at + 1;
    }

    private void shift(int source, int target) {
        int length = count - source;
        if (source != target) {
            System.arraycopy(from, source, from, target, length);
            System.arraycopy(cpus, source, cpus, target, length);
            System.arraycopy(memory, source, memory, target, length);
            System.arraycopy(gpus, source, gpus, target, length);
        }
        count = target + length;
    }
}
