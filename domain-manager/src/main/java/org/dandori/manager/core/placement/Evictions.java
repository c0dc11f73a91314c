package org.dandori.manager.core.placement;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.dandori.internal.protocol.node.Admission;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.manager.core.lifecycle.Attempts;
import org.dandori.manager.core.lifecycle.Hook;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.lifecycle.Tasks;
import org.dandori.manager.core.output.StopReason;
import org.dandori.manager.core.state.Amount;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.QuotaHolder;
import org.dandori.manager.core.state.Reservation;
import org.dandori.manager.core.state.World;
import org.dandori.table.Migrate;

/** Takes tasks off their nodes: asks their scheduler for another, and suspends them if there is none. */
public final class Evictions {
    private static final double TIME_TO_ANSWER = 0.5;

    /** A frozen task waits at least this long for its own node before it starts afresh on an idle one. */
    private static final double LEAST_WAIT_IN_PLACE = 60;

    /** One of the job's tasks needs another node, and the time to name one is running. */
    public final Hook<JobEntry> nodeWanted = new Hook<>();

    private final World world;
    private final Tasks tasks;
    private final Attempts attempts;
    private final Capacity capacity;
    private final ClaimQueues queues;
    private final Reservations reservations;

    public Evictions(
            World world,
            Hooks hooks,
            Tasks tasks,
            Attempts attempts,
            Capacity capacity,
            ClaimQueues queues,
            Reservations reservations) {
        this.world = world;
        this.tasks = tasks;
        this.attempts = attempts;
        this.capacity = capacity;
        this.queues = queues;
        this.reservations = reservations;
        hooks.runEnded.listen(ended -> noteDrained(ended.run().node));
        hooks.attemptRestored.listen(attempt -> {
            if (attempt.frozen()) {
                moveIfStuck(attempt);
            }
        });
    }

    /** @param vacate its node, memory or GPUs are needed, so that freezing it will not do */
    public void takeBack(LiveAttempt attempt, String reason, boolean vacate) {
        if (attempt.stop() != null || attempt.runs.isEmpty()) {
            return;
        }
        attempt.runs.forEach(attempts::recall);
        if (attempt.queued()) {
            // It may have begun before the recall arrives.
            world.after(TIME_TO_ANSWER, () -> takeBack(attempt, reason, vacate));
            return;
        }
        if (attempt.task.like().migrate() == Migrate.NEVER) {
            if (!vacate) {
                freeze(attempt, reason);
            }
            return;
        }
        attempt.eviction.set(reason);
        attempt.mustVacate |= vacate;
        if (attempt.task.live().size() > 1) {
            attempts.stop(attempt, StopReason.OUTRUN);
            return;
        }
        if (!attempt.asked) {
            attempt.asked = true;
            attempt.movesAnywhere |= !attempt.job.leased || queues.of(attempt.job).rest;
            tasks.refresh(attempt.task);
            nodeWanted.send(attempt.job);
            world.after(TIME_TO_ANSWER, () -> {
                if (attempt.asked) {
                    suspend(attempt, attempt.eviction.get(), attempt.mustVacate);
                }
            });
        }
    }

    /** Takes the attempt off its CPUs now, in the way that its task allows. */
    public void suspend(LiveAttempt attempt, String reason, boolean vacate) {
        attempt.asked = false;
        if (attempt.stop() != null || attempt.runs.isEmpty()) {
            return;
        }
        if (attempt.task.like().migrate() != Migrate.NEVER
                && (vacate || attempt.mustVacate || attempt.saves() || attempt.queued())) {
            attempt.eviction.set(reason);
            attempts.stop(attempt, StopReason.EVICT);
        } else {
            freeze(attempt, reason);
        }
    }

    /** Freezes the attempt in place without asking anyone; it thaws when it can. */
    void freeze(LiveAttempt attempt, String reason) {
        if (attempt.stop() != null || attempt.runs.isEmpty()) {
            return;
        }
        attempt.runs.forEach(attempts::recall);
        if (attempt.frozen()) {
            return;
        }
        attempts.freeze(attempt, reason);
        moveIfStuck(attempt);
    }

