package org.dandori.manager.core.state;

import java.util.Comparator;
import java.util.PriorityQueue;

/** Things to do later, in order of time and then of asking. */
public final class Timers {
    private final PriorityQueue<Timer> queue =
            new PriorityQueue<>(Comparator.comparingDouble(Timer::time).thenComparingLong(Timer::serial));
    private long serial;

    private record Timer(double time, long serial, Runnable action) {}

    public void at(double time, Runnable action) {
        queue.add(new Timer(time, serial++, action));
    }

    public void fire(double now) {
        while (next() <= now) {
            queue.remove().action().run();
        }
    }

    public double next() {
        Timer first = queue.peek();
        return first == null ? Double.POSITIVE_INFINITY : first.time();
    }
}
