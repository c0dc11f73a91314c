package org.dandori.manager.core.placement;

import java.util.List;
import java.util.function.Function;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.Reservation;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;

/** Hands room that others are using to work that waits: for a node's owner, or for fairness. */
public record Takeovers(
        World world,
        Capacity capacity,
        ClaimQueues queues,
        Reservations reservations,
        Evictions evictions,
        Continuations continuations) {
    Preemption preemption() {
        return new Preemption(reservations, evictions);
    }

    List<Waiter> waitersOf(UserEntry user) {
        return Waiter.allOf(user, world, queues).toList();
    }

    /** Whether those nodes would close before the task ends, so that its claim has been narrowed to others. */
    boolean keepOffClosing(Waiter waiter, List<NodeEntry> nodes) {
        return waiter instanceof Waiter.Unstarted && ClosingNodes.keepOff(world, queues, waiter.task(), nodes);
    }

    /** Freezes each victim whose CPUs are enough, as that is instant and loses nothing, and stops the others. */
    void carryOut(Waiter waiter, Preemption.Plan plan, Function<LiveRun, String> reason, boolean forFairness) {
        if (waiter instanceof Waiter.Unstarted) {
            reservations.place(Reservation.Kind.PREEMPTION, waiter.task(), plan.nodes());
        }
        for (Preemption.Victim victim : plan.victims()) {
            LiveAttempt attempt = victim.run().attempt;
            if (victim.vacate()) {
                evictions.suspend(attempt, reason.apply(victim.run()), true);
            } else {
                attempt.frozenForFairness.set(forFairness);
                evictions.freeze(attempt, reason.apply(victim.run()));
            }
        }
        if (waiter instanceof Waiter.Interrupted interrupted) {
            continuations.tryToContinue(interrupted.attempt());
        }
        reservations.serve();
    }
}
