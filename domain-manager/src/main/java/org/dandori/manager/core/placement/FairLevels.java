package org.dandori.manager.core.placement;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.RecentUse;
import org.dandori.manager.core.state.Reservation;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;

/** How much each user and team has at one moment, for their shares. Room that is changing hands counts as changed. */
final class FairLevels {
    /** Of the nodes that run anything. */
    final double slowestSpeed;

    private final Map<RecentUse, Double> changing = new HashMap<>();

    /** Those who use anything, the one furthest above their share first. */
    private final Map<UserEntry, Integer> places = new LinkedHashMap<>();

    /** A user, or a team, as one side of a comparison. */
    record Party(RecentUse use, double share) {}

    FairLevels(World world) {
        slowestSpeed = world.nodes.values().stream()
                .filter(node -> !node.runs.isEmpty())
                .mapToDouble(NodeEntry::speed)
                .min()
                .orElse(1);
        for (JobEntry job : world.active) {
            for (Reservation reservation : job.reservations) {
                if (reservation.kind != Reservation.Kind.TURN) {
                    reservation
                            .ranks
                            .keySet()
                            .forEach(node ->
                                    change(job.user, node, Standings.weight(reservation.on(node), node.speed())));
                }
            }
            for (LiveAttempt attempt : job.live) {
                if (attempt.stop() != null || attempt.mustVacate || attempt.asked) {
                    attempt.runs.forEach(
                            run -> change(job.user, run.node, -Standings.weight(run.departing(), run.speed)));
                }
            }
        }
        world.users.values().stream()
                .filter(user -> user.use.rate > 0)
                .sorted(lowestFirst().reversed())
                .forEach(user -> places.put(user, places.size()));
    }

    /** Members of one team are compared as users, and anyone else by their teams. */
    static Party party(UserEntry user, UserEntry other) {
        return Objects.equals(user.team, other.team) ? new Party(user.use, 1) : outward(user);
    }

    private static Party outward(UserEntry user) {
        return user.team == null
                ? new Party(user.use, 1)
                : new Party(user.team.use, user.team.profile().share());
    }

    double level(Party party) {
        return Math.max(0, party.use().rate + changing.getOrDefault(party.use(), 0.0)) / party.share();
    }

    /** Among equals, the one who gave up room longest ago. */
    Comparator<UserEntry> lowestFirst() {
        return Comparator.comparingDouble((UserEntry user) -> level(outward(user)))
                .thenComparingDouble(user -> outward(user).use().gaveAt)
                .thenComparingDouble(user -> level(new Party(user.use, 1)))
                .thenComparingDouble(user -> user.use.gaveAt)
                .thenComparing(UserEntry::name);
    }

    /** 0 for the one who is furthest above their share. */
    int place(UserEntry user) {
        return places.getOrDefault(user, places.size());
    }

    /** Those of the user's priority who have more for their share. */
    List<UserEntry> above(UserEntry user) {
        return places.keySet().stream().filter(each -> isAbove(each, user)).toList();
    }

    boolean isAbove(UserEntry higher, UserEntry lower) {
        return higher.priority() == lower.priority()
                && level(party(higher, lower)) > level(party(lower, higher)) + FairRule.ROUNDING;
    }

    private void change(UserEntry user, NodeEntry node, double weight) {
        if (weight != 0 && Standings.countsForUser(user, node)) {
            changing.merge(user.use, weight, Double::sum);
        }
        if (weight != 0 && user.team != null && Standings.countsForTeam(user, node)) {
            changing.merge(user.team.use, weight, Double::sum);
        }
    }
}
