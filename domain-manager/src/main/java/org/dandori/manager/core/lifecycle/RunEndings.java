package org.dandori.manager.core.lifecycle;

import java.util.List;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.TaskLimits;
import org.dandori.manager.core.output.StopReason;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.Wording;
import org.dandori.manager.core.state.World;

/** Follows runs to their end, and ends an attempt with its last run. */
public final class RunEndings {
    private final World world;
    private final Hooks hooks;
    private final Jobs jobs;
    private final Tasks tasks;
    private final Attempts attempts;

    public RunEndings(World world, Hooks hooks, Jobs jobs, Tasks tasks, Attempts attempts) {
        this.world = world;
        this.hooks = hooks;
        this.jobs = jobs;
        this.tasks = tasks;
        this.attempts = attempts;
        hooks.attemptStopping.listen(this::abandonIfUnwanted);
    }

    /** Nobody waits for a node that is away to stop an attempt whose result no longer matters. */
    public void abandonIfUnwanted(LiveAttempt attempt) {
        if (attempt.stop() == StopReason.CANCEL || attempt.stop() == StopReason.OUTRUN) {
            abandonUnreachable(attempt);
        }
    }

    public void ended(LiveRun run, FromAgent.Exited exit) {
        if (run.ended) {
            return;
        }
        LiveAttempt attempt = run.attempt;
        TaskEntry task = attempt.task;
        run.end();
        world.runs.remove(run.number);
        hooks.runChanged.send(run);
        passRoomOn(run);
        attempts.account(attempt);
        Ending ending = attempts.runFiles.review(run, exit);
        if (attempt.stop() == StopReason.REQUEUE
                && (ending.kind() == Ending.Kind.DONE || ending.kind() == Ending.Kind.FAILED)) {
            ending = ending.as(Ending.Kind.STOPPED, "");
        }
        Ending.Kind kind = ending.kind();
        hooks.runEnded.send(new Hooks.RunEnded(run, ending));
        if (kind.unfit() && task.job.unfit.add(task, run.node.name, kind, ending.message())) {
            hooks.nodeFoundUnfit.send(task.job);
        }
        if (exit.saved() != null && !task.state().ended()) {
            task.setSaved(exit.saved().madeOn(run.node.inventory()));
        } else if (exit.stateUnusable()) {
            attempts.giveUpState(attempt, "its saved state could not be restored on " + run.node.name);
        }
        Ending counting = attempt.rankEnded(
                kind == Ending.Kind.FAILED && attempt.placements.size() > 1 ? naming(run, ending) : ending);
        if (attempt.runs.isEmpty()) {
            conclude(attempt, counting);
        } else if (!kind.succeeded() && attempt.stop() == null) {
            attempts.stop(attempt, StopReason.RANK_FAILED);
        } else {
            tasks.refresh(task);
        }
    }

    private static Ending naming(LiveRun rank, Ending ending) {
        String what = ending.message().isEmpty()
                ? " ended first, with " + Wording.status(ending, "")
                : ": " + ending.message();
        return ending.as(ending.kind(), "rank " + rank.rank + " on " + rank.node.name + what);
    }

    private void conclude(LiveAttempt attempt, Ending how) {
        Ending reported = how;
        if (attempt.stop() == StopReason.LIMIT) {
            reported = how.kind().succeeded() ? how : how.as(Ending.Kind.FAILED, attempt.eviction.get());
            attempt.eviction.set("");
        }
        TaskEntry task = attempt.task;
        boolean decides = !task.state().ended() && task.live().size() == 1 && !attempt.cancelled();
        long moreMemory = decides ? MemoryGrowth.next(world, task, reported) : 0;
        Ending ending = decides ? MemoryGrowth.explained(task, reported, moreMemory) : reported;
        TaskEvent.AttemptEnded event = new TaskEvent.AttemptEnded(attempt, ending);
        task.job.live.remove(attempt);
        attempt.setFrozen(false, world.now);
        task.record(attempt, ending, world.now);
        hooks.attemptEnding.send(event);
        if (moreMemory > 0) {
            task.setLimits(new TaskLimits(moreMemory, null));
        } else if (decides) {
            charge(attempt, ending);
        }
        boolean wins = !task.state().ended() && ending.kind().succeeded();
        tasks.apply(task, event);
        if (wins) {
            task.live().forEach(loser -> attempts.stop(loser, StopReason.OUTRUN));
        } else if (decides && ending.kind() == Ending.Kind.RECALLED) {
            hooks.attemptRecalled.send(attempt);
        } else if (decides && ending.kind().unfit()) {
            tasks.failIfUnfitEverywhere(task);
        }
        jobs.endIfFinished(task.job);
    }

    /** A task's own failure costs it a retry. Otherwise its job loses the work that no checkpoint holds. */
    private void charge(LiveAttempt attempt, Ending ending) {
        TaskEntry task = attempt.task;
        boolean evicted = attempt.wasEvicted(ending);
        if (ending.kind() == Ending.Kind.FAILED && !evicted) {
            if (attempt.stop() == StopReason.LIMIT
                    || (ending.outOfMemory() && task.spec().memoryMax() > 0)) {
                task.useUpRetries();
            } else {
                task.countFailure();
            }
        } else if (ending.kind() == Ending.Kind.LOST) {
            task.countLoss();
        }
        if (Transitions.isMishap(ending.kind()) || (evicted && ending.kind() != Ending.Kind.SAVED)) {
            double lost = Math.max(0, ending.seconds() - attempt.secondsSaved)
                    * task.like().cpus()
                    * task.like().ranks();
            task.job.lostSeconds.set(task.job.lostSeconds.get() + lost);
            hooks.workLost.send(new Hooks.WorkLost(attempt, lost));
        }
    }

    /** Gives up on a run whose agent cannot report it. */
    public void lose(LiveRun run, String why) {
        double seconds = run.predecessor != null ? 0 : run.attempt.secondsRun(world.now);
        // A queued run was only a bystander, so it does not count towards its task's losses.
        Ending.Kind kind = run.predecessor != null || run.node.removed ? Ending.Kind.ABANDONED : Ending.Kind.LOST;
        ended(run, FromAgent.Exited.of(run.number, Ending.of(kind, why, seconds)));
    }

    /** Ends the runs on nodes that are away. An agent that returns kills them. */
    private void abandonUnreachable(LiveAttempt attempt) {
        for (LiveRun run : List.copyOf(attempt.runs)) {
            // What is queued behind it needs its room to stay counted, as the run may still be going.
            if (!run.node.up() && (run.successor == null || run.successor.attempt.stop() != null)) {
                LiveRun successor = run.successor;
                if (successor != null) {
                    abandonUnreachable(successor.attempt);
                }
                ended(
                        run,
                        FromAgent.Exited.of(
                                run.number, Ending.of(Ending.Kind.STOPPED, "", attempt.secondsRun(world.now))));
                if (run.predecessor != null && run.predecessor.attempt.stop() == StopReason.CANCEL) {
                    abandonUnreachable(run.predecessor.attempt);
                }
            }
        }
    }

    private void passRoomOn(LiveRun run) {
        LiveRun predecessor = run.predecessor;
        LiveRun successor = run.successor;
        if (predecessor != null) {
            predecessor.successor = successor;
            hooks.runChanged.send(predecessor);
        }
        if (successor != null) {
            successor.queueBehind(predecessor);
            if (predecessor == null) {
                successor.attempt.start = world.now;
                attempts.account(successor.attempt);
                tasks.refresh(successor.attempt.task);
                hooks.runBegan.send(successor);
            }
        }
    }
}
