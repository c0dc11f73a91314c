package org.dandori.manager.core.placement;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.dandori.internal.image.ContainerRuntimes;
import org.dandori.internal.json.Ability;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.policy.Claim;
import org.dandori.policy.Target;
import org.dandori.table.GpuNeeds;
import org.dandori.table.Requirements;
import org.dandori.table.Task;

/** A job's grantable claims that fit in the same places, so that trying the first tries them all. */
public final class ClaimSet {

    public final ClaimQueue queue;
    public final Shape shape;
    public final TreeSet<QueueEntry> entries = new TreeSet<>(QueueEntry.ORDER);

    /** It found no room, and is not tried again until some comes free. */
    boolean asleep;

    /** How often smaller tasks have taken room that its first task needed more of. */
    int passed;

    /**
     * @param memoryClass amounts within an eighth of each other share one, so that a job in which every task asks
     *     for its own amount still has few sets
     * @param avoid nodes that are unfit for these tasks, or that they are moving away from
     */
    public record Shape(
            Claim.Purpose purpose,
            Target target,
            int cpus,
            int gpus,
            GpuNeeds gpuNeeds,
            String gpuModel,
            int ranks,
            boolean exclusive,
            long memoryClass,
            Requirements requires,
            List<String> runtimes,
            Map<String, Integer> uses,
            Set<Ability> abilities,
            Set<String> avoid) {
        public static Shape of(
                Claim.Purpose purpose, Target target, TaskEntry entry, Set<Ability> abilities, Set<String> avoid) {
            Task task = entry.like();
            long memory = Math.max(task.memory(), entry.expectedMemory());
            long step = Math.max(1, Long.highestOneBit(memory) >> 3);
            long memoryClass = (memory + step - 1) / step * step;
            return new Shape(
                    purpose,
                    target,
                    task.cpus(),
                    task.gpus(),
                    task.gpuNeeds(),
                    entry.gpuModel,
                    task.ranks(),
                    task.exclusive(),
                    memoryClass,
                    task.requires(),
                    ContainerRuntimes.suiting(task.image()),
                    task.uses(),
                    abilities,
                    avoid);
        }
        /** Whether one task like this could be passed by smaller ones for ever. */
        boolean large() {
            return cpus > 1 || gpus > 0 || ranks > 1 || exclusive || memoryClass > 0;
        }
        /** Whether the node could run the task once it had room. */
        public boolean allows(TaskEntry task, NodeEntry node) {
            return node.open() && !avoid.contains(node.name) && node.suits(task);
        }

        public boolean targets(NodeEntry node) {
            if (target instanceof Target.Nodes nodes) {
                return nodes.names().contains(node.name);
            }
            return target instanceof Target.Group group
                    ? group.name().equals(node.group())
                    : target instanceof Target.Any;
        }
    }

    ClaimSet(ClaimQueue queue, Shape shape) {
        this.queue = queue;
        this.shape = shape;
    }

    public TaskEntry head() {
        return entries.first().task;
    }
}
