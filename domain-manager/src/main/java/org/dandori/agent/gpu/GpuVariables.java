package org.dandori.agent.gpu;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.dandori.internal.command.ReplacedVariables;
import org.dandori.internal.text.Numbers;
import org.dandori.table.Task;

/** The variables that show a task its own GPUs, and hide the others. */
final class GpuVariables {
    static final String AMD_DEVICES = "ROCR_VISIBLE_DEVICES";

    /** Counts within what {@link #AMD_DEVICES} has left. AMD's programs read CUDA's variable where this is not set. */
    static final String HIP_DEVICES = "HIP_VISIBLE_DEVICES";

    private GpuVariables() {}

    /** @param all the node's devices */
    static void set(Map<String, String> variables, Task task, List<FoundGpu> given, List<FoundGpu> all) {
        variables.put(ReplacedVariables.GPUS, names(given, Vendor.NVIDIA));
        if (has(given, Vendor.NVIDIA)) {
            // Some programs cannot read a UUID. A number means what it does to nvidia-smi only in this order.
            variables.put("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
        }
        if (has(all, Vendor.AMD)) {
            variables.put(AMD_DEVICES, names(given, Vendor.AMD));
            variables.remove(HIP_DEVICES);
            variables.remove("GPU_DEVICE_ORDINAL");
        }
        if (has(given, Vendor.AMD)) {
            String each =
                    IntStream.range(0, given.size()).mapToObj(Integer::toString).collect(Collectors.joining(","));
            variables.put(HIP_DEVICES, each);
            if (!has(all, Vendor.NVIDIA)) {
                variables.put(ReplacedVariables.GPUS, each);
            }
        }
        variables.remove("DANDORI_GPUS");
        variables.remove("DANDORI_GPU_SHARE");
        variables.remove("DANDORI_GPU_MEMORY");
        if (task.gpuNeeds().memory() > 0) {
            variables.put("DANDORI_GPU_MEMORY", Long.toString(task.gpuNeeds().memory()));
        }
        if (!given.isEmpty()) {
            variables.put("DANDORI_GPU_SHARE", Numbers.format(task.gpuNeeds().share()));
            variables.put(
                    "DANDORI_GPUS", given.stream().map(gpu -> gpu.device().id()).collect(Collectors.joining(",")));
        }
    }

    private static boolean has(List<FoundGpu> devices, Vendor vendor) {
        return devices.stream().anyMatch(gpu -> gpu.vendor() == vendor);
    }

    private static String names(List<FoundGpu> devices, Vendor vendor) {
        return devices.stream()
                .filter(gpu -> gpu.vendor() == vendor)
                .map(FoundGpu::name)
                .collect(Collectors.joining(","));
    }
}
