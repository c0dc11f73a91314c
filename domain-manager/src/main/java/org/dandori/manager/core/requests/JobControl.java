package org.dandori.manager.core.requests;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.SavedState;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.text.Durations;
import org.dandori.manager.core.claims.Schedulers;
import org.dandori.manager.core.failures.NewLimits;
import org.dandori.manager.core.files.FileTracker;
import org.dandori.manager.core.lifecycle.Attempts;
import org.dandori.manager.core.lifecycle.Followers;
import org.dandori.manager.core.lifecycle.JobWaits;
import org.dandori.manager.core.lifecycle.Jobs;
import org.dandori.manager.core.lifecycle.TaskEvent;
import org.dandori.manager.core.lifecycle.Tasks;
import org.dandori.manager.core.placement.Capacity;
import org.dandori.manager.core.placement.ClaimQueues;
import org.dandori.manager.core.placement.ClaimSet;
import org.dandori.manager.core.placement.Evictions;
import org.dandori.manager.core.placement.Obstacles;
import org.dandori.manager.core.placement.Reservations;
import org.dandori.manager.core.placement.SnapshotNodes;
import org.dandori.manager.core.placement.StandingClaim;
import org.dandori.manager.core.spawn.AddedTasks;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.PerJob;
import org.dandori.manager.core.state.Phase;
import org.dandori.manager.core.state.Refusals;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.World;
import org.dandori.policy.Claim;
import org.dandori.policy.Target;
import org.dandori.table.Migrate;

