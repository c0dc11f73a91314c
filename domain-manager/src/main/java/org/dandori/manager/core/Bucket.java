package org.dandori.manager.core;

import java.util.Comparator;
import java.util.Set;
import java.util.TreeSet;
import org.dandori.internal.json.Ability;
import org.dandori.policy.Claim;
import org.dandori.policy.Target;
import org.dandori.table.Requirements;
import org.dandori.table.Task;

/** A job's grantable claims that fit in the same places, so that trying the first tries them all. */
final class Bucket {
    static final Comparator<TaskEntry> BY_POSITION = (one, other) -> {
        int order = Double.compare(one.position, other.position);
        return order != 0 ? order : Integer.compare(one.index, other.index);
    };

    final JobEntry job;
    final Shape shape;
    final TreeSet<TaskEntry> tasks = new TreeSet<>(BY_POSITION);

    /** It found no room, and is not tried again until some comes free. */
    boolean asleep;

    /** How often smaller tasks have taken room that its first task needed more of. */
    int passed;

    /**
     * @param memoryClass amounts within an eighth of each other share one, so that a job in which every task asks
     *     for its own amount still has few buckets
     * @param avoid nodes that are unfit for these tasks, or that they are moving away from
     */
    record Shape(
            Claim.Purpose purpose,
            Target target,
            int cpus,
            int gpus,
            int ranks,
            boolean exclusive,
            long memoryClass,
            Requirements requires,
            Set<Ability> abilities,
            Set<String> avoid) {
        static Shape of(Claim.Purpose purpose, Target target, Task task, Set<Ability> abilities, Set<String> avoid) {
            long step = Math.max(1, Long.highestOneBit(task.memory()) >> 3);
            long memoryClass = (task.memory() + step - 1) / step * step;
            return new Shape(
                    purpose,
                    target,
                    task.cpus(),
                    task.gpus(),
                    task.ranks(),
                    task.exclusive(),
                    memoryClass,
                    task.requires(),
                    abilities,
                    avoid);
        }

        /** Whether one task like this could be passed by smaller ones for ever. */
        boolean large() {
            return cpus > 1 || gpus > 0 || ranks > 1 || exclusive || memoryClass > 0;
        }

        boolean targets(NodeEntry node) {
            if (target instanceof Target.Nodes nodes) {
                return nodes.names().contains(node.name);
            }
            return target instanceof Target.Group group
                    ? group.name().equals(node.group())
                    : target instanceof Target.Any;
        }
    }

    Bucket(JobEntry job, Shape shape) {
        this.job = job;
        this.shape = shape;
    }

    TaskEntry head() {
        return tasks.first();
    }
}
