package org.dandori.differential;

import java.util.List;
import java.util.SplittableRandom;

/** A seed's choices. */
final class Dice {
    private final SplittableRandom random;

    Dice(long seed) {
        random = new SplittableRandom(seed);
    }

    /** For a part whose choices depend on timing, so that they do not shift those of later parts. */
    Dice fork() {
        return new Dice(random.nextLong());
    }

    boolean chance(int percent) {
        return random.nextInt(100) < percent;
    }

    /** Both ends included. */
    int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Always of one length, so that an edit never changes a file's size. */
    String revision() {
        return "rev" + between(100_000, 999_999);
    }
}
