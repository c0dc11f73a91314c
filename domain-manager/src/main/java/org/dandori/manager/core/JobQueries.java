package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.table.Command;
import org.dandori.table.Task;

/** Answers questions about jobs, a bounded page at a time. */
final class JobQueries {
    private final World world;

    JobQueries(World world) {
        this.world = world;
    }

    JobRequest.Page status(JobEntry job, JobRequest.GetStatus request) {
        int limit = Math.min(request.limit(), JobRequest.PAGE);
        List<TaskEntry> chosen = job.select(request.task());
        List<TaskStatus> page = new ArrayList<>();
        int next = 0;
        int first = request.task().isEmpty() ? Math.max(0, request.from()) : 0;
        for (int place = first; place < chosen.size() && limit > 0; place++) {
            TaskEntry task = chosen.get(place);
            if (task.index >= request.from()
                    && (request.states().isEmpty() || request.states().contains(task.state))) {
                if (page.size() == limit) {
                    next = task.index;
                    break;
                }
                page.add(statusOf(task, false));
            }
        }
        return new JobRequest.Page(job.summary(), page, next, world.now);
    }

    static JobRequest.TablePage table(JobEntry job, JobRequest.GetTable request, boolean owner) {
        int from = Math.max(0, request.from());
        List<Task> tasks = specs(job, from, Math.min(request.limit(), JobRequest.PAGE));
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

    /** The next rows of the table. A long row counts as several, so that a page stays a small message. */
    static List<Task> specs(JobEntry job, int from, int limit) {
        List<Task> tasks = new ArrayList<>();
        long weight = 0;
        for (int index = from; index < job.graph.size() && tasks.size() < limit && weight < JobRequest.PAGE; index++) {
            Task task = job.graph.tasks.get(index).spec;
            int text = task.setup().length()
                    + (task.run() instanceof Command.Shell shell
                            ? shell.text().length()
                            : ((Command.Argv) task.run())
                                    .words().stream().mapToInt(String::length).sum());
            int entries = task.after().size()
                    + task.secondsOn().size()
                    + task.inputs().size()
                    + task.outputs().size()
                    + task.env().size();
            weight += 1 + entries / 8 + text / 256;
            tasks.add(task);
        }
        return tasks;
    }

    /** @param withQueued show a task that is queued ahead as running, as its scheduler need not place it */
    static TaskStatus statusOf(TaskEntry task, boolean withQueued) {
        List<Attempt> attempts = task.attempts;
        State state = task.state;
        int count = task.attemptCount;
        boolean leaving = false;
        boolean joining = false;
        for (LiveAttempt live : task.live) {
            if (live.queued() && !withQueued) {
                count--;
                continue;
            }
            attempts = new ArrayList<>(attempts);
            attempts.add(
                    task.state == State.DONE ? Math.max(0, attempts.size() - 1) : attempts.size(),
                    live.toRecord(0, null));
            state = state == State.WAITING ? State.RUNNING : state;
            leaving |= live.leaving();
            joining |= live.joining;
        }
        FromScheduler.Planned plan = withQueued ? null : task.planned;
        return new TaskStatus(
                task.index,
                task.spec.id(),
                state,
                task.ready(),
                count,
                attempts,
                task.reused,
                task.reason,
                leaving,
                joining,
                task.parent,
                plan == null ? "" : plan.node(),
                plan == null ? 0 : plan.start(),
                plan == null ? 0 : plan.finish());
    }

    DomainRequest.Jobs list(UserEntry user, DomainRequest.ListJobs request) {
        Predicate<JobSummary> wanted = job -> request.everyone() || job.user().equals(user.name());
        long limit = request.limit() > 0 ? request.limit() : Long.MAX_VALUE;
        Stream<JobSummary> ended = request.ended()
                ? world.jobs.ended.descendingMap().values().stream()
                        .map(Stored.JobRow::summary)
                        .filter(wanted)
                        .limit(limit)
                : Stream.empty();
        Stream<JobSummary> active =
                (request.everyone() ? world.active : user.jobs).stream().map(JobEntry::summary);
        List<JobSummary> jobs = Stream.concat(active, ended)
                .sorted(Comparator.comparingLong(job -> -Long.parseLong(job.id())))
                .limit(limit)
                .toList();
        return new DomainRequest.Jobs(jobs, world.now);
    }

    DomainRequest.Overview overview() {
        List<NodeEntry> up = world.nodes.values().stream().filter(NodeEntry::up).toList();
        List<String> notices = up.stream()
                .filter(node -> !node.resting.isEmpty())
                .map(node -> node.name + " is " + node.whyClosed(world.now))
                .toList();
        return new DomainRequest.Overview(
                up.size(),
                world.nodes.size(),
                up.stream().mapToInt(node -> node.inventory.cpus()).sum(),
                up.stream().mapToInt(node -> node.usedCpus).sum(),
                (int) world.users.values().stream()
                        .filter(user -> !user.removed)
                        .count(),
                world.active.size(),
                world.active.stream().mapToInt(job -> job.count(State.RUNNING)).sum(),
                world.active.stream().mapToInt(job -> job.count(State.WAITING)).sum(),
                world.active.stream()
                        .mapToInt(job -> job.count(State.SUSPENDED))
                        .sum(),
                world.starts,
                world.lease,
                world.history,
                notices,
                world.now);
    }
}
