package org.dandori.table;

import java.util.List;

/**
 * What a task needs of each of its GPUs.
 *
 * @param share the part of the device, from {@link #LEAST_SHARE} to 1. It is accounted, and not enforced
 * @param memory bytes; 0 where unknown
 * @param models the device must match one of these names or patterns, and none of those that start with {@code !}
 */
public record GpuNeeds(double share, long memory, List<String> models) {
    public static final double LEAST_SHARE = 0.001;

    /** Whole devices of any kind. */
    public static final GpuNeeds ANY = new GpuNeeds(1, 0, List.of());

    /** A device is counted in so many steps. */
    public static final int STEPS = 1 << 20;

    public GpuNeeds {
        models = List.copyOf(models);
        if (!(share >= LEAST_SHARE && share <= 1) || memory < 0) {
            throw new IllegalArgumentException(
                    "a share of a GPU must be from " + LEAST_SHARE + " to 1, and its memory at least 0");
        }
    }

    /** The share as it is counted: rounded down to a step, so that sums are exact and ten tenths fit in one. */
    public double countedShare() {
        return Math.floor(share * STEPS) / STEPS;
    }

    public boolean isShare() {
        return share < 1;
    }
}
