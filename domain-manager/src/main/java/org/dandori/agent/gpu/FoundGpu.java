package org.dandori.agent.gpu;

import java.util.List;
import org.dandori.internal.gpu.GpuDevice;
import org.jspecify.annotations.Nullable;

/**
 * One device, as its vendor's tool showed it at one moment.
 *
 * @param name what selects it in {@code CUDA_VISIBLE_DEVICES} or {@code ROCR_VISIBLE_DEVICES}
 * @param percent of the time that it computes; null where it does not say
 * @param clients the processes that compute on it
 */
public record FoundGpu(
        Vendor vendor,
        GpuDevice device,
        String name,
        @Nullable Integer percent,
        long usedMemory,
        List<Client> clients) {
    /** @param memory bytes; 0 where unknown */
    public record Client(long pid, long memory) {}

    /** A device that the agent was told of, and that no tool describes. */
    static FoundGpu named(Vendor vendor, String name) {
        return new FoundGpu(vendor, new GpuDevice(name, vendor.word(), "", 0, false, 0), name, null, 0, List.of());
    }

    FoundGpu withoutClients() {
        return new FoundGpu(vendor, device, name, percent, usedMemory, List.of());
    }
}
