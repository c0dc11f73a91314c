package org.dandori.simulator;

import java.util.Comparator;
import java.util.PriorityQueue;

/** Virtual time, and what is due when. Things due at the same time happen in the order they were set. */
final class Clock {
    /** The core reads a time of 0 as "never", so its clock is this far ahead of a scenario's. */
    static final double ZERO = 1;

    private final PriorityQueue<Alarm> alarms =
            new PriorityQueue<>(Comparator.comparingDouble(Alarm::time).thenComparingLong(Alarm::serial));
    private double now = ZERO;
    private long serial;

    private record Alarm(double time, long serial, Runnable action) {}

    double now() {
        return now;
    }

    /** On the scenario's clock. */
    double elapsed() {
        return now - ZERO;
    }

    void after(double seconds, Runnable action) {
        if (seconds < Double.POSITIVE_INFINITY) {
            alarms.add(new Alarm(now + Math.max(0, seconds), serial++, action));
        }
    }

    double next() {
        return alarms.isEmpty() ? Double.POSITIVE_INFINITY : alarms.element().time();
    }

    /** Moves on to that time, and does all that is due by then. */
    void runUntil(double time) {
        now = Math.max(now, time);
        while (next() <= now) {
            alarms.remove().action().run();
        }
    }
}
