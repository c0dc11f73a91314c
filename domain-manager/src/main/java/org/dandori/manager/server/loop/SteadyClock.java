package org.dandori.manager.server.loop;

import java.util.function.DoubleSupplier;

/** Seconds since 1970 that never go back, and that notice when the manager has stood still. One thread uses it. */
public final class SteadyClock {
    /** The core's thread looks at least this often. */
    static final double LONGEST_WAIT = 0.5;

    private static final double STALL = 2;

    private final DoubleSupplier wall;
    private final DoubleSupplier monotonic;
    private double offset;
    private double last;
    private boolean slept;

    public SteadyClock() {
        this(SteadyClock::wallSeconds, () -> System.nanoTime() / 1e9);
    }

    public SteadyClock(DoubleSupplier wall, DoubleSupplier monotonic) {
        this.wall = wall;
        this.monotonic = monotonic;
        last = wall.getAsDouble();
        offset = last - monotonic.getAsDouble();
    }

    public static double wallSeconds() {
        return System.currentTimeMillis() / 1e3;
    }

    public double now() {
        // The monotonic clock stops while the machine sleeps; the wall clock then runs ahead of it.
        double ahead = wall.getAsDouble();
        double now = monotonic.getAsDouble() + offset;
        if (ahead - now > STALL) {
            offset += ahead - now;
            now = ahead;
        }
        slept |= now - last > STALL;
        last = Math.max(last, Math.rint(now * 1e6) / 1e6);
        return last;
    }

    /** Whether there has been a gap between readings since this was last asked. */
    public boolean slept() {
        boolean answer = slept;
        slept = false;
        return answer;
    }
}
