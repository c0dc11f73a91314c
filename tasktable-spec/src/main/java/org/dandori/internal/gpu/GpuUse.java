package org.dandori.internal.gpu;

import org.jspecify.annotations.Nullable;

/**
 * How one GPU is used, by tasks or by anything else.
 *
 * @param percent of the time that it computes; null where it does not say
 * @param usedMemory bytes
 * @param otherMemory the bytes of that which other programs, such as a desktop, had when no task was on it
 * @param withheld why it is not given out, with numbers; empty if it is
 */
public record GpuUse(@Nullable Integer percent, long usedMemory, long otherMemory, String withheld) {
    public static final GpuUse UNKNOWN = new GpuUse(null, 0, 0, "");
}
