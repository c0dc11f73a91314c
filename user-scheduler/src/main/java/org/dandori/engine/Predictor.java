package org.dandori.engine;

import java.util.List;
import org.dandori.internal.protocol.FromScheduler;
import org.dandori.policy.Forecast;
import org.dandori.policy.JobView;
import org.jspecify.annotations.Nullable;

/** Keeps the manager told when a job should end, at a cost that stays small beside the job. */
final class Predictor {
    private static final double SHORTEST_PAUSE = 1;
    private static final double PAUSE_PER_TASK = 2e-5;
    private static final int MOST_PLANNED = 20_000;
    private static final int CHUNK = 2000;

    private final double origin;
    private @Nullable Forecast unsent;
    private double policysFinish = Double.NaN;
    private double next = Double.NEGATIVE_INFINITY;
    private boolean owed;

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

    /** On the job's clock. */
    double wakeAt() {
        return owed ? next : Double.POSITIVE_INFINITY;
    }

    void tell(JobView job, List<FromScheduler> out) {
        if (job.now() < wakeAt()) {
            return;
        }
        owed = false;
        next = job.now() + Math.max(SHORTEST_PAUSE, job.tasks().size() * PAUSE_PER_TASK);
        double finish = policysFinish > job.now() ? policysFinish : Outlook.finish(job);
        List<FromScheduler.Planned> planned = unsent == null
                ? List.of()
                : unsent.tasks().stream()
                        .filter(entry -> !entry.nodes().isEmpty() && Double.isFinite(entry.finish() - entry.start()))
                        .limit(MOST_PLANNED)
                        .map(entry -> new FromScheduler.Planned(
                                entry.task(), entry.nodes().get(0), origin + entry.start(), origin + entry.finish()))
                        .toList();
        unsent = null;
        int from = 0;
        do {
            int to = Math.min(planned.size(), from + CHUNK);
            out.add(new FromScheduler.Prediction(
                    job.id(), Double.isFinite(finish) ? origin + finish : 0, planned.subList(from, to)));
            from = to;
        } while (from < planned.size());
    }
}
