package org.dandori.dashboard;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.dandori.internal.protocol.JobRequest;
import org.dandori.internal.protocol.State;
import org.dandori.internal.protocol.TaskStatus;
import org.dandori.table.Task;

/**
 * A copy of one job's tasks, brought up to date by what has changed, so that drawing a large job costs the core little.
 * One thread at a time uses it.
 */
final class Timeline {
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

    Timeline(String job) {
        this.job = job;
    }

    JobRequest.Progress refresh(Asker manager) {
        // Plans change without a trace in the job's news, and a small job is cheap to read whole.
        boolean whole = tasks.size() <= JobRequest.PAGE;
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

    /** -1 for a task of the table itself. */
    int parentOf(int index) {
        return places.getOrDefault(tasks.get(index).parent(), -1);
    }
}
