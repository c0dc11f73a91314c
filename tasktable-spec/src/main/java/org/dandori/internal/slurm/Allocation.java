package org.dandori.internal.slurm;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The nodes of an element that is running.
 *
 * @param run that of its first rank, which tells this attempt from any other
 * @param index empty outside an array
 * @param number the element's own
 * @param shares by rank
 * @param batch its first rank runs a script
 */
public record Allocation(
        long run, long job, String index, long number, String name, List<Share> shares, Layout layout, boolean batch) {
    /** What it has of one node. */
    public record Share(String node, int cpus, int gpus) {}

    public List<String> nodes() {
        return shares.stream().map(Share::node).toList();
    }

    public List<Integer> cpus() {
        return shares.stream().map(Share::cpus).toList();
    }

    /** The variables that describe it, and are the same on all its nodes. */
    public Map<String, String> variables() {
        Map<String, String> variables = new HashMap<>();
        String nodeList = HostLists.compress(nodes());
        String nodeCount = Integer.toString(shares.size());
        variables.put("SLURM_JOB_ID", Long.toString(number));
        variables.put("SLURM_JOBID", Long.toString(number));
        variables.put("SLURM_JOB_NODELIST", nodeList);
        variables.put("SLURM_NODELIST", nodeList);
        variables.put("SLURM_JOB_NUM_NODES", nodeCount);
        variables.put("SLURM_NNODES", nodeCount);
        variables.put("SLURM_JOB_CPUS_PER_NODE", HostLists.counts(cpus()));
        variables.put("SLURM_TASKS_PER_NODE", HostLists.counts(layout.tasksOn(cpus())));
        if (!index.isEmpty()) {
            variables.put("SLURM_ARRAY_JOB_ID", Long.toString(job));
            variables.put("SLURM_ARRAY_TASK_ID", index);
        }
        return variables;
    }
}
