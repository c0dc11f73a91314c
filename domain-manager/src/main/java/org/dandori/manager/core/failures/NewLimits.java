package org.dandori.manager.core.failures;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskLimits;
import org.dandori.manager.core.state.Fit;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.Refusals;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.World;
import org.dandori.table.Task;

/** Gives the tasks of a retry other limits. */
public final class NewLimits {
    private NewLimits() {}

    /**
     * Changes all or, if one could then never run, none.
     *
     * @param retried the tasks that failed or were cancelled
     * @param withAlike also those that were skipped with the same kind and limits, which would fail as these did
     */
    public static void set(World world, JobEntry job, List<TaskEntry> retried, boolean withAlike, TaskLimits limits) {
        if ((limits.memory() != null && limits.memory() < 0)
                || (limits.timeout() != null && !(limits.timeout() >= 0 && Double.isFinite(limits.timeout())))) {
            throw Refusals.badInput("memory and a timeout cannot be negative");
        }
        List<TaskEntry> chosen = new ArrayList<>(retried);
        if (withAlike) {
            Set<List<Object>> sorts = retried.stream().map(NewLimits::sortOf).collect(Collectors.toSet());
            job.graph.tasks.stream()
                    .filter(task ->
                            task.state() == State.SKIPPED && (retried.isEmpty() || sorts.contains(sortOf(task))))
                    .forEach(chosen::add);
        }
        Fit.check(
                world,
                job.user,
                job.spec,
                chosen.stream().map(task -> limits.applyTo(task.spec())).toList());
        chosen.forEach(task -> task.setLimits(limits));
    }

    /** A skipped task still has its first memory, where one that failed may have grown from that. */
    private static List<Object> sortOf(TaskEntry task) {
        Task spec = task.spec();
        return List.of(spec.kind(), spec.memoryMax() > 0 ? spec.memoryMax() : spec.memory(), spec.timeout());
    }
}
