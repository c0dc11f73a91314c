package org.dandori.agent.gpu;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.internal.command.ReplacedVariables;
import org.jspecify.annotations.Nullable;

/**
 * Finds the GPUs that this agent may hand out. Where the agent itself was given a variable that names devices, as under
 * Slurm, it has those and no others.
 */
final class GpuFinder {
    private final NvidiaCards nvidia;
    private final AmdCards amd;
    private final @Nullable String givenNvidia;
    private final @Nullable String givenAmd;

    GpuFinder(Map<String, String> environment, VendorTool nvidiaTool, VendorTool amdTool) {
        nvidia = new NvidiaCards(nvidiaTool);
        amd = new AmdCards(amdTool);
        givenNvidia = environment.get(ReplacedVariables.GPUS);
        givenAmd = environment.getOrDefault(GpuVariables.AMD_DEVICES, environment.get(GpuVariables.HIP_DEVICES));
    }

    GpuListing find() throws InterruptedException {
        GpuListing ofNvidia = allowsNone(givenNvidia) ? GpuListing.EMPTY : nvidia.list();
        // AMD's programs obey CUDA's variable too, so it is meant for them where NVIDIA has no cards.
        String forAmd = givenAmd != null || givenNvidia == null
                ? givenAmd
                : ofNvidia.devices().isEmpty() ? givenNvidia : "";
        GpuListing ofAmd = allowsNone(forAmd) ? GpuListing.EMPTY : amd.list();
        List<FoundGpu> devices = new ArrayList<>();
        if (!ofNvidia.devices().isEmpty() || (ofAmd.devices().isEmpty() && givenAmd == null)) {
            devices.addAll(allowed(Vendor.NVIDIA, ofNvidia, givenNvidia));
        }
        if (!ofAmd.devices().isEmpty() || givenAmd != null) {
            devices.addAll(allowed(Vendor.AMD, ofAmd, forAmd));
        }
        return new GpuListing(
                devices,
                Stream.of(ofNvidia.problem(), ofAmd.problem())
                        .filter(problem -> !problem.isEmpty())
                        .collect(Collectors.joining("; ")));
    }

    private static boolean allowsNone(@Nullable String given) {
        return given != null && names(given).isEmpty();
    }

    private static List<FoundGpu> allowed(Vendor vendor, GpuListing listing, @Nullable String given) {
        if (given == null) {
            return listing.devices();
        }
        return names(given).stream()
                .map(name -> listing.devices().stream()
                        .filter(gpu ->
                                gpu.name().equals(name) || gpu.device().id().startsWith(name))
                        .findFirst()
                        // The processes on a slice's card are those of whoever was given the other slices.
                        .map(gpu -> gpu.device().slice() ? gpu.withoutClients() : gpu)
                        .orElseGet(() -> FoundGpu.named(vendor, name)))
                .distinct()
                .toList();
    }

    /** Like CUDA, stops at the first entry that names no device, such as -1 or Slurm's NoDevFiles. */
    private static List<String> names(String text) {
        return Stream.of(text.split(",", -1))
                .map(String::strip)
                .takeWhile(name -> name.matches("[0-9]+|(GPU|MIG)-[\\w/-]+"))
                .distinct()
                .toList();
    }
}
