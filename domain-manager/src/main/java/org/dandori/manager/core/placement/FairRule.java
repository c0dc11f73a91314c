package org.dandori.manager.core.placement;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.dandori.manager.core.placement.FairLevels.Party;
import org.dandori.manager.core.placement.Preemption.Victim;
import org.dandori.manager.core.state.Amount;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.UserEntry;

/**
 * Whose room may be taken for fairness, and from when.
 *
 * <p>Room is taken while its user keeps at least as much, for their share, as the waiting one then has. That comes to
 * rest by itself. Where tasks are too large for it, the two take turns, but only if one has at most half of what the
 * other has.
 *
 * @param givers those who are above the waiting user
 * @param turn seconds
 * @param time when the room would be taken
 */
record FairRule(FairLevels levels, Set<UserEntry> givers, Waiter waiter, double turn, double time)
        implements VictimRule {
    static final double ROUNDING = 1e-6;

    /** Those above the user from whom at least the smallest task could be taken now. That spares most searches. */
    static Set<UserEntry> giversTo(
            UserEntry user, Amount wanted, List<UserEntry> above, FairLevels levels, double lastTurn) {
        double slowestSpeed = levels.slowestSpeed;
        Set<UserEntry> able = new HashSet<>();
        for (UserEntry other : above) {
            Party giver = FairLevels.party(other, user);
            Party taker = FairLevels.party(user, other);
            double low = levels.level(taker);
            double high = levels.level(giver);
            double least = slowestSpeed / giver.share() + Standings.weight(wanted, slowestSpeed) / taker.share();
            if (high >= low + least - ROUNDING
                    || (high >= 2 * low - ROUNDING && taker.use().gaveAt <= lastTurn + ROUNDING)) {
                able.add(other);
            }
        }
        return able;
    }

    @Override
    public boolean mayTake(LiveRun run, List<Victim> chosen) {
        double from = takenFrom(run, chosen);
        return from <= time && from < Double.POSITIVE_INFINITY;
    }

    /** Only what saves itself, and saving is worth it only after a turn. */
    @Override
    public boolean mayVacate(LiveRun run) {
        return run.attempt.saves() && run.attempt.start + turn <= time;
    }

    /** By how far above its user is. Then a small task before a large one, and first one that can move on unharmed. */
    @Override
    public double cost(LiveRun run) {
        return 2 + levels.place(run.user()) - 0.5 / run.attempt.amount().cpus() - (run.attempt.saves() ? 0.1 : 0);
    }

    /** When the last of them may be taken. */
    double takenFrom(List<Victim> victims) {
        double from = Double.NEGATIVE_INFINITY;
        for (int index = 0; index < victims.size(); index++) {
            Victim victim = victims.get(index);
            from = Math.max(from, takenFrom(victim.run(), victims.subList(0, index)));
            from = victim.vacate() ? Math.max(from, victim.run().attempt.start + turn) : from;
        }
        return from;
    }

    /** Infinite for never. */
    private double takenFrom(LiveRun run, List<Victim> chosen) {
        LiveAttempt attempt = run.attempt;
        UserEntry user = waiter.user();
        if (!givers.contains(run.user()) || run.successor != null || attempt.awaiting.get()) {
            return Double.POSITIVE_INFINITY;
        }
        for (LiveRun rank : attempt.runs) {
            if (rank.node.belongsTo(run.user()) && !rank.node.belongsTo(user)) {
                return Double.POSITIVE_INFINITY;
            }
        }
        Party giver = FairLevels.party(run.user(), user);
        Party taker = FairLevels.party(user, run.user());
        double given = chosen.isEmpty()
                ? 0
                : chosen.stream()
                        .map(victim -> victim.run().attempt)
                        .distinct()
                        .filter(other -> !other.equals(attempt)
                                && FairLevels.party(other.job.user, user).equals(giver))
                        .mapToDouble(FairRule::weight)
                        .sum();
        double low = levels.level(taker);
        double high = levels.level(giver);
        double before = high - given / giver.share();
        double gain = Standings.weight(waiter.amount(), run.node.speed()) / taker.share();
        if (before - weight(attempt) / giver.share() >= low + gain - ROUNDING) {
            return attempt.turnBegan() + turn;
        }
        if (before <= low + ROUNDING || high < 2 * low - ROUNDING) {
            return Double.POSITIVE_INFINITY;
        }
        // A larger share has longer turns.
        return Math.max(attempt.turnBegan(), taker.use().gaveAt) + turn * Math.max(1, giver.share() / taker.share());
    }

    private static double weight(LiveAttempt attempt) {
        double weight = 0;
        for (LiveRun run : attempt.runs) {
            weight += Standings.weight(run.charged, run.speed);
        }
        return weight;
    }
}
