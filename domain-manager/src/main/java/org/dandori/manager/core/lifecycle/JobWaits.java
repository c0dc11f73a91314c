package org.dandori.manager.core.lifecycle;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.State;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.Wording;
import org.dandori.manager.core.state.World;

/** Keeps a job from starting until the jobs that it comes after have succeeded and no other part makes it wait. */
public final class JobWaits {
    private final World world;
    private final Hooks hooks;
    private final Jobs jobs;
    private final Tasks tasks;
    private final Set<JobEntry> blocked = new LinkedHashSet<>();

    public JobWaits(World world, Hooks hooks, Jobs jobs, Tasks tasks) {
        this.world = world;
        this.hooks = hooks;
        this.jobs = jobs;
        this.tasks = tasks;
        hooks.jobOpened.listen(this::block);
        hooks.jobEnded.listen(this::ended);
    }

    /** Nothing more of the job starts until {@link #check} lets it. */
    public void block(JobEntry job) {
        job.blocked.set(true);
        blocked.add(job);
        hooks.jobBlocked.send(job);
    }

    public void check(JobEntry job) {
        check(job, true);
    }

    /** @param askOthers false for a restored job that was under way, for which the others that use its files wait */
    public void check(JobEntry job, boolean askOthers) {
        if (!blocked.contains(job)) {
            return;
        }
        boolean waits = false;
        for (String id : job.started.get() > 0 ? List.<String>of() : job.spec.after()) {
            JobSummary earlier = jobs.summary(id);
            if (earlier != null
                    && earlier.ended() > 0
                    && !job.spec.failureRules().mayFollow(id, earlier.state())) {
                TaskEvent skip = new TaskEvent.Skip(
                        earlier.state() == State.DONE
                                ? "was to run only if job " + id + " did not succeed"
                                : "comes after job " + id + ", which " + Wording.happened(earlier.state()));
                job.graph.tasks.forEach(task -> tasks.apply(task, skip));
                jobs.endIfFinished(job);
                return;
            }
            waits |= earlier != null && earlier.ended() == 0;
        }
        if (!waits && !(askOthers && hooks.jobMustWait.ask(job))) {
            blocked.remove(job);
            job.blocked.set(false);
            hooks.jobUnblocked.send(job);
            world.requestGrants();
        }
    }

    private void ended(JobEntry job) {
        blocked.remove(job);
        if (!blocked.isEmpty()) {
            // From a timer, so that a long chain of skipped jobs does not become as deep a stack.
            world.after(0, () -> List.copyOf(blocked).forEach(this::check));
        }
    }
}
