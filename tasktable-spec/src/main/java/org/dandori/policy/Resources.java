package org.dandori.policy;

import org.dandori.table.Task;

/** CPUs, bytes of memory and GPUs. */
public record Resources(int cpus, long memory, int gpus) {
    /** Whether one process of the task fits in these. */
    public boolean holds(Task task) {
        return task.cpus() <= cpus && task.memory() <= memory && task.gpus() <= gpus;
    }
}
