package org.dandori.dashboard;

import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Charts;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.text.Durations;
import org.jspecify.annotations.Nullable;

/** Works out what bounded a job, by following back the chain of attempts that ended last. */
final class Bounds {
    private static final String RUNNING = Charts.Part.RUNNING;
    private static final String CAPACITY = "capacity";
    private static final String TRANSFERS = "transfers";
    private static final String QUOTA = "quota";
    private static final String LIMIT = "-j";
    private static final String INTERRUPTIONS = "interruptions";
    private static final String EARLIER = "earlier jobs";
    private static final String RETRY = "wait for a retry";

    /** Less than this around a task is the cost of starting it and checking its files, wherever they are. */
    private static final double OVERHEAD = 0.25;

    /** Where this share of the tasks did not succeed, the job's times are no ground for advice. */
    private static final double TOO_MANY_FAILED = 0.1;

    private final JobTimeline job;
    private final JobSummary summary;
    private final JobClock clock;
    private final double now;
    private final Map<String, Double> parts = new LinkedHashMap<>();

    /** @param place in the task's list of attempts */
    private record Step(TaskStatus task, int place) {
        Attempt attempt() {
            return task.attempts().get(place);
        }
    }

    Bounds(JobTimeline job, JobSummary summary, JobClock clock, double now) {
        this.job = job;
        this.summary = summary;
        this.clock = clock;
        this.now = now;
    }

    Charts.Bound find(double criticalPath) {
        Step last = lastEndedBy(Double.POSITIVE_INFINITY);
        if (last == null) {
            return new Charts.Bound(
                    "", summary.state().ended() ? "No task ran." : "No task has started yet.", 0, List.of());
        }
        add(RUNNING, 0);
        followBack(last);
        double waited = parts.getOrDefault(CAPACITY, 0.0);
        double quota = Math.min(waited, summary.quotaSeconds());
        double limited = Math.min(waited - quota, secondsAtLimit());
        add(QUOTA, quota);
        add(LIMIT, limited);
        parts.put(CAPACITY, waited - quota - limited);
        List<Charts.Part> sorted = parts.entrySet().stream()
                .filter(part -> part.getValue() > 0 || part.getKey().equals(RUNNING))
                .map(part -> new Charts.Part(part.getKey(), part.getValue()))
                .sorted(Comparator.comparingDouble(part -> -part.seconds()))
                .toList();
        return new Charts.Bound(
                sorted.get(0).cause(),
                sentence(sorted.get(0), clock.at(end(last)), criticalPath),
                criticalPath,
                sorted);
    }

    private void followBack(Step last) {
        double until = end(last);
        for (Step step = last; step != null; ) {
            addAttempt(step, Math.min(until, end(step)));
            until = step.attempt().start();
            Step before = waitedFor(step);
            JobSummary.Retried retry = clock.lastRetryBetween(before == null ? summary.submitted() : end(before), until)
                    .orElse(null);
            if (retry != null && retry.since() < retry.at()) {
                // The job had ended, so what kept it going until then comes before this attempt.
                before = lastEndedBy(retry.since());
                add(CAPACITY, clock.between(before == null ? summary.submitted() : end(before), until));
            } else {
                addWait(before, step, retry);
            }
            step = before;
        }
    }

    private void addAttempt(Step step, double until) {
        Attempt attempt = step.attempt();
        double span = until - attempt.start();
        if (!CriticalPath.counts(step.task(), attempt)) {
            add(INTERRUPTIONS, span);
            return;
        }
        double paused = attempt.pausedSeconds(now);
        double around = span - paused - attempt.seconds(now);
        double staging = job.rows.get(step.task().index()).movesFiles() && around >= OVERHEAD ? around : 0;
        add(RUNNING, span - paused - staging);
        add(TRANSFERS, staging);
        add(INTERRUPTIONS, paused);
    }

    /** @param retry one that came during the wait, while the job went on */
    private void addWait(@Nullable Step before, Step step, JobSummary.@Nullable Retried retry) {
        TaskStatus task = step.task();
        double start = step.attempt().start();
        double wait = clock.between(before == null ? summary.submitted() : end(before), start);
        if (before != null && step.place() > 0) {
            if (AttemptLabels.endedByItself(before.attempt())) {
                double unretried = retry == null ? 0 : clock.between(end(before), retry.at());
                add(RETRY, unretried);
                add(CAPACITY, wait - unretried);
            } else {
                add(INTERRUPTIONS, wait);
            }
        } else if (task.attemptCount() > task.attempts().size()) {
            // Its earliest attempts are no longer kept.
            add(INTERRUPTIONS, wait);
        } else if (before != null) {
            add(CAPACITY, wait);
        } else if (job.parentOf(task.index()) >= 0) {
            // When it was added is not recorded, so the time before counts as its parent's.
            add(RUNNING, wait);
        } else {
            double gate = job.comesAfterJobs ? clock.at(summary.started()) : 0;
            add(EARLIER, gate);
            add(CAPACITY, wait - gate);
        }
    }

