package org.dandori.dashboard;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.job.Charts;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.ResultRow;
import org.dandori.internal.protocol.job.TaskLists;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.table.Task;

/** Draws jobs and lists their tasks, keeping the few that are being looked at. Any thread may use it. */
public final class Charting {
    private static final int JOBS_KEPT = 6;
    private static final int MOST_REPORTED_TASKS = 10_000;

    private final Map<String, JobTimeline> kept = new LinkedHashMap<>();

    public Charts.Chart chart(Asker manager, Charts.GetChart request) {
        return with(manager, request.job(), timeline -> {
            JobRequest.Progress news = timeline.refresh(manager, true);
            List<NodeStatus> nodes = manager.ask(new DomainRequest.ListNodes()).nodes();
            return new Layout(timeline, news.summary(), news.now(), nodes)
                    .chart(request.firstNode(), request.nodeCount());
        });
    }

    public TaskLists.Listing tasks(Asker manager, TaskLists.ListTasks request) {
        return browse(manager, request.job(), tasks -> tasks.page(request));
    }

    public static TaskLists.Results results(Asker manager, String job) {
        List<TaskStatus> tasks = manager.ask(new JobRequest.GetStatus(job, "", List.of(), 0, TaskLists.MOST_RESULTS))
                .tasks();
        List<Task> specs =
                manager.ask(new JobRequest.GetTable(job, 0, tasks.size())).tasks();
        return new TaskLists.Results(tasks.stream()
                .map(task -> ResultRow.of(task, specs.get(task.index()).values()))
                .toList());
    }

    public TaskLists.TaskDetail task(Asker manager, TaskLists.GetTask request) {
        return browse(manager, request.job(), tasks -> tasks.detail(request.task()));
    }

    public Charts.Report report(Asker manager, String job) throws IOException {
        Charts.Chart chart = chart(manager, new Charts.GetChart(job, 0, 0));
        TaskLists.Listing tasks = browse(manager, job, browser -> browser.mostUrgent(MOST_REPORTED_TASKS));
        return new Charts.Report(ReportFile.of(chart, tasks), chart.bound());
    }

    private <R> R browse(Asker manager, String job, Function<TaskBrowser, R> question) {
        return with(
                manager,
                job,
                timeline -> question.apply(new TaskBrowser(
                        manager, job, timeline, timeline.refresh(manager, false).now())));
    }

    private <R> R with(Asker manager, String job, Function<JobTimeline, R> work) {
        // Refused here, before someone else's job is even looked up.
        manager.ask(new JobRequest.GetStatus(job, "", List.of(), 0, 0));
        JobTimeline timeline = timeline(job);
        synchronized (timeline) {
            return work.apply(timeline);
        }
    }

    /** Lets go of every job; they are read again when next asked for. */
    public synchronized void forget() {
        kept.clear();
    }

    private synchronized JobTimeline timeline(String job) {
        JobTimeline timeline = Objects.requireNonNullElseGet(kept.remove(job), () -> new JobTimeline(job));
        kept.put(job, timeline);
        if (kept.size() > JOBS_KEPT) {
            kept.remove(kept.keySet().iterator().next());
        }
        return timeline;
    }
}
