package org.dandori.internal.wire;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Pauses between tries to reconnect: doubling, and at random, so that a campus of nodes does not return at once. */
public final class Backoff {
    private static final long DOUBLED_BELOW_MILLIS = 1000;

    private final double laterGrowth;
    private final Duration first;
    private final Duration longest;
    private long millis;

    public Backoff(Duration first, Duration longest) {
        this(first, longest, 2);
    }

    /** Past a second these grow more slowly, or a node might sleep on for as long again as the manager was away. */
    public static Backoff ofAgent(Duration first, Duration longest) {
        return new Backoff(first, longest, 1.3);
    }

    private Backoff(Duration first, Duration longest, double laterGrowth) {
        this.laterGrowth = laterGrowth;
        this.first = first;
        this.longest = longest;
        millis = first.toMillis();
    }

    public void reset() {
        millis = first.toMillis();
    }

    public Duration next() {
        long pause = ThreadLocalRandom.current().nextLong(millis / 2, millis + 1);
        millis = Math.min((long) ((millis < DOUBLED_BELOW_MILLIS ? 2 : laterGrowth) * millis), longest.toMillis());
        return Duration.ofMillis(pause);
    }
}
