package org.dandori.manager.core.lifecycle;

import java.util.List;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.text.Sizes;
import org.dandori.manager.core.state.Fit;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.Wording;
import org.dandori.manager.core.state.World;
import org.dandori.table.Task;

/** What follows when a task fails for taking more than its {@code memory}. */
final class MemoryGrowth {
    private MemoryGrowth() {}

    /** The memory for its next attempt: twice as much, as far as it may and can have that. 0 if it gets no more. */
    static long next(World world, TaskEntry task, Ending ending) {
        Task spec = task.spec();
        if (!ending.outOfMemory() || ending.kind() != Ending.Kind.FAILED || spec.memory() >= spec.memoryMax()) {
            return 0;
        }
        List<NodeEntry> nodes = world.nodes.values().stream()
                .filter(node -> node.mayReturn(world.now)
                        && node.suitsOnceUpgraded(task)
                        && !task.job.unfit.nodes(task).contains(node.name))
                .toList();
        long largest =
                nodes.stream().mapToLong(node -> node.capacity().memory()).max().orElse(0);
        long doubled = spec.memory() + Math.min(spec.memory(), spec.memoryMax() - spec.memory());
        long next = Math.min(doubled, Math.min(largest, task.job.user.quota().memory() / spec.ranks()));
        Task grown = spec.toBuilder().memory(next).build();
        return next > spec.memory() && Fit.ranks(grown, task.mostRanksOnANode(), nodes.stream()) ? next : 0;
    }

    /** The ending, with what happens next or what its user can do. */
    static Ending explained(TaskEntry task, Ending ending, long next) {
        Task spec = task.spec();
        String advice;
        if (!ending.outOfMemory() || ending.kind() != Ending.Kind.FAILED || spec.memory() == 0) {
            return ending;
        } else if (next > 0) {
            advice = "it is given " + Sizes.format(next) + " next";
        } else if (spec.memory() < spec.memoryMax()) {
            advice = "its nodes, or its user's quota, have no more";
        } else {
            advice = (spec.memoryMax() > 0 ? "its memoryMax allows no more, but " : "") + "'dandori retry "
                    + task.job.id + " --memory SIZE' gives it more";
        }
        return ending.as(ending.kind(), Wording.of(ending) + "; " + advice);
    }
}
