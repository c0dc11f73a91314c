package org.dandori.dashboard;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.table.Task;

/**
 * A copy of one job's tasks, brought up to date by what has changed, so that drawing a large job costs the core little.
 * One thread at a time uses it.
 */
final class JobTimeline {
    private static final int[] NONE = {};

    final List<TaskStatus> tasks = new ArrayList<>();
    final List<Row> rows = new ArrayList<>();
    int maxRunning;
    boolean comesAfterJobs;

    private final String job;
    private final Map<String, Integer> places = new HashMap<>();
    private String cursor = "";

    /** What the table says of a task, as far as charts care. */
    @SuppressWarnings("ArrayRecordComponent") // A million of them, and never compared.
    record Row(int[] after, int cpus, boolean movesFiles) {}

    JobTimeline(String job) {
        this.job = job;
    }

    /** @param withPlans whether they must be fresh too */
    JobRequest.Progress refresh(Asker manager, boolean withPlans) {
        // Plans change without a trace in the job's news, and a small job is cheap to read whole.
        boolean whole = tasks.isEmpty() || (withPlans && tasks.size() <= JobRequest.PAGE);
        JobRequest.Progress news;
        do {
            news = manager.ask(new JobRequest.Watch(job, cursor, whole ? List.of() : List.of(State.values()), 0));
            cursor = news.cursor();
            news.tasks().stream()
                    .filter(task -> task.index() < tasks.size())
                    .forEach(task -> tasks.set(task.index(), task));
        } while (news.more());
        int total = news.summary().counts().total();
        for (int from = whole ? 0 : tasks.size(); from < total; from += JobRequest.PAGE) {
            for (TaskStatus task : manager.ask(
                            new JobRequest.GetStatus(job, "", List.of(), from, Math.min(JobRequest.PAGE, total - from)))
                    .tasks()) {
                if (task.index() < tasks.size()) {
                    tasks.set(task.index(), task);
                } else {
                    tasks.add(task);
                    places.put(task.id(), task.index());
                }
            }
        }
        while (rows.size() < tasks.size()) {
            JobRequest.TablePage page =
                    manager.ask(new JobRequest.GetTable(job, rows.size(), tasks.size() - rows.size()));
            maxRunning = page.spec().maxRunning();
            comesAfterJobs = !page.spec().after().isEmpty();
            for (Task task : page.tasks()) {
                int[] after = task.after().isEmpty()
                        ? NONE
                        : task.after().stream()
                                .map(places::get)
                                .filter(Objects::nonNull)
                                .mapToInt(Integer::intValue)
                                .toArray();
                rows.add(new Row(
                        after,
                        task.cpus(),
                        !task.inputs().isEmpty() || !task.outputs().isEmpty()));
            }
        }
        return news;
    }

    Optional<TaskStatus> find(String id) {
        return Optional.ofNullable(places.get(id)).map(tasks::get);
    }

    /** How many unfinished tasks need this one, directly or through others. */
    int dependentsOf(int index) {
        Map<Integer, List<Integer>> dependents = new HashMap<>();
        for (TaskStatus task : tasks) {
            for (int dependency :
                    task.state().ended() ? NONE : rows.get(task.index()).after()) {
                dependents.computeIfAbsent(dependency, key -> new ArrayList<>()).add(task.index());
            }
        }
        Set<Integer> reached = new HashSet<>();
        for (Deque<Integer> next = new ArrayDeque<>(List.of(index)); !next.isEmpty(); ) {
            dependents.getOrDefault(next.remove(), List.of()).stream()
                    .filter(reached::add)
                    .forEach(next::add);
        }
        return reached.size();
    }

    /** -1 for a task of the table itself. */
    int parentOf(int index) {
        return places.getOrDefault(tasks.get(index).parent(), -1);
    }
}
