package org.dandori.engine;

import java.util.List;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.policy.Forecast;
import org.dandori.policy.JobView;
import org.dandori.policy.Node;
import org.jspecify.annotations.Nullable;

/** Keeps the manager told when a job should end, at a cost that stays small beside the job. */
final class Predictor {
    private static final double SHORTEST_PAUSE = 1;
    private static final double PAUSE_PER_TASK = 2e-5;
    private static final int MOST_PLANNED = 20_000;
    private static final int CHUNK = 2000;

    /** With so many tasks ending each second, the time between them matters as much as their own. */
    private static final double BRISK = 5;

    private static final double MEMORY = 0.7;

    private final double origin;
    private @Nullable Forecast unsent;
    private double policysFinish = Double.NaN;
    private double next = Double.NEGATIVE_INFINITY;
    private boolean owed;
    private double lastFinish;
    private JobMirror.Progress before = new JobMirror.Progress(0, 0);
    private double beforeAt;
    private double secondsBetween;
    private double tasksBetween;

    Predictor(double origin) {
        this.origin = origin;
    }

    /** @param outdated whether the nodes or estimates have changed since the policy's last forecast */
    void afterCall(@Nullable Forecast forecast, boolean outdated) {
        owed = true;
        if (forecast != null) {
            unsent = forecast;
            policysFinish = forecast.finish();
        } else if (outdated) {
            policysFinish = Double.NaN;
        }
    }

    /** On the job's clock; 0 before the first prediction. */
    double lastFinish() {
        return lastFinish;
    }

    /** On the job's clock. */
    double wakeAt() {
        return owed ? next : Double.POSITIVE_INFINITY;
    }

    /** The seconds by which each task has lately held the job up, beyond its own run time. */
    private double overhead(JobView job, JobMirror.Progress progress) {
        double elapsed = job.now() - beforeAt;
        long tasks = progress.tasks() - before.tasks();
        boolean brisk = before.tasks() > 0 && tasks > 0 && tasks >= BRISK * elapsed;
        if (brisk) {
            int cpus = job.nodes().stream()
                    .filter(Node::open)
                    .mapToInt(node -> node.capacity().cpus())
                    .sum();
            double running =
                    (progress.cpuSeconds() - before.cpuSeconds()) / Math.max(1, Math.min(cpus, job.maxRunning()));
            // Tasks that ran for long leave the CPUs idle for reasons that a plan knows of.
            boolean brief = progress.cpuSeconds() - before.cpuSeconds() < tasks / BRISK;
            secondsBetween = MEMORY * secondsBetween + (brief ? Math.max(0, elapsed - running) : 0);
            tasksBetween = MEMORY * tasksBetween + tasks;
        }
        before = progress;
        beforeAt = job.now();
        return brisk ? secondsBetween / tasksBetween : 0;
    }

    /** @param hidden how many tasks like its last the job has beyond those shown */
    void tell(JobView job, JobMirror.Progress progress, int unfinished, int hidden, List<FromScheduler> out) {
        if (job.now() < wakeAt()) {
            return;
        }
        owed = false;
        next = job.now() + Math.max(SHORTEST_PAUSE, job.tasks().size() * PAUSE_PER_TASK);
        double overhead = overhead(job, progress);
        // A plan that leaves the overhead out falls behind by all of it, past and future.
        double finish = overhead == 0 && hidden == 0 && policysFinish > job.now()
                ? policysFinish
                : RoughFinish.finish(job, hidden) + overhead * (unfinished + hidden);
        lastFinish = Double.isFinite(finish) ? finish : 0;
        List<FromScheduler.Planned> planned = unsent == null
                ? List.of()
                : unsent.tasks().stream()
                        .filter(entry -> !entry.nodes().isEmpty() && Double.isFinite(entry.finish() - entry.start()))
                        .limit(MOST_PLANNED)
                        .map(entry -> new FromScheduler.Planned(
                                entry.task(), entry.nodes().get(0), origin + entry.start(), origin + entry.finish()))
                        .toList();
        unsent = null;
        double told = Double.isFinite(finish) && RoughFinish.everyTaskHasANode(job) ? origin + finish : 0;
        int from = 0;
        do {
            int to = Math.min(planned.size(), from + CHUNK);
            out.add(new FromScheduler.Prediction(job.id(), told, planned.subList(from, to)));
            from = to;
        } while (from < planned.size());
    }
}
