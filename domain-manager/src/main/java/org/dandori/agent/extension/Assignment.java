package org.dandori.agent.extension;

import org.dandori.agent.process.Account;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.slurm.SlurmJob;
import org.jspecify.annotations.Nullable;

/**
 * A run that this node has accepted.
 *
 * @param account who it runs as; null for the agent's own account
 */
public record Assignment(
        ToAgent.Start start,
        ToAgent.JobContext job,
        @Nullable Account account) {
    /** Null unless the run is an element of a job in Slurm's terms. */
    public @Nullable SlurmJob slurm() {
        return job.spec().slurmOf(start.task());
    }

    /** Runs an action with the task's rights to files. Every file that a task can name or alter is opened this way. */
    public <T, E extends Exception> T asUser(Account.Action<T, E> action) throws E {
        return account == null ? action.run() : account.call(action);
    }
}
