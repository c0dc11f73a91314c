package org.dandori.manager.core.query;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.manager.core.lifecycle.Jobs;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;
import org.dandori.table.Task;

/** Answers questions about jobs, a bounded page at a time. */
public record JobQueries(World world, Jobs jobs) {

    public JobRequest.Page status(JobEntry job, JobRequest.GetStatus request) {
        int limit = Math.min(request.limit(), JobRequest.PAGE);
        List<TaskEntry> chosen = job.select(request.task());
        List<TaskStatus> page = new ArrayList<>();
        int next = 0;
        int first = request.task().isEmpty() ? Math.max(0, request.from()) : 0;
        for (int place = first; place < chosen.size() && limit > 0; place++) {
            TaskEntry task = chosen.get(place);
            if (task.index >= request.from()
                    && (request.states().isEmpty() || request.states().contains(task.state()))) {
                if (page.size() == limit) {
                    next = task.index;
                    break;
                }
                page.add(task.status(false));
            }
        }
        return new JobRequest.Page(job.summary(), page, next, world.now);
    }

    public static JobRequest.TablePage table(JobEntry job, JobRequest.GetTable request, boolean owner) {
        int from = Math.max(0, request.from());
        List<Task> tasks = job.graph.page(from, Math.min(request.limit(), JobRequest.PAGE));
        int next = from + tasks.size() < job.graph.size() ? from + tasks.size() : 0;
        return owner
                ? new JobRequest.TablePage(job.spec, tasks, next)
                : new JobRequest.TablePage(
                        job.spec.withoutEnv(),
                        tasks.stream()
                                .map(task -> task.toBuilder().env(Map.of()).build())
                                .toList(),
                        next);
    }

    public DomainRequest.Jobs list(UserEntry user, DomainRequest.ListJobs request) {
        Predicate<JobSummary> wanted = job -> (request.everyone() || job.user().equals(user.name()))
                && (request.name().isEmpty() || job.name().equals(request.name()));
        long limit = request.limit() > 0 ? request.limit() : Long.MAX_VALUE;
        Stream<JobSummary> ended = request.ended()
                ? jobs.ended.descendingMap().values().stream()
                        .map(Stored.JobRow::summary)
                        .filter(wanted)
                        .limit(limit)
                : Stream.empty();
        Stream<JobSummary> active = (request.everyone() ? world.active : user.jobs)
                .stream().map(JobEntry::summary).filter(wanted);
        List<JobSummary> newestFirst = Stream.concat(active, ended)
                .sorted(Comparator.comparingLong(job -> -Long.parseLong(job.id())))
                .limit(limit)
                .toList();
        return new DomainRequest.Jobs(newestFirst, world.now);
    }
}
