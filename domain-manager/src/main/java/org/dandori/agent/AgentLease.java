package org.dandori.agent;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The time for which tasks may run without word from the manager, counted from when the agent asked for it. */
final class AgentLease {
    private static final int MOST_OUTSTANDING = 64;

    /** A moment on two clocks. The steady one stops while the machine sleeps, and the wall clock can be set back. */
    record Moment(long nanos, long wallMillis) {
        static Moment now() {
            return new Moment(System.nanoTime(), System.currentTimeMillis());
        }

        double secondsSince(Moment earlier) {
            return Math.max((nanos - earlier.nanos) / 1e9, (wallMillis - earlier.wallMillis) / 1e3);
        }
    }

    record Term(Moment start, double seconds) {
        double secondsLeft() {
            return Math.max(0, seconds - Moment.now().secondsSince(start));
        }
    }

    private final Supplier<Moment> clock;
    private final Map<Long, Moment> asked = new LinkedHashMap<>();
    private long serial;
    private double seconds;
    private @Nullable Moment renewed;

    AgentLease(Supplier<Moment> clock) {
        this.clock = clock;
    }

    /** Notes that a renewal is being asked for, and returns its number. */
    synchronized long ask() {
        asked.put(++serial, clock.get());
        asked.remove(serial - MOST_OUTSTANDING);
        return serial;
    }

    /** Begins the lease. Only registering does, because only then has the manager said which runs are stale. */
    synchronized void begin(long request, double length) {
        seconds = length;
        renewed = asked.get(request);
    }

    synchronized void renew(long request) {
        if (isValid()) {
            renewed = asked.getOrDefault(request, renewed);
        }
    }

    synchronized void resize(double length) {
        if (isValid()) {
            seconds = length;
        }
    }

    /** Null once it has run out. */
    synchronized @Nullable Term term() {
        return isValid() && renewed != null ? new Term(renewed, seconds) : null;
    }

    synchronized boolean isValid() {
        if (renewed != null && clock.get().secondsSince(renewed) > seconds) {
            renewed = null;
        }
        return renewed != null;
    }
}
