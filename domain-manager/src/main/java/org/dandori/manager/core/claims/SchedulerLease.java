package org.dandori.manager.core.claims;

import java.util.ArrayList;
import java.util.List;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.text.Printable;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.TaskEntry;

/** One scheduler's lease on one job: what it has been told, and whether it is being asked for claims. */
final class SchedulerLease {
    static final double FIRST_BACKOFF = 0.05;
    private static final int LONGEST_PROBLEM = 8000;

    final SchedulerSession session;
    final JobEntry job;
    /** The job's files in the order that they were recorded. */
    final List<FileEntry> files;

    boolean opened;
    boolean ended;
    int sentTasks;
    int logPosition;
    int sentUnfit;
    int sentFiles;
    String sentPolicy = "";

    /** When the room that is kept for its answer is passed on; 0 while none is kept. */
    double askDeadline;

    /** The view that carried the question; 0 until one has. */
    long askVersion;

    double askNotBefore;
    double backoff = FIRST_BACKOFF;

    /** It let the last question's time run out. */
    boolean silent;

    /** The parts of a plan that is not complete yet. */
    final List<FromScheduler.Plan> parts = new ArrayList<>();

    long partsSize;

    SchedulerLease(SchedulerSession session, JobEntry job, List<FileEntry> files) {
        this.files = files;
        this.session = session;
        this.job = job;
    }

    boolean owesQuestion() {
        return askDeadline > 0 && askVersion == 0;
    }

    boolean hasNews() {
        return !opened
                || ended
                || owesQuestion()
                || sentTasks < job.graph.size()
                || logPosition < job.log.size()
                || sentUnfit < job.unfit.all.size()
                || sentFiles < files.size()
                || !sentPolicy.equals(job.policy.get());
    }

    void report(FromScheduler.PolicyReport report) {
        job.policyUsed.set(Printable.shorten(report.policyUsed(), LONGEST_PROBLEM));
        job.problem.set(report.problem()
                .substring(0, Math.min(LONGEST_PROBLEM, report.problem().length())));
    }

    void expect(FromScheduler.Lengths lengths) {
        lengths.seconds().forEach((id, seconds) -> {
            TaskEntry task = job.graph.byId.get(id);
            if (task != null && seconds >= 0 && Double.isFinite(seconds)) {
                task.length = seconds;
            }
        });
    }

    void predict(FromScheduler.Prediction prediction) {
        job.predictedFinish = prediction.finish();
        for (FromScheduler.Planned planned : prediction.tasks()) {
            TaskEntry task = job.graph.byId.get(planned.task());
            // A plan is kept as it was when the task started, to be shown beside what happened.
            if (task != null && !task.state().ended() && (task.live().isEmpty() || task.planned == null)) {
                task.planned = planned;
            }
        }
    }
}
