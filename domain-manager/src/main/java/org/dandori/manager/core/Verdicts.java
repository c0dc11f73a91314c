package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.node.OwnerTime;
import org.dandori.table.Migrate;
import org.dandori.table.Task;

/** Decides what becomes of a task when an attempt ends. The whole lifecycle's choices are here. */
final class Verdicts {
    static final String ENDED_FIRST = " ended first";

    private static final int ATTEMPTS_KEPT = 20;
    private static final int MOST_LOSSES = 5;
    private static final int MOST_MISHAPS = 20;

    private final World world;

    Verdicts(World world) {
        this.world = world;
    }

    void runEnded(Run run, FromAgent.Exited exit) {
        LiveAttempt attempt = run.attempt;
        JobEntry job = attempt.job;
        TaskEntry task = attempt.task;
        Ending ending = job.catalog.review(run, exit);
        Ending.Kind kind = ending.kind();
        world.agents.judge(run.node, ending);
        if (kind.unfit() && job.bars.add(task, run.node.name, kind, ending.message())) {
            job.queue.wakeAll();
            world.schedulers.hurry(job);
        }
        if (exit.saved() != null && !task.state.ended()) {
            task.saved = exit.saved();
        }
        Ending earlier = attempt.verdict;
        if (earlier == null || (earlier.kind().succeeded() && !kind.succeeded())) {
            attempt.verdict =
                    kind == Ending.Kind.FAILED && attempt.placements.size() > 1 ? naming(run, ending) : ending;
        }

        if (attempt.runs.isEmpty()) {
            conclude(attempt, Objects.requireNonNull(attempt.verdict));
        } else if (!kind.succeeded() && attempt.stop == null) {
            world.attempts.stop(attempt, StopReason.RANK_FAILED);
        } else {
            world.tasks.changed(job, task);
        }
    }

    private static Ending naming(Run rank, Ending ending) {
        String who = "rank " + rank.rank + " on " + rank.node.name;
        return ending.as(ending.kind(), ending.message().isEmpty() ? who + ENDED_FIRST : who + ": " + ending.message());
    }

    /** Fails a task that every node which might have run it has turned down. An old agent is waited for. */
    boolean failIfUnfitEverywhere(JobEntry job, TaskEntry task) {
        Map<String, String> reasons = job.bars.reasons(task);
        if (reasons.isEmpty()) {
            return false;
        }
        long ranks = 0;
        for (NodeEntry node : world.nodes.values()) {
            boolean mayReturn = node.up() || node.leaseEnd > world.now;
            if (mayReturn && !reasons.containsKey(node.name) && Room.suitsOnceUpgraded(job, task, node)) {
                ranks += node.capacity().count(node.demand(task.spec));
            }
            if (ranks >= task.spec.ranks()) {
                return false;
            }
        }
        String some = reasons.entrySet().stream()
                .limit(3)
                .map(bar -> "on " + bar.getKey() + ", " + bar.getValue())
                .collect(Collectors.joining("; "));
        world.tasks.end(
                job, task, State.FAILED, "no node can run it: " + some + (reasons.size() > 3 ? "; and so on" : ""));
        return true;
    }

    private void conclude(LiveAttempt attempt, Ending ending) {
        JobEntry job = attempt.job;
        TaskEntry task = attempt.task;
        task.live = task.live.stream().filter(other -> !other.equals(attempt)).toList();
        job.live.remove(attempt);
        job.user.frozen.remove(attempt);
        world.joins.attemptEnded(attempt);
        if (attempt.frozen) {
            attempt.setFrozen(false, world.now);
        }
        if (ending.kind() == Ending.Kind.RECALLED) {
            task.attemptCount--;
        } else {
            keep(attempt, ending);
        }
        if (task.state.ended()) {
            world.tasks.changed(job, task);
            world.jobs.endIfFinished(job);
        } else if (ending.kind().succeeded()) {
            succeed(attempt, ending);
        } else if (attempt.stop == StopReason.CANCEL || job.cancelled) {
            if (task.live.isEmpty()) {
                world.tasks.end(job, task, State.CANCELLED, "");
            } else {
                world.tasks.changed(job, task);
            }
        } else if (!task.live.isEmpty()) {
            world.tasks.changed(job, task);
        } else {
            tryAgainOrFail(attempt, ending);
        }
    }

