package org.dandori.manager.core.state;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.dandori.internal.protocol.claims.ToScheduler;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.Needs;

/** The nodes that have turned out unfit for some of a job's tasks. Not stored: they are found again at little cost. */
public final class UnfitNodes {
    private final Map<String, String> forJob = new TreeMap<>();
    private final Map<Needs, Map<String, String>> forAlike = new HashMap<>();
    private final Map<TaskEntry, Map<String, String>> forTask = new HashMap<>();

    /** In the order found, for schedulers. */
    public final List<ToScheduler.Bar> all = new ArrayList<>();

    /** Tells whether that is news. */
    public boolean add(TaskEntry task, String node, Ending.Kind scope, String reason) {
        Map<String, String> nodes = scope == Ending.Kind.UNFIT_JOB
                ? forJob
                : scope == Ending.Kind.UNFIT_ALIKE
                        ? forAlike.computeIfAbsent(Needs.of(task.specOnce()), needs -> new TreeMap<>())
                        : forTask.computeIfAbsent(task, key -> new TreeMap<>());
        boolean fresh = nodes.putIfAbsent(node, reason) == null;
        if (fresh) {
            all.add(new ToScheduler.Bar(node, task.id(), scope, reason));
        }
        return fresh;
    }

    /** By node. */
    public Map<String, String> reasons(TaskEntry task) {
        if (all.isEmpty()) {
            return Map.of();
        }
        Map<String, String> reasons = new TreeMap<>(forJob);
        if (!forAlike.isEmpty()) {
            reasons.putAll(forAlike.getOrDefault(Needs.of(task.specOnce()), Map.of()));
        }
        reasons.putAll(forTask.getOrDefault(task, Map.of()));
        return reasons;
    }

    public Set<String> nodes(TaskEntry task) {
        return all.isEmpty() ? Set.of() : reasons(task).keySet();
    }

    public void clear() {
        forJob.clear();
        forAlike.clear();
        forTask.clear();
        all.clear();
    }
}
