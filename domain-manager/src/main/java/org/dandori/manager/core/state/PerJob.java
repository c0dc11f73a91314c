package org.dandori.manager.core.state;

import java.util.function.Function;

/** What one part keeps for each job. Only those who are given this can reach it, and it leaves memory with the job. */
public final class PerJob<T> {
    private final Function<JobEntry, T> initial;

    public PerJob(Function<JobEntry, T> initial) {
        this.initial = initial;
    }

    @SuppressWarnings("unchecked") // Nothing else writes under this key.
    public T of(JobEntry job) {
        T kept = (T) job.keptByParts.get(this);
        if (kept == null) {
            kept = initial.apply(job);
            job.keptByParts.put(this, kept);
        }
        return kept;
    }
}
