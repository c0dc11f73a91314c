package org.dandori.cli.slurm.steps;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.dandori.cli.slurm.client.SlurmFailure;
import org.dandori.cli.slurm.options.Options;
import org.dandori.cli.slurm.options.SlurmValues;
import org.dandori.cli.slurm.submit.GpuWish;
import org.dandori.internal.protocol.slurm.StepRequest;
import org.dandori.internal.slurm.Allocation;
import org.dandori.internal.slurm.HostLists;
import org.dandori.internal.slurm.Layout;
import org.dandori.internal.slurm.SlurmVariables;

/** Works out what a step asks for, from the options of {@code srun} and what its job was given. */
final class StepWishes {
    private StepWishes() {}

    /** @param ownRank negative outside the allocation */
    static StepRequest.Wish of(Options options, Map<String, String> environment, Allocation allocation, int ownRank) {
        List<Integer> ranks = ranks(options, allocation);
        int nodes = options.has("nodes")
                ? SlurmValues.count("nodes", options.text("nodes").split("-", 2)[0])
                : options.has("nodelist") ? ranks.size() : 0;
        if (nodes > allocation.shares().size()) {
            throw new SlurmFailure("Only allocated " + allocation.shares().size() + " nodes asked for " + nodes);
        }
        Layout layout = allocation.layout();
        int perNode = options.has("ntasks-per-node") ? options.count("ntasks-per-node") : layout.tasksPerNode();
        int tasks = tasks(options, environment, nodes, ranks.size(), perNode);
        int spread = nodes > 0 ? Math.min(nodes, tasks) : ranks.size();
        if (allocation.batch() && ownRank != 0 && ranks.contains(0)) {
            if (Math.min(spread, tasks) >= ranks.size()) {
                throw new SlurmFailure("the first node of job " + allocation.number()
                        + " takes steps only from the job's own script; use salloc to run steps from outside");
            }
            ranks = ranks.subList(1, ranks.size());
        }
        GpuWish gpus = GpuWish.of(options);
        int gpusPerTask = gpus.perTask() > 0 || gpus.onNode(1, 0) > 0
                ? gpus.perTask()
                : GpuWish.of(Options.ofVariables(environment, Map.of("SLURM_GPUS_PER_TASK", "gpus-per-task")))
                        .perTask();
        boolean nested = environment.containsKey(SlurmVariables.STEP);
        return new StepRequest.Wish(
                tasks,
                nodes > 0 ? spread : 0,
                ranks,
                (long) perNode * spread >= tasks ? perNode : 0,
                cpusPerTask(options, environment, allocation, tasks),
                gpus.onNode(Math.min(spread, tasks), 0),
                gpusPerTask,
                // A step that a task starts would otherwise wait for that very task.
                nested || options.has("overlap") || options.has("pty") || environment.containsKey("SLURM_OVERLAP"),
                nested || options.has("overcommit") || environment.containsKey("SLURM_OVERCOMMIT"));
    }

    private static List<Integer> ranks(Options options, Allocation allocation) {
        List<String> listed = HostLists.expand(options.text("nodelist"));
        List<String> excluded = HostLists.expand(options.text("exclude"));
        if (!allocation.nodes().containsAll(listed)) {
            throw new SlurmFailure("Unable to create step for job " + allocation.number()
                    + ": Requested node configuration is not available");
        }
        int first = options.text("relative", "0").equals("0") ? 0 : options.count("relative");
        return IntStream.range(first, allocation.shares().size())
                .filter(rank ->
                        listed.isEmpty() || listed.contains(allocation.nodes().get(rank)))
                .filter(rank -> !excluded.contains(allocation.nodes().get(rank)))
                .boxed()
                .toList();
    }

    private static int tasks(Options options, Map<String, String> environment, int nodes, int available, int perNode) {
        if (options.has("ntasks")) {
            return options.count("ntasks");
        }
        int spread = nodes > 0 ? nodes : available;
        String ofJob = environment.getOrDefault("SLURM_NTASKS", "");
        if (options.has("ntasks-per-node") || (perNode > 0 && (nodes > 0 || ofJob.isEmpty()))) {
            return spread * perNode;
        }
        return ofJob.isEmpty() ? Math.max(1, spread) : SlurmValues.count("ntasks", ofJob);
    }

    /** The job's own figure, unless the step has more tasks than that leaves room for. */
    private static int cpusPerTask(Options options, Map<String, String> environment, Allocation allocation, int tasks) {
        if (options.has("cpus-per-task")) {
            return options.count("cpus-per-task");
        }
        if (environment.containsKey("SRUN_CPUS_PER_TASK")) {
            return SlurmValues.count("cpus-per-task", environment.getOrDefault("SRUN_CPUS_PER_TASK", ""));
        }
        int ofJob = Math.max(1, allocation.layout().cpusPerTask());
        return allocation.cpus().stream().mapToInt(cpus -> cpus / ofJob).sum() >= tasks ? ofJob : 1;
    }
}
