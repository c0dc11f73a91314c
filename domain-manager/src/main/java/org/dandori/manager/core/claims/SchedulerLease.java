package org.dandori.manager.core.claims;

import java.util.ArrayList;
import java.util.List;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.manager.core.state.JobEntry;

/** One scheduler's lease on one job: what it has been told, and whether it is being asked for claims. */
final class SchedulerLease {
    static final double FIRST_BACKOFF = 0.05;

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
}
