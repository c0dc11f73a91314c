package org.dandori.internal.gpu;

import java.util.List;

/**
 * An agent's latest look at its GPUs. While the agent lives, a device keeps its place, by which runs name it.
 *
 * @param uses one for each device
 * @param problem what the vendor's tool said when it failed; empty if it did not
 */
public record GpuReport(List<GpuDevice> devices, List<GpuUse> uses, String problem, List<Idle> idle) {
    public static final GpuReport NONE = new GpuReport(List.of(), List.of(), "", List.of());

    /** A device that has done no work for so many of its run's seconds. */
    public record Idle(long run, int device, double seconds) {}

    public GpuUse use(int device) {
        return device < uses.size() ? uses.get(device) : GpuUse.UNKNOWN;
    }
}
