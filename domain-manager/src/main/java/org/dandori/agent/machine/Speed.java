package org.dandori.agent.machine;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/**
 * A short benchmark of one CPU. Each step waits for the one before (a cache read, an integer multiplication, a
 * floating-point division), so the result is the same under either of Java's compilers. It is timed in CPU time, so a
 * busy machine measures as an idle one.
 */
final class Speed {
    /** Steps a second at speed 1. */
    static final double REFERENCE = 100e6;

    private static final int TABLE_SIZE = 1 << 13;
    private static final int STEPS = 50_000;
    private static final long BUDGET_NANOS = 60_000_000;

    private Speed() {}

    static double measure() {
        int[] table = new int[TABLE_SIZE];
        for (int index = 0; index < TABLE_SIZE; index++) {
            table[index] = Integer.reverse(index * 40_503 + 1);
        }
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        // Windows counts a thread's time in steps of 16 ms, so a batch grows until the clock can time it.
        int calls = 1;
        double best = 0;
        long start = clock.getCurrentThreadCpuTime();
        long last = start;
        int rounds = 0;
        while (last - start < BUDGET_NANOS || rounds < 5) {
            for (int call = 0; call < calls; call++) {
                table[0] = steps(table);
            }
            long now = clock.getCurrentThreadCpuTime();
            if (now == last) {
                calls *= 8;
            } else {
                best = Math.max(best, 1e9 * STEPS * calls / (now - last));
                rounds++;
            }
            last = now;
        }
        return best / REFERENCE;
    }

    private static int steps(int[] table) {
        int value = table[0];
        for (int step = 0; step < STEPS; step++) {
            value = table[value & (TABLE_SIZE - 1)] * 31 + step;
            value = (int) (value / 1.7);
        }
        return value;
    }
}
