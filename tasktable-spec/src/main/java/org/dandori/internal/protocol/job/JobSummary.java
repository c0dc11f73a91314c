package org.dandori.internal.protocol.job;

import java.util.List;

/**
 * A job in a few numbers.
 *
 * @param policy the one asked for
 * @param policyUsed the one at work, which is {@code fifo} after a policy's failure or without a scheduler
 * @param problem what went wrong with the policy, in its own words
 * @param started 0 until the first task starts
 * @param ended 0 until it ends
 * @param idleSeconds how long it lay ended before it was retried, over all its retries
 * @param counts tasks by state
 * @param work of all tasks
 * @param workDone of those that have ended
 * @param lostSeconds CPU-seconds of attempts that were evicted or lost with nothing saved
 * @param quotaSeconds how long it has had ready tasks that its user's quota held back
 * @param predictedFinish what its scheduler last said; 0 if nothing, while no task runs or any is suspended, and
 *     once a task has added tasks
 * @param scheduled whether a scheduler holds it now
 * @param retries the latest, oldest first
 * @param command the table or the command that it was given, shortened; empty for a job of the first release
 */
public record JobSummary(
        String id,
        String user,
        String name,
        State state,
        String folder,
        String policy,
        String policyUsed,
        String problem,
        double submitted,
        double started,
        double ended,
        double idleSeconds,
        Counts counts,
        double work,
        double workDone,
        double lostSeconds,
        double quotaSeconds,
        double predictedFinish,
        boolean scheduled,
        List<Retried> retries,
        String command) {

    public JobSummary withUser(String other) {
        return new JobSummary(
                id,
                other,
                name,
                state,
                folder,
                policy,
                policyUsed,
                problem,
                submitted,
                started,
                ended,
                idleSeconds,
                counts,
                work,
                workDone,
                lostSeconds,
                quotaSeconds,
                predictedFinish,
                scheduled,
                retries,
                command);
    }

    /**
     * One use of {@code retry}.
     *
     * @param since when the job had ended; the same as {@code at} if it had not
     */
    public record Retried(double since, double at) {}

    /** @param reused those of {@code done} that did not have to run */
    public record Counts(
            int waiting, int running, int suspended, int done, int failed, int skipped, int cancelled, int reused) {
        public int total() {
            return waiting + running + suspended + done + failed + skipped + cancelled;
        }
    }
}
