package org.dandori.cli.slurm.submit;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import org.dandori.cli.output.Words;
import org.dandori.cli.slurm.client.SlurmFailure;
import org.dandori.cli.slurm.options.JobOptionTables;
import org.dandori.cli.slurm.options.Options;
import org.dandori.cli.slurm.options.SlurmValues;
import org.dandori.internal.protocol.slurm.SlurmNode;
import org.dandori.internal.slurm.HostLists;
import org.dandori.internal.slurm.Layout;

/**
 * What an element takes: so many nodes, and the same amounts of each.
 *
 * @param memory bytes; 0 where none was asked for
 */
record Shape(int nodes, int cpus, long memory, int gpus, boolean exclusive, Layout layout) {
    /** On as few nodes as will hold it. With no nodes to go by, it is taken on trust. */
    static Shape of(Options options, GpuWish gpus, List<SlurmNode> nodes) {
        Wish wish = new Wish(options, gpus);
        for (int count = wish.fewestNodes; count <= Math.min(wish.mostNodes, nodes.size()); count++) {
            Shape shape = wish.on(count);
            if (nodes.stream().filter(shape::fits).count() >= count) {
                return shape;
            }
        }
        if (nodes.isEmpty()) {
            return wish.on(wish.fewestNodes);
        }
        return wish.onWholeNodes(nodes).orElseThrow(() -> wish.refusal(nodes));
    }

    boolean fits(SlurmNode node) {
        return node.cpus() >= cpus && node.memory() >= memory && node.gpus() >= gpus;
    }

    private static final class Wish {
        private final Options options;
        private final GpuWish gpus;
        private final int cpusPerTask;
        private final int tasksPerNode;
        private final String memoryOption;
        private final long memory;
        private final int tasks;
        private int fewestNodes;
        private int mostNodes;

        Wish(Options options, GpuWish gpus) {
            this.options = options;
            this.gpus = gpus;
            cpusPerTask = Math.max(1, options.count("cpus-per-task"));
            tasksPerNode = options.count("ntasks-per-node");
            memoryOption = options.lastOf("mem", "mem-per-cpu", "mem-per-gpu");
            memory = memoryOption.isEmpty() ? 0 : SlurmValues.memory(memoryOption, options.text(memoryOption));
            tasks = options.has("ntasks") || gpus.perTask() == 0
                    ? options.count("ntasks")
                    : gpus.total() / gpus.perTask();
            countNodes();
        }

        private void countNodes() {
            int listed = new HashSet<>(HostLists.expand(options.text("nodelist"))).size();
            fewestNodes = Math.max(1, listed);
            mostNodes = listed > 0 ? listed : Math.max(1, tasks > 0 ? tasks : gpus.total());
            if (options.has("nodes")) {
                String[] range = options.text("nodes").split("-", 2);
                if (!options.text("nodes").matches("0*[1-9]\\d{0,5}(-\\d{1,6})?")
                        || Integer.parseInt(range[range.length - 1]) < Integer.parseInt(range[0])) {
                    throw SlurmFailure.badOption("\"" + options.text("nodes") + "\" is not a valid node count");
                }
                fewestNodes = Integer.parseInt(range[0]);
                mostNodes = Integer.parseInt(range[range.length - 1]);
                if (listed > 0 && fewestNodes > listed) {
                    throw JobOptionTables.unsupported("a --nodelist with fewer nodes than --nodes");
                }
            }
            if (tasks > 0) {
                int needed = tasksPerNode > 0 ? (tasks + tasksPerNode - 1) / tasksPerNode : 1;
                fewestNodes = Math.max(needed, Math.min(fewestNodes, tasks));
                mostNodes = Math.min(mostNodes, tasks);
            }
        }

        Shape on(int nodes) {
            int onNode = tasks > 0 ? (tasks + nodes - 1) / nodes : Math.max(1, tasksPerNode);
            int devices = gpus.onNode(nodes, onNode);
            int perGpu = options.count("ntasks-per-gpu");
            if (perGpu > 0) {
                devices = devices > 0 ? devices : (onNode + perGpu - 1) / perGpu;
                onNode = tasks > 0 ? onNode : devices * perGpu;
            }
            long forTasks = (long) (options.has("overcommit") ? 1 : onNode) * cpusPerTask;
            long forOthers = Math.max(options.count("mincpus"), (long) options.count("cpus-per-gpu") * devices);
            int cpus = (int) Math.min(Integer.MAX_VALUE, Math.max(forTasks, forOthers));
            double bytes = (double) memory
                    * (memoryOption.equals("mem-per-cpu") ? cpus : memoryOption.equals("mem-per-gpu") ? devices : 1);
            boolean stated = tasks > 0 || tasksPerNode > 0 || perGpu > 0;
            // --mem=0 asks for all of a node's memory.
            boolean whole = options.has("exclusive") || (memoryOption.equals("mem") && memory == 0);
            // Where it has more CPUs than it counted on, their memory is its own too.
            boolean unbounded = whole && memoryOption.equals("mem-per-cpu");
            return new Shape(
                    nodes,
                    cpus,
                    unbounded ? 0 : (long) bytes,
                    devices,
                    whole,
                    new Layout(tasks > 0 ? tasks : stated ? onNode * nodes : 0, cpusPerTask, tasksPerNode));
        }

        /** Unequal nodes may hold the tasks only if each takes as many as it can. */
        Optional<Shape> onWholeNodes(List<SlurmNode> nodes) {
            if (tasks == 0 || gpus.onNode(1, 1) > 0 || options.has("ntasks-per-gpu")) {
                return Optional.empty();
            }
            long each = memoryOption.equals("mem") ? memory : 0;
            long perCpu = memoryOption.equals("mem-per-cpu") ? memory : 0;
            List<Integer> sizes = nodes.stream()
                    .filter(node -> node.memory() >= Math.max(each, perCpu * node.cpus()) && node.cpus() >= cpusPerTask)
                    .map(SlurmNode::cpus)
                    .sorted(Comparator.reverseOrder())
                    .toList();
            Layout layout = new Layout(tasks, cpusPerTask, tasksPerNode);
            for (int count = fewestNodes; count <= Math.min(mostNodes, sizes.size()); count++) {
                List<Integer> room = new Layout(0, cpusPerTask, tasksPerNode).tasksOn(sizes.subList(0, count));
                if (room.stream().mapToInt(Integer::intValue).sum() >= tasks) {
                    return Optional.of(new Shape(count, sizes.get(count - 1), each, 0, true, layout));
                }
            }
            return Optional.empty();
        }

        SlurmFailure refusal(List<SlurmNode> nodes) {
            if (fewestNodes > nodes.size()) {
                return new SlurmFailure("Node count specification invalid: it needs " + fewestNodes
                        + " nodes, and there are " + nodes.size() + " for it");
            }
            Shape least = on(Math.max(fewestNodes, Math.min(mostNodes, nodes.size())));
            return new SlurmFailure("Requested node configuration is not available: it needs "
                    + Words.count(least.nodes, "node") + " with " + amounts(least.cpus, least.memory, least.gpus)
                    + ", and the most that any has is "
                    + amounts(
                            nodes.stream().mapToInt(SlurmNode::cpus).max().orElse(0),
                            nodes.stream().mapToLong(SlurmNode::memory).max().orElse(0),
                            nodes.stream().mapToInt(SlurmNode::gpus).max().orElse(0)));
        }

        private static String amounts(int cpus, long memory, int gpus) {
            return Words.count(cpus, "CPU") + ", " + memory / SlurmValues.MEGABYTE + " MB and "
                    + Words.count(gpus, "GPU");
        }
    }
}
