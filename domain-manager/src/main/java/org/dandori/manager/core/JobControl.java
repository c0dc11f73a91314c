package org.dandori.manager.core;

import java.util.List;
import java.util.Optional;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.text.Durations;
import org.dandori.policy.Claim;
import org.dandori.policy.Target;
import org.dandori.table.Migrate;

/** What users do to their jobs. */
final class JobControl {
    /** Just short of the time that a scheduler has to name a node. */
    private static final double SCHEDULER_FIRST = 0.4;

    private final World world;

    JobControl(World world) {
        this.world = world;
    }

    Done cancel(JobEntry job, String pattern) {
        List<TaskEntry> tasks = job.offspring.withDescendants(job.select(pattern)).stream()
                .filter(task -> !task.state.ended())
                .toList();
        if (pattern.isEmpty() && !tasks.isEmpty()) {
            job.cancelled = true;
            world.outbox.save(job);
        }
        for (TaskEntry task : tasks) {
            if (!task.live.isEmpty()) {
                task.live.forEach(attempt -> world.attempts.stop(attempt, StopReason.CANCEL));
            } else if (job.cancelled) {
                world.tasks.settle(job, task, State.CANCELLED, "");
            } else if (!task.state.ended()) {
                world.tasks.end(job, task, State.CANCELLED, "");
            }
        }
        world.jobs.endIfFinished(job);
        return Done.of(tasks.size());
    }

    Done suspend(JobEntry job, String pattern) {
        List<TaskEntry> tasks = unfinished(job, pattern);
        if (pattern.isEmpty() && !tasks.isEmpty()) {
            job.held = true;
            world.outbox.save(job);
        }
        for (TaskEntry task : tasks) {
            if (!pattern.isEmpty()) {
                task.held = true;
                world.tasks.changed(job, task);
            }
            task.live.forEach(attempt -> world.evictions.suspend(attempt, "suspended by its user", false));
        }
        world.holds.serve();
        return Done.of(tasks.size());
    }

    Done resume(JobEntry job, String pattern) {
        if (job.held && !pattern.isEmpty()) {
            throw Refusals.conflict("the whole of job " + job.id + " is suspended; resume the job");
        }
        List<TaskEntry> tasks = unfinished(job, pattern).stream()
                .filter(task -> task.held || job.held)
                .toList();
        if (job.held) {
            job.held = false;
            world.outbox.save(job);
        }
        for (TaskEntry task : tasks) {
            if (task.held || !task.live.isEmpty() || task.parked) {
                task.held = false;
                task.reason = task.live.isEmpty() && !task.parked ? "" : "resumed by its user";
                world.tasks.changed(job, task);
                task.live.forEach(world.evictions::moveIfStuck);
            }
        }
        job.queue.wakeAll();
        world.granter.lookAgain();
        return Done.of(tasks.size());
    }

    Done retry(JobEntry job, JobRequest.Retry retry) {
        if (job.user.removed) {
            throw Refusals.conflict(job.user.name() + " is no longer a user of this domain");
        }
        List<TaskEntry> causes = job.select(retry.task()).stream()
                .filter(task -> task.state == State.FAILED || task.state == State.CANCELLED)
                .toList();
        if (causes.isEmpty() && job.state() != State.SKIPPED) {
            return new Done(
                    0,
                    retry.task().isEmpty()
                            ? List.of()
                            : List.of("A task that was skipped runs when what it needs is retried."));
        }
        int before = job.unfinished();
        causes.forEach(task -> world.tasks.reopen(job, task));
        for (TaskEntry task : job.graph.tasks) {
            if (task.state == State.SKIPPED) {
                world.tasks.reopen(job, task);
            } else if (task.state == State.CANCELLED && job.cancelled) {
                // Until now the job's flag stood for its row.
                world.outbox.save(job, task);
            }
        }
        job.cancelled = false;
        job.graph.tasks.stream()
                .filter(task -> task.state == State.FAILED || task.state == State.CANCELLED)
                .forEach(task -> world.tasks.skipDependents(job, task));
        int count = job.unfinished() - before;
        if (!retry.scheduler().isEmpty()) {
            job.scheduler = retry.scheduler();
        }
        job.problem = "";
        // The user may have mended what the nodes lacked.
        job.bars.clear();
        world.schedulers.withdraw(job);
        job.reread = true;
        job.noteRetry(world.now);
        Optional.ofNullable(retry.afresh()).ifPresent(afresh -> reread(job, afresh));
        world.jobs.open(job);
        world.jobs.checkGate(job);
        world.jobs.endIfFinished(job);
        return Done.of(count);
    }