    private void keep(LiveAttempt attempt, Ending ending) {
        TaskEntry task = attempt.task;
        List<Attempt> attempts = new ArrayList<>(task.attempts);
        // The attempt that counted stays last, whenever the copy that it beat ends.
        int place = task.state == State.DONE && !attempts.isEmpty() ? attempts.size() - 1 : attempts.size();
        attempts.add(place, attempt.toRecord(world.now, ending));
        task.attempts = List.copyOf(attempts.subList(Math.max(0, attempts.size() - ATTEMPTS_KEPT), attempts.size()));
        world.shares.attemptEnded(attempt.job.user, ending.seconds());
    }

    private void succeed(LiveAttempt attempt, Ending ending) {
        JobEntry job = attempt.job;
        TaskEntry task = attempt.task;
        task.reused = ending.kind() == Ending.Kind.REUSED;
        task.saved = null;
        if (!task.reused) {
            world.ahead.finished(job, task, ending.seconds());
        }
        world.tasks.end(job, task, State.DONE, "");
        task.live.forEach(loser -> world.attempts.stop(loser, StopReason.OUTRUN));
    }

    private void tryAgainOrFail(LiveAttempt attempt, Ending ending) {
        JobEntry job = attempt.job;
        TaskEntry task = attempt.task;
        String where = attempt.nodeNames();
        String failure = "";
        switch (ending.kind()) {
            case DONE, REUSED -> throw new IllegalStateException("a success is not tried again");
            case FAILED -> {
                if (attempt.stop == StopReason.EVICT || attempt.mustVacate) {
                    // Whatever status it ended with, its node was being taken from it.
                    park(attempt, ending);
                } else {
                    task.saved = null;
                    failure = ++task.failures > task.spec.retries()
                            ? Explanations.of(ending) + " on " + where
                                    + (ending.remark().isEmpty() ? "" : "; " + ending.remark())
                            : "";
                }
            }
            case STOPPED, SAVED -> park(attempt, ending);
            case RECALLED -> {
                if (attempt.claim != null && job.lease != null) {
                    job.queue.place(attempt.claim);
                }
            }
            case LOST, ABANDONED, NODE_FAULT, INPUT_LOST -> {
                countLoss(attempt, ending);
                String cause = ending.message().isEmpty() ? "" : ": " + ending.message();
                if (task.spec.migrate() == Migrate.NEVER
                        && (ending.kind() == Ending.Kind.LOST || ending.seconds() > 0)) {
                    failure = "lost on " + where + cause + "; with migrate: never it is not run twice";
                } else if (ending.kind() == Ending.Kind.LOST && ++task.losses >= MOST_LOSSES) {
                    failure = "its node went down " + task.losses + " times while it ran, last " + where + cause;
                } else if (task.attemptCount >= MOST_MISHAPS + task.spec.retries()
                        && ending.kind() == Ending.Kind.INPUT_LOST) {
                    failure = "its inputs could not be fetched to " + where + cause;
                }
            }
            case UNFIT, UNFIT_ALIKE, UNFIT_JOB -> {
                if (failIfUnfitEverywhere(job, task)) {
                    return;
                }
            }
        }
        if (failure.isEmpty()) {
            world.tasks.changed(job, task);
        } else {
            world.tasks.end(job, task, State.FAILED, failure);
        }
    }

    private void park(LiveAttempt attempt, Ending ending) {
        attempt.task.parked = true;
        attempt.task.reason = attempt.eviction;
        if (ending.kind() != Ending.Kind.SAVED) {
            countLoss(attempt, ending);
        }
    }

    /** What a periodic checkpoint of this attempt holds is not lost. */
    private void countLoss(LiveAttempt attempt, Ending ending) {
        Task spec = attempt.task.spec;
        double seconds = Math.max(0, ending.seconds() - attempt.secondsSaved);
        if (seconds > 0) {
            attempt.job.lostSeconds += seconds * spec.cpus() * spec.ranks();
            world.outbox.save(attempt.job);
            if (attempt.placements.stream()
                    .map(place -> world.nodes.get(place.node()))
                    .anyMatch(node -> node != null && node.up() && node.yielding())) {
                world.shares.takenBack(attempt.job.user, new OwnerTime(0, 0, seconds * spec.cpus() * spec.ranks()));
            }
        }
    }
}
