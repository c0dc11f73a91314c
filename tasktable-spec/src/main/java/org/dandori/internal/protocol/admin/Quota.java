package org.dandori.internal.protocol.admin;

import org.jspecify.annotations.Nullable;

/** The most that a user or a team may have at once. A null is no limit. */
public record Quota(
        @Nullable Integer maxCpus,
        @Nullable Long maxMemory,
        @Nullable Integer maxGpus,
        @Nullable Long maxDisk) {
    public static final Quota NONE = new Quota(null, null, null, null);

    /** @param change a null there leaves a limit as it is, and a negative number lifts it */
    public Quota changedBy(Quota change) {
        return new Quota(
                limit(change.maxCpus, maxCpus),
                limit(change.maxMemory, maxMemory),
                limit(change.maxGpus, maxGpus),
                limit(change.maxDisk, maxDisk));
    }

    private static <T extends Number> @Nullable T limit(@Nullable T asked, @Nullable T old) {
        if (asked == null) {
            return old;
        }
        return asked.longValue() < 0 ? null : asked;
    }
}
