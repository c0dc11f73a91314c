package org.dandori.manager.core.placement;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
    private static final double CHECK_EVERY = 30;

    /** The CPUs that the attempt had lent are free again. */
    public final Hook<LiveAttempt> cpusReturned = new Hook<>();

    private final World world;
    private final Attempts attempts;
    private final Capacity capacity;
    private final ClaimQueues queues;
    private final Set<LiveAttempt> firstCalls = new LinkedHashSet<>();
    private final Runnable checkSoon;

    public Continuations(World world, Hooks hooks, Attempts attempts, Capacity capacity, ClaimQueues queues) {
        this.world = world;
        this.attempts = attempts;
        this.capacity = capacity;
        this.queues = queues;
        checkSoon = world.delayed(CHECK_EVERY, this::checkFirstCalls);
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
        if (isOnFullNode(attempt) || !isWilling(attempt)) {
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
        return isWilling(attempt) && allCpusWanted(attempt) > 0;
    }

    static int allCpusWanted(LiveAttempt attempt) {
        int cpus = 0;
        for (LiveRun run : attempt.runs) {
            cpus += cpusWanted(run);
        }
        return cpus;
    }

    static Map<NodeEntry, Integer> cpusWanted(LiveAttempt attempt) {
        Map<NodeEntry, Integer> cpus = new LinkedHashMap<>();
        attempt.runs.forEach(run -> cpus.merge(run.node, cpusWanted(run), Integer::sum));
        return cpus;
    }

    /** A frozen parent is thawed without them, as it goes on waiting. */
    private static int cpusWanted(LiveRun run) {
        return run.attempt.frozen() && run.attempt.awaiting.get() ? 0 : run.amount.cpus() - run.charged.cpus();
    }

    /** The usual answer, which every pass of grants asks for. */
    private static boolean isOnFullNode(LiveAttempt attempt) {
        if (attempt.runs.isEmpty() || attempt.awaiting.get()) {
            return false;
        }
        LiveRun run = attempt.runs.get(0);
        return run.charged.cpus() == 0
                && run.node.usedCpus >= run.node.inventory().cpus();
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
            if (!firstCalls.contains(attempt) && wantsCpus(attempt)) {
                firstCalls.add(attempt);
                attempt.runs.forEach(run -> run.node.firstCalls.add(attempt));
                checkSoon.run();
                return;
            }
        }
    }

    /** Claims that were turned away for an attempt are tried again once it has ended, or cannot use the CPUs. */
    private void checkFirstCalls() {
        for (LiveAttempt attempt : List.copyOf(firstCalls)) {
            UserEntry user = attempt.job.user;
            if (!attempt.frozen()
                    || !isWilling(attempt)
                    || (user.hasQuota()
                            && user.quotaLeft().cpus() < attempt.amount().cpus())) {
                endFirstCall(attempt);
            }
        }
        if (!firstCalls.isEmpty()) {
            checkSoon.run();
        }
    }

    private void endFirstCall(LiveAttempt attempt) {
        if (firstCalls.remove(attempt)) {
            for (NodeEntry node : world.nodesNamed(
                    attempt.placements.stream().map(Attempt.Placement::node).toList())) {
                node.firstCalls.remove(attempt);
                capacity.changed(node);
            }
        }
    }
}
