package org.dandori.manager.core;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.dandori.internal.protocol.node.Admission;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.table.Migrate;

/** Takes tasks off their nodes: asks their scheduler for another, and suspends them if there is none. */
final class Evictions {
    private static final double TIME_TO_ANSWER = 0.5;

    /** A frozen task waits at least this long for its own node before it starts afresh on an idle one. */
    private static final double LEAST_WAIT_IN_PLACE = 60;

    private final World world;

    Evictions(World world) {
        this.world = world;
    }

    /** @param vacate its node, memory or GPUs are needed, so that freezing it will not do */
    void takeBack(LiveAttempt attempt, String reason, boolean vacate) {
        if (attempt.stop != null || attempt.runs.isEmpty()) {
            return;
        }
        attempt.runs.forEach(world.ahead::recall);
        if (attempt.queued()) {
            // It may have begun before the recall arrives.
            world.after(TIME_TO_ANSWER, () -> takeBack(attempt, reason, vacate));
            return;
        }
        if (attempt.task.spec.migrate() == Migrate.NEVER) {
            if (!vacate) {
                freeze(attempt, reason);
            }
            return;
        }
        attempt.eviction = reason;
        attempt.mustVacate |= vacate;
        if (attempt.task.live.size() > 1) {
            world.attempts.stop(attempt, StopReason.OUTRUN);
            return;
        }
        if (!attempt.asked) {
            attempt.asked = true;
            attempt.movesAnywhere |= attempt.job.lease == null || attempt.job.rest;
            world.tasks.changed(attempt.job, attempt.task);
            world.schedulers.hurry(attempt.job);
            world.after(TIME_TO_ANSWER, () -> {
                if (attempt.asked) {
                    suspend(attempt, attempt.eviction, attempt.mustVacate);
                }
            });
        }
    }

    /** Takes the attempt off its CPUs now, in the way that its task allows. */
    void suspend(LiveAttempt attempt, String reason, boolean vacate) {
        attempt.asked = false;
        if (attempt.stop != null || attempt.runs.isEmpty()) {
            return;
        }
        if (attempt.task.spec.migrate() != Migrate.NEVER
                && (vacate || attempt.mustVacate || attempt.saves() || attempt.queued())) {
            attempt.eviction = reason;
            world.attempts.stop(attempt, StopReason.EVICT);
        } else {
            freeze(attempt, reason);
        }
    }

    /** Freezes the attempt in place without asking anyone; it thaws when it can. */
    void freeze(LiveAttempt attempt, String reason) {
        if (attempt.stop != null || attempt.runs.isEmpty()) {
            return;
        }
        attempt.runs.forEach(world.ahead::recall);
        if (attempt.frozen) {
            return;
        }
        attempt.task.reason = reason;
        world.attempts.freeze(attempt);
        moveIfStuck(attempt);
    }

    /** Waiting as long as it has run bounds both the time and the work that a frozen task can lose. */
    void moveIfStuck(LiveAttempt attempt) {
        double since = attempt.frozenSince();
        if (attempt.task.spec.migrate() == Migrate.NEVER) {
            return;
        }
        world.after(Math.max(LEAST_WAIT_IN_PLACE, attempt.secondsRun(world.now)), () -> {
            if (attempt.frozen && attempt.frozenSince() == since && !attempt.runs.isEmpty() && !attempt.heldByUser()) {
                attempt.movesAnywhere = true;
                attempt.job.queue.update(attempt.task);
            }
        });
    }

    /** Reserves the destination, then stops the attempt where it is. */
    void move(LiveAttempt attempt, List<NodeEntry> nodes) {
        String destination = nodes.stream().map(node -> node.name).distinct().collect(Collectors.joining(", "));
        attempt.eviction = (attempt.eviction.isEmpty() ? "" : attempt.eviction + "; ") + "moved to " + destination;
        attempt.job.queue.forget(attempt.task);
        world.holds.place(Hold.Kind.MOVE, attempt.job, attempt.task, nodes);
        world.attempts.stop(attempt, StopReason.EVICT);
    }

    /** Applies what the node's admission, its owner and its agent now ask of the tasks on it. */
    void review(NodeEntry node) {
        String closed = node.name + " is " + node.whyClosed(world.now);
        boolean draining = node.admission == Admission.DRAINING && !node.letFinish;
        boolean paused = node.admission == Admission.PAUSED;
        Sample sample = node.sample;
        for (LiveAttempt attempt : node.attempts()) {
            if (!node.open()) {
                attempt.runs.forEach(world.ahead::recall);
            }
            if (paused || node.yielding()) {
                freeze(attempt, closed);
            }
            if (draining || !node.leaving.isEmpty() || (node.yielding() && sample.needsMemory())) {
                takeBack(attempt, closed, true);
            } else if (paused || (node.yielding() && (sample.leave() || ownerStays(node)))) {
                takeBack(attempt, closed, false);
            }
        }
        noteDrained(node);
        if (!node.open()) {
            world.holds.releaseAll(node.holds);
        }
        world.room.changed(node);
    }

    void noteDrained(NodeEntry node) {
        if (node.admission == Admission.DRAINING && node.runs.isEmpty()) {
            node.admission = Admission.DRAINED;
            world.outbox.save(node);
        }
    }

    /** Starts the clock after which tasks frozen for the node's owner are moved. */
    void ownerCame(NodeEntry node) {
        node.yieldingSince = world.now;
        world.after(moveAfter(node), () -> {
            if (node.yielding() && ownerStays(node) && !node.removed) {
                review(node);
            }
        });
    }

    /** Suspends the user's newest work until the rest is within a lowered quota. */
    void enforceQuota(UserEntry user) {
        List<LiveAttempt> attempts = user.jobs.stream()
                .flatMap(job -> job.live.stream())
                .sorted(Comparator.comparingDouble((LiveAttempt attempt) -> -attempt.start))
                .toList();
        Amount left = user.quotaLeft();
        for (LiveAttempt attempt : attempts) {
            if (attempt.stop != null) {
                left = left.plus(charged(attempt));
            }
        }
        for (LiveAttempt attempt : attempts) {
            attempt.runs.forEach(world.ahead::recall);
            Amount held = charged(attempt);
            boolean vacate = attempt.task.spec.migrate() != Migrate.NEVER
                    && ((left.memory() < 0 && held.memory() > 0) || (left.gpus() < 0 && held.gpus() > 0));
            if (attempt.stop == null && (vacate || (left.cpus() < 0 && held.cpus() > 0))) {
                suspend(attempt, user.name() + "'s quota was lowered", vacate);
                left = left.plus(attempt.stop != null ? held : new Amount(held.cpus(), 0, 0));
            }
        }
    }

    private static Amount charged(LiveAttempt attempt) {
        return attempt.runs.stream().map(run -> run.charged).reduce(Amount.NONE, Amount::plus);
    }

    private boolean ownerStays(NodeEntry node) {
        return world.now >= node.yieldingSince + moveAfter(node);
    }

    private double moveAfter(NodeEntry node) {
        return Objects.requireNonNull(world.rulesOf(node).moveAfter());
    }
}