    /** Waiting as long as it has run bounds both the time and the work that a frozen task can lose. */
    public void moveIfStuck(LiveAttempt attempt) {
        double since = attempt.frozenSince();
        if (attempt.task.like().migrate() == Migrate.NEVER || (attempt.frozenForFairness.get() && !attempt.saves())) {
            return;
        }
        world.after(Math.max(LEAST_WAIT_IN_PLACE, attempt.saves() ? 0 : attempt.secondsRun(world.now)), () -> {
            if (attempt.frozen()
                    && attempt.frozenSince() == since
                    && !attempt.runs.isEmpty()
                    && !attempt.suspendedByUser()) {
                attempt.movesAnywhere = true;
                queues.update(attempt.task);
            }
        });
    }

    /** Reserves the destination, then stops the attempt where it is. */
    public void move(LiveAttempt attempt, List<NodeEntry> nodes) {
        String destination = nodes.stream().map(node -> node.name).distinct().collect(Collectors.joining(", "));
        attempt.eviction.set(
                (attempt.eviction.get().isEmpty() ? "" : attempt.eviction.get() + "; ") + "moved to " + destination);
        queues.of(attempt.job).forget(attempt.task);
        reservations.place(Reservation.Kind.MOVE, attempt.task, nodes);
        attempts.stop(attempt, StopReason.EVICT);
    }

    /** Applies what the node's admission, its owner and its agent now ask of the tasks on it. */
    public void review(NodeEntry node) {
        String closed = node.name + " is " + node.whyClosed(world.now);
        boolean draining = node.admission.get() == Admission.DRAINING && !node.letFinish.get();
        boolean paused = node.admission.get() == Admission.PAUSED;
        Sample sample = node.sample;
        for (LiveAttempt attempt : node.attempts()) {
            if (!node.open()) {
                attempt.runs.forEach(attempts::recall);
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
            reservations.releaseAll(node.reservations);
        }
        capacity.changed(node);
    }

    private static void noteDrained(NodeEntry node) {
        if (node.admission.get() == Admission.DRAINING && node.runs.isEmpty()) {
            node.admission.set(Admission.DRAINED);
        }
    }

    /** Starts the clock after which tasks frozen for the node's owner are moved. */
    public void ownerCame(NodeEntry node) {
        node.yieldingSince = world.now;
        world.after(moveAfter(node), () -> {
            if (node.yielding() && ownerStays(node) && !node.removed) {
                review(node);
            }
        });
    }

    /** Suspends the newest work of a user or a team until the rest is within a lowered quota. */
    public void enforceQuota(QuotaHolder holder) {
        List<LiveAttempt> newestFirst = holder.attempts()
                .sorted(Comparator.comparingDouble((LiveAttempt attempt) -> -attempt.start))
                .toList();
        // What is measured is judged when it is next reported.
        Amount left = holder.limit()
                .minus(holder.users().stream().map(user -> user.inUse).reduce(Amount.NONE, Amount::plus));
        for (LiveAttempt attempt : newestFirst) {
            if (attempt.stop() != null) {
                left = left.plus(charged(attempt));
            }
        }
        for (LiveAttempt attempt : newestFirst) {
            attempt.runs.forEach(attempts::recall);
            Amount used = charged(attempt);
            boolean vacate = attempt.task.like().migrate() != Migrate.NEVER
                    && ((left.memory() < 0 && used.memory() > 0) || (left.gpus() < 0 && used.gpus() > 0));
            if (attempt.stop() == null && (vacate || (left.cpus() < 0 && used.cpus() > 0))) {
                suspend(attempt, holder.title() + "'s quota was lowered", vacate);
                left = left.plus(attempt.stop() != null ? used : Amount.ofCpus(used.cpus()));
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
