package org.dandori.dashboard;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskLists;
import org.dandori.internal.protocol.job.TaskLists.TaskRow;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.text.Printable;
import org.jspecify.annotations.Nullable;

/** Searches, sorts and pages a copy of a job's tasks. The core is asked only for the reasons of the rows shown. */
final class TaskBrowser {
    private static final List<State> BY_URGENCY = List.of(
            State.FAILED, State.SUSPENDED, State.RUNNING, State.WAITING, State.CANCELLED, State.SKIPPED, State.DONE);

    private final Asker manager;
    private final String job;
    private final JobTimeline timeline;
    private final double now;

    TaskBrowser(Asker manager, String job, JobTimeline timeline, double now) {
        this.manager = manager;
        this.job = job;
        this.timeline = timeline;
        this.now = now;
    }

    TaskLists.Listing page(TaskLists.ListTasks request) {
        Comparator<TaskStatus> order = comparator(Objects.requireNonNullElse(request.order(), TaskLists.Order.TABLE));
        List<TaskStatus> matching = timeline.tasks.stream()
                .filter(task -> request.states().isEmpty() || request.states().contains(task.state()))
                .filter(matcher(request.search().strip()))
                .sorted(request.descending() ? order.reversed() : order)
                .toList();
        int limit = Math.max(1, Math.min(request.limit(), TaskLists.MOST_ROWS));
        int from = request.from() < matching.size()
                ? Math.max(0, request.from())
                : Math.max(0, matching.size() - 1) / limit * limit;
        return new TaskLists.Listing(
                rows(matching.subList(from, Math.min(matching.size(), from + limit))), from, matching.size());
    }

    /** In the table's order; of more than so many, those that most need attention. */
    TaskLists.Listing mostUrgent(int most) {
        List<TaskStatus> chosen = timeline.tasks.stream()
                .sorted(comparator(TaskLists.Order.STATE))
                .limit(most)
                .sorted(comparator(TaskLists.Order.TABLE))
                .toList();
        return new TaskLists.Listing(rows(chosen), 0, timeline.tasks.size());
    }

    TaskLists.TaskDetail detail(String id) {
        TaskStatus task = timeline.find(id)
                .orElseThrow(() -> new RefusedException(
                        Refusal.Code.NOT_FOUND, "job " + job + " has no task " + Printable.quote(id)));
        List<TaskLists.AttemptRow> attempts = task.attempts().stream()
                .sorted(Comparator.comparingInt(Attempt::number))
                .map(attempt -> new TaskLists.AttemptRow(
                        attempt.number(),
                        attempt.ending() == null && task.state() == State.SUSPENDED
                                ? "suspended"
                                : AttemptLabels.state(task, attempt),
                        attempt.placements(),
                        attempt.start(),
                        attempt.seconds(now),
                        AttemptLabels.note(attempt)))
                .toList();
        JobRequest.Reason why = manager.ask(new JobRequest.Why(job, id)).tasks().get(0);
        return new TaskLists.TaskDetail(why, task.state().ended() ? 0 : timeline.dependentsOf(task.index()), attempts);
    }

    private List<TaskRow> rows(List<TaskStatus> tasks) {
        List<String> held = tasks.stream()
                .filter(task -> task.state() == State.WAITING || task.state() == State.SUSPENDED)
                .map(TaskStatus::id)
                .toList();
        Map<String, String> reasons = new HashMap<>();
        for (int from = 0; from < held.size(); from += JobRequest.MOST_REASONS) {
            List<String> some = held.subList(from, Math.min(held.size(), from + JobRequest.MOST_REASONS));
            manager.ask(new JobRequest.GetReasons(job, some))
                    .tasks()
                    .forEach(reason -> reasons.put(reason.task(), reason.reason()));
        }
        return tasks.stream()
                .map(task -> new TaskRow(
                        task.id(),
                        task.state(),
                        nodes(task),
                        seconds(task),
                        task.attemptCount(),
                        reasons.getOrDefault(task.id(), recordedReason(task))))
                .toList();
    }

    private static Predicate<TaskStatus> matcher(String search) {
        if (search.isEmpty()) {
            return task -> true;
        }
        Predicate<String> contains = Pattern.compile(
                        search, Pattern.LITERAL | Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE)
                .asPredicate();
        boolean glob = Globs.isGlob(search);
        return task -> contains.test(task.id())
                || (glob && Globs.matches(search, task.id()))
                || contains.test(recordedReason(task))
                || nodes(task).stream().anyMatch(contains);
    }

    private Comparator<TaskStatus> comparator(TaskLists.Order order) {
        return switch (order) {
            case TABLE -> Comparator.comparingInt(TaskStatus::index);
            case ID -> Comparator.comparing(TaskStatus::id, NaturalOrder::compare);
            case STATE ->
                Comparator.comparingInt((TaskStatus task) -> BY_URGENCY.indexOf(task.state()))
                        .thenComparing(task -> !task.ready());
            case NODE -> Comparator.comparing(TaskBrowser::firstNode, NaturalOrder::compare);
            case TIME -> Comparator.comparingDouble(task -> Objects.requireNonNullElse(seconds(task), -1.0));
            case ATTEMPTS -> Comparator.comparingInt(TaskStatus::attemptCount);
        };
    }

    private static String recordedReason(TaskStatus task) {
        if (task.reused()) {
            return "reused: its outputs are up to date";
        }
        return task.state().endedBadly() ? task.reason() : "";
    }

    private static @Nullable Attempt shownAttempt(TaskStatus task) {
        return task.state() == State.WAITING ? null : task.lastAttempt();
    }

    private static List<String> nodes(TaskStatus task) {
        Attempt attempt = shownAttempt(task);
        return attempt == null ? List.of() : attempt.nodes();
    }

    private static String firstNode(TaskStatus task) {
        Attempt attempt = shownAttempt(task);
        return attempt == null || attempt.placements().isEmpty()
                ? ""
                : attempt.placements().get(0).node();
    }

    private @Nullable Double seconds(TaskStatus task) {
        Attempt attempt = shownAttempt(task);
        return attempt == null ? null : attempt.seconds(now);
    }
}
