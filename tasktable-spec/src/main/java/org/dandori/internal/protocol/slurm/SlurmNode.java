package org.dandori.internal.protocol.slurm;

import java.util.List;

/**
 * A node, as far as Slurm's commands need to know it.
 *
 * @param features its labels, its group and its architecture
 * @param open it takes tasks; if not, {@code note} says why
 * @param acceptsUser it runs the tasks of the user who asked
 */
public record SlurmNode(
        String name,
        String host,
        String address,
        String arch,
        String group,
        List<String> features,
        boolean up,
        boolean open,
        String note,
        boolean acceptsUser,
        int cpus,
        int usedCpus,
        double load,
        long memory,
        long usedMemory,
        int gpus,
        int usedGpus,
        List<String> gpuModels) {}
