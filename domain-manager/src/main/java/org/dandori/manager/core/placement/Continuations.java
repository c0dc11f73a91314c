package org.dandori.manager.core.placement;

import java.util.LinkedHashMap;
import java.util.Map;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.node.Admission;
import org.dandori.manager.core.lifecycle.Attempts;
import org.dandori.manager.core.lifecycle.Hook;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;

/** Gives CPUs back to attempts that are on their nodes already: frozen ones, and parents that have lent theirs. */
public final class Continuations {
    private static final double CHECK_EVERY = 10;

    /** The CPUs that the attempt had lent are free again. */
    public final Hook<LiveAttempt> cpusReturned = new Hook<>();

    private final World world;
    private final Attempts attempts;
    private final Capacity capacity;
    private final ClaimQueues queues;

    public Continuations(World world, Hooks hooks, Attempts attempts, Capacity capacity, ClaimQueues queues) {
        this.world = world;
        this.attempts = attempts;
        this.capacity = capacity;
        this.queues = queues;
        hooks.attemptStarting.listen(attempt -> noteOvertaking(attempt.job.user));
    }

    /** Tells whether one of the user's could go on. */
    boolean continueOne(UserEntry user) {
        for (LiveAttempt attempt : user.frozen) {
            if (tryToContinue(attempt)) {
                return true;
            }
        }
        for (LiveAttempt attempt : user.reclaiming) {
            if (!attempt.frozen() && tryToContinue(attempt)) {
                return true;
            }
        }
        return false;
    }

    boolean tryToContinue(LiveAttempt attempt) {
        if (!isWilling(attempt)) {
            return false;
        }
        int total = 0;
        for (Map.Entry<NodeEntry, Integer> wanted : cpusWanted(attempt).entrySet()) {
            total += wanted.getValue();
            if (wanted.getValue()
                    > Math.max(
                            0, Capacity.available(wanted.getKey(), attempt.task).cpus())) {
                return false;
            }
        }
        if (total > Math.max(0, attempt.job.user.quotaLeft().cpus())) {
            return false;
        }
        if (attempt.frozen()) {
            queues.of(attempt.job).forget(attempt.task);
            attempts.thaw(attempt);
            endFirstCall(attempt);
        } else {
            cpusReturned.send(attempt);
        }
        return true;
    }

    /** Whether CPUs are all that it lacks. */
    static boolean wantsCpus(LiveAttempt attempt) {
        return isWilling(attempt) && cpusWanted(attempt).values().stream().anyMatch(cpus -> cpus > 0);
    }

    /** A frozen parent is thawed without them, as it goes on waiting. */
    static Map<NodeEntry, Integer> cpusWanted(LiveAttempt attempt) {
        boolean withCpus = !(attempt.frozen() && attempt.awaiting.get());
        Map<NodeEntry, Integer> cpus = new LinkedHashMap<>();
        for (LiveRun run : attempt.runs) {
            cpus.merge(run.node, withCpus ? run.amount.cpus() - run.charged.cpus() : 0, Integer::sum);
        }
        return cpus;
    }

    private static boolean isWilling(LiveAttempt attempt) {
        if (attempt.suspendedByUser()
                || attempt.stop() != null
                || attempt.mustVacate
                || (!attempt.frozen() && attempt.job.atLimit())) {
            return false;
        }
        for (LiveRun run : attempt.runs) {
            // A drain waits for what it cannot move, so that must be let run.
            if (!run.node.up() || run.node.yielding() || run.node.admission.get() == Admission.PAUSED) {
                return false;
            }
        }
        return true;
    }

    /**
     * A frozen task can only use room on its own node, which may always go to others while its user's share goes to new
     * tasks elsewhere. So each new task gives one that has been frozen for a turn the first call on its node's CPUs.
     */
    private void noteOvertaking(UserEntry user) {
        double turn = world.fairAfter.get();
        for (LiveAttempt attempt : user.frozen) {
            if (turn == 0 || world.now < attempt.frozenSince() + turn) {
                return;
            }
            if (!attempt.hasFirstCall && wantsCpus(attempt)) {
                attempt.hasFirstCall = true;
                attempt.runs.forEach(run -> run.node.firstCalls.add(attempt));
                checkLater(attempt);
                return;
            }
        }
    }

    /** Claims that were turned away for its sake are tried again once it has ended, or no longer wants the CPUs. */
    private void checkLater(LiveAttempt attempt) {
        double since = attempt.frozenSince();
        world.after(CHECK_EVERY, () -> {
            if (attempt.frozenSince() != since) {
                return;
            }
            if (attempt.frozen()
                    && wantsCpus(attempt)
                    && attempt.job.user.quotaLeft().covers(new Waiter.Interrupted(attempt).amount())) {
                checkLater(attempt);
            } else {
                endFirstCall(attempt);
            }
        });
    }

    private void endFirstCall(LiveAttempt attempt) {
        if (attempt.hasFirstCall) {
            attempt.hasFirstCall = false;
            for (NodeEntry node : world.nodesNamed(
                    attempt.placements.stream().map(Attempt.Placement::node).toList())) {
                node.firstCalls.remove(attempt);
                capacity.changed(node);
            }
        }
    }
}
