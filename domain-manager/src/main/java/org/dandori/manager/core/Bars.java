package org.dandori.manager.core;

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
final class Bars {
    private final Map<String, String> forJob = new TreeMap<>();
    private final Map<Needs, Map<String, String>> forAlike = new HashMap<>();
    private final Map<TaskEntry, Map<String, String>> forTask = new HashMap<>();

    /** In the order found, for schedulers. */
    final List<ToScheduler.Bar> all = new ArrayList<>();

    /** Tells whether the bar is new. */
    boolean add(TaskEntry task, String node, Ending.Kind scope, String reason) {
        Map<String, String> bars = scope == Ending.Kind.UNFIT_JOB
                ? forJob
                : scope == Ending.Kind.UNFIT_ALIKE
                        ? forAlike.computeIfAbsent(Needs.of(task.spec), needs -> new TreeMap<>())
                        : forTask.computeIfAbsent(task, key -> new TreeMap<>());
        boolean fresh = bars.putIfAbsent(node, reason) == null;
        if (fresh) {
            all.add(new ToScheduler.Bar(node, task.spec.id(), scope, reason));
        }
        return fresh;
    }

    /** By node. */
    Map<String, String> reasons(TaskEntry task) {
        if (all.isEmpty()) {
            return Map.of();
        }
        Map<String, String> reasons = new TreeMap<>(forJob);
        if (!forAlike.isEmpty()) {
            reasons.putAll(forAlike.getOrDefault(Needs.of(task.spec), Map.of()));
        }
        reasons.putAll(forTask.getOrDefault(task, Map.of()));
        return reasons;
    }

    Set<String> nodes(TaskEntry task) {
        return all.isEmpty() ? Set.of() : reasons(task).keySet();
    }

    void clear() {
        forJob.clear();
        forAlike.clear();
        forTask.clear();
        all.clear();
    }
}
