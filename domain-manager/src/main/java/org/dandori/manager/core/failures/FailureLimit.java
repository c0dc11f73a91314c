package org.dandori.manager.core.failures;

import java.util.List;
import org.dandori.internal.protocol.job.FailureRules;
import org.dandori.manager.core.lifecycle.Attempts;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.lifecycle.Tasks;
import org.dandori.manager.core.output.StopReason;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveAttempt;

/** Halts a job once as many of its tasks have failed as its submitter allowed. */
public final class FailureLimit {
    private final Tasks tasks;
    private final Attempts attempts;

    public FailureLimit(Hooks hooks, Tasks tasks, Attempts attempts) {
        this.tasks = tasks;
        this.attempts = attempts;
        hooks.taskFailed.listen(task -> count(task.job));
    }

    private void count(JobEntry job) {
        FailureRules rules = job.spec.failureRules();
        if (rules.maxFailures() == 0 || job.isHalted()) {
            return;
        }
        job.failures.set(job.failures.get() + 1);
        if (job.isHalted()) {
            job.graph.tasks.forEach(tasks::skipIfHalted);
            for (LiveAttempt attempt : rules.stopRunning() ? List.copyOf(job.live) : List.<LiveAttempt>of()) {
                if (job.live.contains(attempt)) {
                    attempts.stop(attempt, StopReason.CANCEL);
                }
            }
        }
    }
}
