package org.dandori.internal.wire;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Pauses between tries to reconnect: doubling, and at random, so that a campus of nodes does not return at once. */
public final class Backoff {
    private final Duration first;
    private final Duration longest;
    private long millis;

    public Backoff(Duration first, Duration longest) {
        this.first = first;
        this.longest = longest;
        millis = first.toMillis();
    }

    public void reset() {
        millis = first.toMillis();
    }

    public Duration next() {
        long pause = ThreadLocalRandom.current().nextLong(millis / 2, millis + 1);
        millis = Math.min(2 * millis, longest.toMillis());
        return Duration.ofMillis(pause);
    }
}