    private void reread(JobEntry job, JobRequest.Afresh afresh) {
        for (JobRequest.Revision revision : afresh.tasks()) {
            TaskEntry task = job.graph.byId.get(revision.task());
            if (task != null && task.state != State.DONE && task.live.isEmpty()) {
                task.revise(revision);
                job.usesFiles = true;
                job.paths.revised(task);
                world.outbox.save(job, task);
            }
        }
        new Rereading(job, afresh.origin())
                .apply(
                        job.graph.tasks.stream()
                                .filter(task -> task.state != State.DONE && task.live.isEmpty())
                                .toList(),
                        afresh.files());
        world.jobs.setOrigin(job, afresh.mark(), afresh.origin());
    }

    Done move(JobEntry job, JobRequest.Move move) {
        List<TaskEntry> tasks = job.select(move.task());
        if (tasks.size() != 1) {
            throw Refusals.badInput("name one task to move, as JOB/TASK");
        }
        TaskEntry task = tasks.get(0);
        LiveAttempt attempt = task.soleAttempt();
        if (task.spec.migrate() == Migrate.NEVER) {
            throw Refusals.conflict("task " + task.quoted() + " has migrate: never");
        }
        if (attempt == null || attempt.heldByUser() || task.hold != null) {
            throw Refusals.conflict("task " + task.quoted() + " is "
                    + (task.state == State.RUNNING ? "being stopped or raced by a copy" : task.state.word())
                    + ", so it cannot be moved now");
        }
        Target target = move.node().isEmpty() ? Target.ANY : Target.node(world.node(move.node()).name);
        Bucket.Shape shape = job.queue.shape(new StandingClaim(task, Claim.Purpose.MOVE, target, 0, List.of()));
        List<NodeEntry> nodes = world.room.find(job, task, shape, target);
        if (nodes.isEmpty()) {
            throw Refusals.conflict(
                    move.node().isEmpty()
                            ? "no other node has room for task " + task.quoted()
                            : "task " + task.quoted() + " cannot move to " + move.node() + ": "
                                    + new Explanations(world, job).obstacle(task, world.node(move.node())));
        }
        if (move.node().isEmpty()) {
            world.evictions.takeBack(attempt, "its user asked", false);
            world.after(SCHEDULER_FIRST, () -> {
                if (attempt.asked && !attempt.runs.isEmpty()) {
                    attempt.movesAnywhere = true;
                    job.queue.withdraw(task);
                }
            });
        } else {
            world.evictions.move(attempt, nodes);
        }
        return attempt.saves()
                ? Done.of(1)
                : new Done(
                        1,
                        List.of("it starts afresh there, and its " + Durations.format(attempt.secondsRun(world.now))
                                + " of work are lost"));
    }

    Done setPolicy(JobEntry job, String policy) {
        if (job.ended > 0) {
            throw Refusals.conflict("job " + job.id + " has ended");
        }
        if (job.policy.equals(policy) && job.lease != null) {
            // The same name may be a file that was mended, which a scheduler loads when it is given the job afresh.
            world.schedulers.withdraw(job);
            world.schedulers.offer(job);
        }
        job.policy = policy;
        job.problem = "";
        world.outbox.save(job);
        world.schedulers.hurry(job);
        return job.lease != null
                ? Done.of(1)
                : new Done(1, List.of("no scheduler holds job " + job.id + " now; the policy applies when one does"));
    }

    private static List<TaskEntry> unfinished(JobEntry job, String pattern) {
        return job.select(pattern).stream().filter(task -> !task.state.ended()).toList();
    }
}
