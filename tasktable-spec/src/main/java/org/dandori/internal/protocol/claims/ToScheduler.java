package org.dandori.internal.protocol.claims;

import java.util.List;
import org.dandori.internal.packing.AlikeTasks;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.policy.Node;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** What the manager tells a user scheduler. */
public sealed interface ToScheduler {
    /**
     * What has changed since the last view on this connection; the first has everything. The next comes only after
     * {@link FromScheduler.Seen}.
     *
     * @param nodes those that are new or different. What users of lower priority hold counts as free
     * @param gone nodes that are down or removed
     * @param more this is only a part of the changes: answer {@code Seen} and plan after the next view
     */
    record View(long version, double now, List<NodeView> nodes, List<String> gone, List<JobDelta> jobs, boolean more)
            implements ToScheduler {}

    /** @param bandwidth bytes a second to the manager; 0 if unknown */
    record NodeView(Node node, double bandwidth) {}

    /**
     * The news of one job.
     *
     * @param spec in the job's first delta, without its environment. The job then has no claims, and its tasks are
     *     sent from the first again; this happens again when a job is retried
     * @param policy the one asked for now, which may have been swapped
     * @param added the next tasks in table order. One without an update is waiting, and ready if it has no dependency
     * @param updates tasks as they are now
     * @param bars nodes newly found unfit; a claim left without a node goes to any other
     * @param files those whose size or holders are new
     * @param asked there is room, and the job has ready tasks without claims
     * @param ended the job is over and no longer leased
     * @param packed the tasks that follow {@code added}, for a scheduler that takes them so
     */
    record JobDelta(
            String job,
            @Nullable JobSpec spec,
            String policy,
            List<Task> added,
            List<TaskStatus> updates,
            List<Bar> bars,
            List<FileEntry> files,
            boolean asked,
            boolean ended,
            List<AlikeTasks> packed) {
        public JobDelta(
                String job,
                @Nullable JobSpec spec,
                String policy,
                List<Task> added,
                List<TaskStatus> updates,
                List<Bar> bars,
                List<FileEntry> files,
                boolean asked,
                boolean ended) {
            this(job, spec, policy, added, updates, bars, files, asked, ended, List.of());
        }
    }

    /**
     * A node that cannot run some tasks.
     *
     * @param task the task that found out
     * @param scope {@code UNFIT} for that task, {@code UNFIT_ALIKE} for those of the same {@link Needs}, or {@code
     *     UNFIT_JOB}
     */
    record Bar(String node, String task, Ending.Kind scope, String reason) {}

    /** A plan changed nothing, for this reason. */
    record PlanRefused(String job, String reason) implements ToScheduler {}
}
