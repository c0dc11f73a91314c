package org.dandori.dashboard;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Charts;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.TaskStatus;

/** A job's own time: seconds since it was submitted, standing still while the job lay ended before a retry. */
final class JobClock {
    private final double submitted;
    private final List<JobSummary.Retried> retries;

    JobClock(JobSummary summary, List<TaskStatus> tasks) {
        submitted = summary.submitted();
        retries = summary.retries().isEmpty() && summary.idleSeconds() > 0
                ? List.of(inferRetry(summary, tasks))
                : summary.retries();
    }

    /** The first release stored only how long a job lay ended. That was in its longest spell with nothing running. */
    private static JobSummary.Retried inferRetry(JobSummary summary, List<TaskStatus> tasks) {
        double busyUntil = summary.submitted();
        JobSummary.Retried longest = new JobSummary.Retried(busyUntil, busyUntil);
        for (Attempt attempt : tasks.stream()
                .flatMap(task -> task.attempts().stream())
                .sorted(Comparator.comparingDouble(Attempt::start))
                .toList()) {
            if (attempt.start() - busyUntil > longest.at() - longest.since()) {
                longest = new JobSummary.Retried(busyUntil, attempt.start());
            }
            busyUntil = Math.max(busyUntil, attempt.end() > 0 ? attempt.end() : Double.POSITIVE_INFINITY);
        }
        return new JobSummary.Retried(longest.since(), Math.min(longest.at(), longest.since() + summary.idleSeconds()));
    }

    /** @param time seconds since 1970 */
    double at(double time) {
        double seconds = time - submitted;
        for (JobSummary.Retried retry : retries) {
            seconds -= Math.max(0, Math.min(time, retry.at()) - retry.since());
        }
        return Math.max(0, seconds);
    }

    double between(double from, double to) {
        return at(to) - at(from);
    }

    Optional<JobSummary.Retried> lastRetryBetween(double from, double to) {
        return retries.stream()
                .filter(retry -> from <= retry.at() && retry.at() <= to)
                .reduce((earlier, later) -> later);
    }

    List<Charts.Gap> gaps() {
        return retries.stream()
                .map(retry -> new Charts.Gap(at(retry.at()), retry.at() - retry.since()))
                .toList();
    }
}
