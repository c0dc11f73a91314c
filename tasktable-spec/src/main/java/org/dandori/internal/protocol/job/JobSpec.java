package org.dandori.internal.protocol.job;

import java.util.List;
import java.util.Map;
import org.dandori.internal.slurm.SlurmJob;
import org.dandori.table.DataFile;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * All of a submission but its tasks.
 *
 * @param folder the absolute path that tasks run in
 * @param folderMark proves that a node sees the same folder; empty to trust the path
 * @param env the submitter's environment, already filtered
 * @param policy as typed, with its parameters and any path made absolute; empty for the user's default
 * @param scheduler the name of the scheduler that may lease the job; empty for none, when tasks go to any node
 * @param maxRunning {@code -j}; 0 for no limit
 * @param after jobs that must be done first, unless {@code failures} says otherwise
 * @param waitForNodes accept tasks that no present node can fit
 * @param files the table's {@code files}
 * @param host the submitter's machine
 * @param origin null where the submitter did not look
 * @param failures null for the usual rules
 * @param slurm null unless it was submitted in Slurm's terms
 */
public record JobSpec(
        String name,
        String folder,
        String folderMark,
        Map<String, String> env,
        String policy,
        String scheduler,
        int maxRunning,
        List<String> after,
        boolean waitForNodes,
        Map<String, DataFile> files,
        String host,
        @Nullable Origin origin,
        @Nullable FailureRules failures,
        @Nullable SlurmJob slurm) {
    public JobSpec(
            String name,
            String folder,
            String folderMark,
            Map<String, String> env,
            String policy,
            String scheduler,
            int maxRunning,
            List<String> after,
            boolean waitForNodes,
            Map<String, DataFile> files,
            String host,
            @Nullable Origin origin) {
        this(
                name,
                folder,
                folderMark,
                env,
                policy,
                scheduler,
                maxRunning,
                after,
                waitForNodes,
                files,
                host,
                origin,
                null,
                null);
    }

    public JobSpec(
            String name,
            String folder,
            String folderMark,
            Map<String, String> env,
            String policy,
            String scheduler,
            int maxRunning,
            List<String> after,
            boolean waitForNodes,
            Map<String, DataFile> files,
            String host) {
        this(name, folder, folderMark, env, policy, scheduler, maxRunning, after, waitForNodes, files, host, null);
    }

    public JobSpec withOrigin(String mark, @Nullable Origin found) {
        return new JobSpec(
                name,
                folder,
                mark,
                env,
                policy,
                scheduler,
                maxRunning,
                after,
                waitForNodes,
                files,
                host,
                found,
                failures,
                slurm);
    }

    public JobSpec withFailureRules(FailureRules rules) {
        return new JobSpec(
                name,
                folder,
                folderMark,
                env,
                policy,
                scheduler,
                maxRunning,
                after,
                waitForNodes,
                files,
                host,
                origin,
                rules.isUsual() ? null : rules,
                slurm);
    }

    public JobSpec withSlurm(SlurmJob job) {
        return new JobSpec(
                name,
                folder,
                folderMark,
                env,
                policy,
                scheduler,
                maxRunning,
                after,
                waitForNodes,
                files,
                host,
                origin,
                failures,
                job);
    }

    /** Null unless the task is an element of a job in Slurm's terms. */
    public @Nullable SlurmJob slurmOf(Task task) {
        return slurm != null && SlurmJob.isElement(task.id()) ? slurm : null;
    }

    public FailureRules failureRules() {
        return failures == null ? FailureRules.USUAL : failures;
    }

    public JobSpec withMark(String mark) {
        return withOrigin(mark, origin);
    }

    public Origin knownOrigin() {
        return origin == null ? Origin.UNKNOWN : origin;
    }

    /** For readers other than the job's nodes. */
    public JobSpec withoutEnv() {
        return new JobSpec(
                name,
                folder,
                folderMark,
                Map.of(),
                policy,
                scheduler,
                maxRunning,
                after,
                waitForNodes,
                files,
                host,
                origin,
                failures,
                slurm == null ? null : slurm.withoutText());
    }

    /** A job with no folder or environment, as in a simulation. */
    public static JobSpec plain(String name, String policy, String scheduler) {
        return new JobSpec(name, "/", "", Map.of(), policy, scheduler, 0, List.of(), false, Map.of(), "");
    }
}