/** What users do to their jobs. */
public record JobControl(
        World world,
        Jobs jobs,
        JobWaits waits,
        Tasks lifecycle,
        Attempts attempts,
        Capacity capacity,
        ClaimQueues queues,
        Reservations reservations,
        Evictions evictions,
        Schedulers schedulers,
        FileTracker files,
        PerJob<AddedTasks> children) {
    /** Just short of the time that a scheduler has to name a node. */
    private static final double SCHEDULER_FIRST = 0.4;

    Done cancel(JobEntry job, String pattern) {
        return Done.of(attempts.cancel(job, children.of(job).withDescendants(job.select(pattern)), pattern.isEmpty()));
    }

    Done suspend(JobEntry job, String pattern) {
        List<TaskEntry> tasks = unfinished(job, pattern);
        if (pattern.isEmpty() && !tasks.isEmpty()) {
            job.suspended.set(true);
        }
        for (TaskEntry task : tasks) {
            if (!pattern.isEmpty()) {
                lifecycle.apply(task, new TaskEvent.Suspend());
            }
            task.live().forEach(attempt -> evictions.suspend(attempt, "suspended by its user", false));
        }
        reservations.serve();
        return Done.of(tasks.size());
    }

    Done resume(JobEntry job, String pattern) {
        if (job.suspended.get() && !pattern.isEmpty()) {
            throw Refusals.conflict("the whole of job " + job.id + " is suspended; resume the job");
        }
        List<TaskEntry> tasks = unfinished(job, pattern).stream()
                .filter(task -> task.phase().suspended() || job.suspended.get())
                .toList();
        job.suspended.set(false);
        for (TaskEntry task : tasks) {
            if (task.phase().suspended() || !(task.phase() instanceof Phase.Waiting)) {
                lifecycle.apply(task, new TaskEvent.Resume());
                task.live().forEach(evictions::moveIfStuck);
            }
        }
        queues.of(job).wakeAll();
        world.requestGrants();
        return Done.of(tasks.size());
    }

    Done retry(JobEntry job, JobRequest.Retry retry) {
        if (job.user.removed.get()) {
            throw Refusals.conflict(job.user.name() + " is no longer a user of this domain");
        }
        List<TaskEntry> causes = job.select(retry.task()).stream()
                .filter(task -> task.state() == State.FAILED || task.state() == State.CANCELLED)
                .toList();
        if (causes.isEmpty() && job.state() != State.SKIPPED) {
            return new Done(
                    0,
                    retry.task().isEmpty()
                            ? List.of()
                            : List.of("A task that was skipped runs when what it needs is retried."));
        }
        int before = job.unfinished();
        TaskEvent reopen = new TaskEvent.Reopen("");
        Followers.requireAtRest(causes);
        Optional.ofNullable(retry.limits())
                .ifPresent(
                        limits -> NewLimits.set(world, job, causes, retry.task().isEmpty(), limits));
        job.failures.set(0);
        Followers.reopenWith(lifecycle, causes);
        job.graph.tasks.stream()
                .filter(task -> task.state() == State.SKIPPED)
                .forEach(task -> lifecycle.apply(task, reopen));
        job.noteRetry(world.now);
        lifecycle.skipAllThatCannotRun(job);
        int count = job.unfinished() - before;
        if (!retry.scheduler().isEmpty()) {
            job.scheduler.set(retry.scheduler());
        }
        job.problem.set("");
        // The user may have mended what the nodes lacked.
        job.unfit.clear();
        schedulers.withdraw(job);
        job.reread.set(true);
        Optional.ofNullable(retry.afresh()).ifPresent(afresh -> files.reread(job, afresh));
        jobs.open(job);
        waits.check(job);
        jobs.endIfFinished(job);
        return Done.of(count);
    }

    Done move(JobEntry job, JobRequest.Move move) {
        List<TaskEntry> tasks = job.select(move.task());
        if (tasks.size() != 1) {
            throw Refusals.badInput("name one task to move, as JOB/TASK");
        }
        TaskEntry task = tasks.get(0);
        LiveAttempt attempt = task.soleAttempt();
        if (task.like().migrate() == Migrate.NEVER) {
            throw Refusals.conflict("task " + task.quoted() + " has migrate: never");
        }
        if (attempt == null || attempt.suspendedByUser() || task.reservation != null) {
            throw Refusals.conflict("task " + task.quoted() + " is "
                    + (task.state() == State.RUNNING
                            ? "being stopped or raced by a copy"
                            : task.state().word())
                    + ", so it cannot be moved now");
        }
        Target target = move.node().isEmpty() ? Target.ANY : Target.node(world.node(move.node()).name);
        StandingClaim claim = new StandingClaim(task, Claim.Purpose.MOVE, target, 0, List.of());
        // Whoever names a node gets it, even at the cost of a snapshot.
        ClaimSet.Shape shape = move.node().isEmpty()
                ? queues.of(job).shape(claim)
                : queues.of(job).shape(claim, Set.of());
        List<NodeEntry> nodes = capacity.find(task, shape, target);
        if (nodes.isEmpty()) {
            throw Refusals.conflict(
                    move.node().isEmpty()
                            ? "no other node has room for task " + task.quoted()
                                    + (task.like().migrate() == Migrate.SNAPSHOT && attempt.saves()
                                            ? " and can restore its snapshot; name a node to start it afresh there"
                                            : "")
                            : "task " + task.quoted() + " cannot move to " + move.node() + ": "
                                    + Obstacles.between(task, world.node(move.node()), world.now));
        }
        SavedState earlier = task.saved();
        double work = attempt.secondsRun(world.now) + (earlier == null ? 0 : earlier.seconds());
        boolean keepsWork = attempt.saves() && SnapshotNodes.keepsWork(task, nodes.get(0));
        if (move.node().isEmpty()) {
            evictions.takeBack(attempt, "its user asked", false);
            world.after(SCHEDULER_FIRST, () -> {
                if (attempt.asked && !attempt.runs.isEmpty()) {
                    attempt.movesAnywhere = true;
                    queues.of(job).withdraw(task);
                }
            });
        } else {
            evictions.move(attempt, nodes);
        }
        return keepsWork
                ? Done.of(1)
                : Done.of(1, "it starts afresh there, and its " + Durations.format(work) + " of work are lost");
    }

    Done setPolicy(JobEntry job, String policy) {
        if (job.hasEnded()) {
            throw Refusals.conflict("job " + job.id + " has ended");
        }
        if (job.policy.get().equals(policy) && job.leased) {
            // The same name may be a file that was mended, which a scheduler loads when it is given the job afresh.
            schedulers.offerAgain(job);
        }
        job.policy.set(policy);
        job.problem.set("");
        schedulers.hurry(job);
        return job.leased
                ? Done.of(1)
                : Done.of(1, "no scheduler has job " + job.id + " now; the policy applies when one does");
    }

    private static List<TaskEntry> unfinished(JobEntry job, String pattern) {
        return job.select(pattern).stream()
                .filter(task -> !task.state().ended())
                .toList();
    }
}
