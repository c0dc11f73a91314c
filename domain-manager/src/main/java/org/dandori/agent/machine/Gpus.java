package org.dandori.agent.machine;

import java.io.File;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.dandori.agent.process.SystemPrograms;

/** Finds the GPUs that this agent may hand out. */
final class Gpus {
    private Gpus() {}

    /**
     * Each as CUDA_VISIBLE_DEVICES names it. Where the agent itself was given that variable, as under Slurm, it has
     * those and no others. Otherwise they go by UUID, since CUDA and nvidia-smi number them differently.
     */
    static List<String> find(Map<String, String> environment) {
        String given = environment.get("CUDA_VISIBLE_DEVICES");
        if (given != null) {
            return devices(given, ",");
        }
        if (new File("/proc").isDirectory()
                && !new File("/proc/driver/nvidia").exists()
                && !new File("/dev/dxg").exists()) {
            return List.of();
        }
        return devices(
                SystemPrograms.output("nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader")
                        .orElse(""),
                "\n");
    }

    /** Like CUDA, stops at the first entry that names no device, such as -1 or Slurm's NoDevFiles. */
    static List<String> devices(String text, String separator) {
        return Stream.of(text.split(separator, -1))
                .map(String::strip)
                .takeWhile(name -> name.matches("[0-9]+|(GPU|MIG)-[\\w/-]+"))
                .distinct()
                .toList();
    }
}
