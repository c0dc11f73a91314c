package org.dandori.internal.gpu;

import org.dandori.policy.Gpu;

/**
 * One GPU that a node has: a card, or a slice of one.
 *
 * @param id its UUID where it has one, and otherwise a name that is its own on the node
 * @param vendor {@code nvidia} or {@code amd}
 * @param model empty where unknown
 * @param memory bytes; 0 where unknown
 * @param slice whether it is a MIG slice, of which a process can use only one
 * @param speed for tasks of which nothing has been learned; 0 for that of the node's CPUs
 */
public record GpuDevice(String id, String vendor, String model, long memory, boolean slice, double speed) {
    /** A device that an agent of the first release has only counted. */
    public static final GpuDevice UNDESCRIBED = new GpuDevice("", "", "", 0, false, 0);

    public GpuDevice {
        if (memory < 0 || !(speed >= 0) || Double.isInfinite(speed)) {
            throw new IllegalArgumentException("a GPU's memory and speed must be numbers from 0");
        }
    }

    public static GpuDevice of(Gpu gpu) {
        return new GpuDevice("", gpu.vendor(), gpu.model(), gpu.memory(), gpu.slice(), gpu.speed());
    }

    /** As policies see it while it is used so, and no task is on it. */
    public Gpu offer(GpuUse use) {
        long left = Math.max(0, memory - use.otherMemory());
        return new Gpu(vendor, model, left, slice, speed, use.withheld().isEmpty(), 1, left);
    }
}
