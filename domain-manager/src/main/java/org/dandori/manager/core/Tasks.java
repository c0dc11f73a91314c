package org.dandori.manager.core;

import java.util.ArrayDeque;
import org.dandori.internal.protocol.job.State;

/** Keeps each task's state, its job's totals and its dependents in step. */
final class Tasks {
    private final World world;

    Tasks(World world) {
        this.world = world;
    }

    /** Something about the task changed that must be stored. */
    void changed(JobEntry job, TaskEntry task) {
        world.outbox.save(job, task);
        refresh(job, task);
    }

    /** Something about the task changed that a restart would work out again. */
    void refresh(JobEntry job, TaskEntry task) {
        if (!task.state.ended()) {
            setState(job, task, unfinishedState(task));
        }
        job.queue.update(task);
        job.log.add(task);
    }

    void end(JobEntry job, TaskEntry task, State state, String reason) {
        settle(job, task, state, reason);
        world.outbox.save(job, task);
        if (state == State.DONE) {
            new TemporaryFiles(world, job).taskDone(task);
            for (TaskEntry dependent : task.dependents) {
                if (--dependent.unmet == 0) {
                    refresh(job, dependent);
                }
            }
        } else if (!job.cancelled) {
            skipDependents(job, task);
        }
        world.jobs.endIfFinished(job);
    }

    /** Ends a task without a row of its own or any effect on others, as when its whole job is cancelled. */
    void settle(JobEntry job, TaskEntry task, State state, String reason) {
        setState(job, task, state);
        task.reason = reason;
        task.parked = false;
        task.held = false;
        if (task.hold != null) {
            world.holds.release(task.hold);
        }
        world.joins.taskEnded(task);
        world.overlaps.changed();
        refresh(job, task);
    }

    void skipDependents(JobEntry job, TaskEntry cause) {
        if (cause.dependents.isEmpty()) {
            return;
        }
        String reason = "needs " + cause.quoted() + ", which "
                + (cause.state == State.FAILED ? "failed" : "was " + cause.state.word());
        ArrayDeque<TaskEntry> pending = new ArrayDeque<>(cause.dependents);
        while (!pending.isEmpty()) {
            TaskEntry task = pending.remove();
            if (!task.state.ended() && task.live.isEmpty()) {
                settle(job, task, State.SKIPPED, reason);
                pending.addAll(task.dependents);
            }
        }
    }

    /** Makes an ended task wait again, with all its retries. */
    void reopen(JobEntry job, TaskEntry task) {
        boolean wasDone = task.state == State.DONE;
        setState(job, task, State.WAITING);
        task.reused = false;
        task.reason = "";
        task.failures = 0;
        task.losses = 0;
        if (wasDone) {
            for (TaskEntry dependent : task.dependents) {
                dependent.unmet++;
                refresh(job, dependent);
            }
        }
        if (task.stored) {
            world.outbox.save(job, task);
        }
        refresh(job, task);
    }

    private static State unfinishedState(TaskEntry task) {
        State state = task.held || task.parked ? State.SUSPENDED : State.WAITING;
        for (LiveAttempt attempt : task.live) {
            if (attempt.frozen) {
                state = State.SUSPENDED;
            } else if (!attempt.queued()) {
                return State.RUNNING;
            }
        }
        return state;
    }

    private static void setState(JobEntry job, TaskEntry task, State state) {
        job.tally(task.state, -1);
        job.tally(state, 1);
        job.workDone += Boolean.compare(state.ended(), task.state.ended()) * task.spec.work();
        if (task.reused) {
            job.reused += Boolean.compare(state == State.DONE, task.state == State.DONE);
        }
        task.state = state;
    }
}
