package org.dandori.internal.protocol.slurm;

import java.util.List;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.Submission;
import org.dandori.internal.slurm.Dependency;
import org.dandori.internal.slurm.JobId;
import org.dandori.internal.slurm.Recipients;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * A request in Slurm's terms, from a user or from a running element, which acts for its user. They reach that user's
 * jobs, and an admin's own requests reach everyone's.
 */
public sealed interface SlurmRequest<R> extends Request<R> {
    /** @param dependencies refused if they name a job that the user does not have */
    record DescribeCluster(List<Dependency> dependencies) implements SlurmRequest<Cluster>, Request.Reading {}

    /**
     * @param alone every node is on the manager's machine
     * @param scheduler for a running element, that of its own job
     */
    record Cluster(List<SlurmNode> nodes, String user, boolean alone, String scheduler, double now) {}

    /**
     * @param key as for any submission
     * @param element what each of the job's tasks is, but for its id
     */
    record SubmitSlurmJob(String key, JobSpec spec, Task element) implements SlurmRequest<Submission.Submitted> {}

    /**
     * @param ids empty for any, as are {@code names} and {@code users}
     * @param users where an empty name stands for the one who asks
     * @param endedWithin how many seconds ago an element may have ended; 0 for none that have
     * @param details with {@link SlurmListing.Details} and steps
     */
    record ListSlurmJobs(List<JobId> ids, List<String> names, List<String> users, double endedWithin, boolean details)
            implements SlurmRequest<SlurmJobs>, Request.Reading {
        /** However long ago they ended. */
        public static ListSlurmJobs of(List<JobId> ids, boolean details) {
            return new ListSlurmJobs(ids, List.of(), List.of(), Double.MAX_VALUE, details);
        }
    }

    /**
     * Oldest first.
     *
     * @param user who asked
     * @param unknown the ids that name no job
     */
    record SlurmJobs(List<SlurmListing> jobs, String user, List<JobId> unknown, double now) {}

    /** An id that names nothing is passed over. */
    record CancelSlurmJobs(List<JobId> ids) implements SlurmRequest<Done> {}

    /** The count is that of the elements that were running. */
    record SignalSlurmJob(JobId id, int signal, Recipients recipients) implements SlurmRequest<Done> {}

    /** Runs elements again under their ids, whether they are running or have ended. */
    record RequeueSlurmJob(JobId id, boolean hold) implements SlurmRequest<Done> {}

    /** A null leaves a condition as it is. Only {@code held} can differ between the elements of an array. */
    record UpdateSlurmJob(
            JobId id,
            @Nullable Boolean held,
            @Nullable Double begin,
            @Nullable List<Dependency> dependencies,
            boolean anyOf)
            implements SlurmRequest<Done> {}
}
