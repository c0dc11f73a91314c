package org.dandori.policy;

import java.util.function.LongSupplier;

/**
 * How long one call may search: wall time, or steps, which give the same result on every machine. A step is about one
 * pass over the job's tasks, such as one trial schedule. A first valid answer is always owed, whatever the budget.
 */
public final class Budget {
    private final LongSupplier meter;
    private final long begin;
    private final long allowance;
    private final Kind kind;
    private final long[] steps;

    private Budget(Kind kind, LongSupplier meter, long allowance, long[] steps) {
        this.kind = kind;
        this.meter = meter;
        this.begin = meter.getAsLong();
        this.allowance = allowance;
        this.steps = steps;
    }

    /** So many steps, during which the job stands still. */
    public static Budget steps(long count) {
        long[] steps = {0};
        return new Budget(Kind.STEPS, () -> steps[0], count, steps);
    }

    /** So much time from now, during which the job stands still, as for {@code dandori plan}. */
    public static Budget seconds(double seconds) {
        return timed(Kind.SECONDS, seconds);
    }

    /** So much time from now while the job runs on; a policy that wants more asks to be called again. */
    public static Budget slice(double seconds) {
        return timed(Kind.SLICE, seconds);
    }

    private static Budget timed(Kind kind, double seconds) {
        return new Budget(kind, System::nanoTime, (long) (seconds * 1e9), new long[1]);
    }

    /** Counts one step, and tells whether there was room for it. */
    public boolean step() {
        if (used() >= 1) {
            return false;
        }
        steps[0]++;
        return true;
    }

    /** The part that is gone, from 0 to 1. */
    public double used() {
        return allowance <= 0 ? 1 : Math.min(1, (double) (meter.getAsLong() - begin) / allowance);
    }

    /** A fraction of what is left, for one phase of a search. What the phase spends is spent here too. */
    public Budget part(double fraction) {
        long left = Math.max(0, allowance - (meter.getAsLong() - begin));
        return new Budget(kind, meter, (long) (left * fraction), steps);
    }

    public Kind kind() {
        return kind;
    }

    /** The whole allowance, in steps or seconds as {@link #kind} says. */
    public double amount() {
        return kind == Kind.STEPS ? (double) allowance : allowance / 1e9;
    }

    /** Which of {@link #steps}, {@link #seconds} and {@link #slice} made it. */
    public enum Kind {
        STEPS,
        SECONDS,
        SLICE
    }
}