    /** The task's previous attempt, or else the dependency that ended last. */
    private @Nullable Step waitedFor(Step step) {
        double start = step.attempt().start();
        for (int place = step.place() - 1; place >= 0; place--) {
            if (step.task().attempts().get(place).start() <= start) {
                return new Step(step.task(), place);
            }
        }
        return Arrays.stream(job.rows.get(step.task().index()).after())
                .mapToObj(job.tasks::get)
                .filter(task -> !task.attempts().isEmpty())
                .map(task -> new Step(task, task.attempts().size() - 1))
                .filter(dependency -> end(dependency) <= start)
                .max(Comparator.comparingDouble(this::end))
                .orElse(null);
    }

    /** A copy that lost its race may end later, but nothing waited for it. */
    private @Nullable Step lastEndedBy(double time) {
        Step latest = null;
        for (TaskStatus task : job.tasks) {
            int place = task.attempts().size() - 1;
            while (place >= 0 && end(new Step(task, place)) > time) {
                place--;
            }
            if (place >= 0 && (latest == null || end(new Step(task, place)) > end(latest))) {
                latest = new Step(task, place);
            }
        }
        return latest;
    }

    private double secondsAtLimit() {
        if (job.maxRunning == 0) {
            return 0;
        }
        TreeMap<Double, Integer> steps = new TreeMap<>();
        job.tasks.stream().flatMap(task -> task.attempts().stream()).forEach(attempt -> {
            steps.merge(attempt.start(), 1, Integer::sum);
            steps.merge(attempt.end() > 0 ? attempt.end() : now, -1, Integer::sum);
        });
        double seconds = 0;
        double since = 0;
        int running = 0;
        for (Map.Entry<Double, Integer> step : steps.entrySet()) {
            seconds += running >= job.maxRunning ? step.getKey() - since : 0;
            running += step.getValue();
            since = step.getKey();
        }
        return seconds;
    }

    private String sentence(Charts.Part largest, double length, double criticalPath) {
        JobSummary.Counts counts = summary.counts();
        StringJoiner text = new StringJoiner(" ");
        if (counts.failed() > 0) {
            text.add(
                    counts.total() == 1
                            ? "Its task failed."
                            : counts.failed() + " of its " + counts.total() + " tasks failed.");
        }
        text.add(finding(largest.cause(), Durations.format(largest.seconds()) + " of its " + Durations.format(length)));
        if (counts.failed() + counts.skipped() + counts.cancelled() < TOO_MANY_FAILED * counts.total()) {
            if (largest.cause().equals(RUNNING)) {
                text.add("Faster nodes would help, or splitting those tasks.");
            } else if (largest.cause().equals(CAPACITY)) {
                text.add("Its critical path is " + Durations.format(criticalPath) + ", so more nodes would help.");
            }
        }
        if (summary.idleSeconds() > 0) {
            text.add("It lay ended for " + Durations.format(summary.idleSeconds()) + " before it was retried.");
        }
        return text.toString();
    }

    private String finding(String cause, String share) {
        return switch (cause) {
            case RUNNING -> "Bound by its tasks' run time: one chain of tasks ran for " + share + ".";
            case CAPACITY -> "Bound by capacity: for " + share + ", its last tasks were ready and waited for room.";
            case TRANSFERS -> "Bound by transfers: " + share + " went on bringing and returning files.";
            case QUOTA ->
                "Bound by " + summary.user() + "'s quota: for " + share
                        + ", tasks were ready and the quota was used up.";
            case LIMIT ->
                "Bound by its own limit: for " + share + ", it ran as many tasks as -j " + job.maxRunning + " allows.";
            case EARLIER -> "Bound by the jobs that it comes after, which took " + share + ".";
            case RETRY -> "Bound by the wait for a retry: for " + share + ", a task had ended and was not yet retried.";
            default ->
                "Bound by interruptions: " + share + " went on suspensions and on attempts that failed or were lost.";
        };
    }

    private void add(String cause, double seconds) {
        parts.merge(cause, Math.max(0, seconds), Double::sum);
    }

    private double end(Step step) {
        return step.attempt().end() > 0 ? step.attempt().end() : now;
    }
}
