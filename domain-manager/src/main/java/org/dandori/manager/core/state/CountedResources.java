package org.dandori.manager.core.state;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.SortedFields;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** What admins have counted for the whole domain, such as licences, and which attempts have taken some. */
public final class CountedResources {
    private final Row.Column<Map<String, Integer>> counts;
    private final Map<String, Set<LiveAttempt>> takers = new HashMap<>();
    private final Map<String, Long> taken = new HashMap<>();

    /** By resource: a task that needs several, for which those that come free are kept. */
    public final Map<String, TaskEntry> keptFor = new HashMap<>();

    CountedResources(Row.Column<Map<String, Integer>> counts) {
        this.counts = counts;
    }

    /** By name. */
    public Map<String, Integer> counts() {
        return counts.get();
    }

    public void setCounts(Map<String, Integer> next) {
        counts.set(SortedFields.copyOf(next));
    }

    public long taken(String name) {
        return taken.getOrDefault(name, 0L);
    }

    public long free(String name) {
        return counts().getOrDefault(name, 0) - taken(name);
    }

    /** What will be free once the running tasks have ended. Frozen and waiting ones may keep theirs for ever. */
    public long attainable(String name) {
        return counts().getOrDefault(name, 0)
                - takers(name).stream()
                        .filter(attempt -> attempt.frozen() || attempt.awaiting.get())
                        .mapToLong(attempt -> wanted(attempt.task, name))
                        .sum();
    }

    /** An attempt has its share from its start to its end, however many ranks it has, and also while it is frozen. */
    public void take(LiveAttempt attempt) {
        attempt.task.spec().uses().forEach((name, count) -> {
            takers.computeIfAbsent(name, unused -> new LinkedHashSet<>()).add(attempt);
            taken.merge(name, (long) count, Long::sum);
        });
    }

    public void giveBack(LiveAttempt attempt) {
        attempt.task.spec().uses().forEach((name, count) -> {
            if (takers(name).remove(attempt)) {
                taken.merge(name, (long) -count, Long::sum);
            }
        });
    }

    private Set<LiveAttempt> takers(String name) {
        return takers.computeIfAbsent(name, unused -> new LinkedHashSet<>());
    }

    public static int wanted(TaskEntry task, String name) {
        return task.spec().uses().getOrDefault(name, 0);
    }

    /** The first resource of which too little is left for another attempt at the task; null if it could start. */
    public @Nullable String lackedBy(TaskEntry task) {
        for (Map.Entry<String, Integer> use : task.spec().uses().entrySet()) {
            if (free(use.getKey()) - keptFrom(task, use.getKey()) < use.getValue()) {
                return use.getKey();
            }
        }
        return null;
    }

    private int keptFrom(TaskEntry task, String name) {
        TaskEntry first = keptFor.get(name);
        return first == null || first.equals(task) || first.job.user.priority() < task.job.user.priority()
                ? 0
                : wanted(first, name);
    }

    /** Why the task could not start even if nothing else ran; empty if it could. It reads on from "the task". */
    public String misfit(Task task) {
        for (Map.Entry<String, Integer> use : task.uses().entrySet()) {
            String name = use.getKey();
            Integer count = counts().get(name);
            if (count == null) {
                String near = Nearest.hint(name, counts().keySet());
                return "uses " + Printable.quote(name) + ", which the domain does not count"
                        + (near.isEmpty()
                                ? "; an admin can set it with 'dandori domain set --resource " + Printable.line(name)
                                        + "=N'"
                                : near);
            }
            if (count < use.getValue()) {
                return "uses " + use.getValue() + " of " + Printable.quote(name) + ", but the domain has " + count;
            }
        }
        return "";
    }

    /** For {@code why}. Of other users' tasks it tells only whose they are. */
    public Optional<String> explain(TaskEntry task) {
        String name = lackedBy(task);
        if (name == null) {
            return Optional.empty();
        }
        if (!misfit(task.spec()).isEmpty()) {
            return Optional.of("it " + misfit(task.spec()));
        }
        List<String> users = takers(name).stream()
                .map(attempt -> attempt.job.user.equals(task.job.user)
                        ? attempt.job.id + "/" + attempt.task.id() + (attempt.frozen() ? " (frozen)" : "")
                        : attempt.job.user.name())
                .distinct()
                .toList();
        return Optional.of("it needs " + wanted(task, name) + " of " + Printable.quote(name) + ", and "
                + Math.max(0, free(name)) + " of the domain's " + counts().get(name) + " are free"
                + (users.isEmpty() ? "" : "; in use by " + Wording.some(users))
                + (keptFrom(task, name) > 0
                        ? "; " + keptFrom(task, name) + " are being kept for a task that has waited longer"
                        : ""));
    }
}
