package org.dandori.manager.core.placement;

import org.dandori.internal.protocol.job.Ending;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.state.Amount;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.RecentUse;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;

/** Keeps count of the use by which users and teams are ranked. What owners use of their own nodes is left out. */
public final class Standings {
    /** A GPU counts as this many CPUs of speed 1. */
    private static final double GPU_WEIGHT = 4;

    private final World world;

    /**
     * How long a grant typically lasts. A user's turn counts what they use for that long ahead, and use fades over
     * ten times as long: so shares even out within a few tasks, whether those take a second or an hour.
     */
    private double horizon = 1;

    public Standings(World world, Hooks hooks) {
        this.world = world;
        hooks.attemptEnding.listen(event -> {
            if (event.ending().kind() != Ending.Kind.RECALLED) {
                horizon += (Math.min(600, Math.max(1, event.ending().seconds())) - horizon) / 20;
            }
        });
    }

    static double weight(Amount amount, double speed) {
        return amount.cpus() * speed + GPU_WEIGHT * amount.gpus();
    }

    /** Among the members of a team, a node of the team's counts. */
    static boolean countsForUser(UserEntry user, NodeEntry node) {
        return !node.ownedBy.get().equals(user.name());
    }

    static boolean countsForTeam(UserEntry user, NodeEntry node) {
        return !node.belongsTo(user);
    }

    void charge(LiveRun run, Amount more) {
        UserEntry user = run.user();
        double weight = weight(more, run.speed);
        if (countsForUser(user, run.node)) {
            add(user.use, weight);
        }
        if (user.team != null && countsForTeam(user, run.node)) {
            add(user.team.use, weight);
        }
    }

    /** A user has changed teams, or a node owners. */
    public void recount() {
        world.users.values().forEach(user -> add(user.use, -user.use.rate));
        world.teams.all().forEach(team -> add(team.use, -team.use.rate));
        world.nodes.values().forEach(node -> node.runs.forEach(run -> charge(run, run.charged)));
    }

    /** Smaller is served first. It counts as if so many more CPUs were in use. */
    double standing(RecentUse use, int moreCpus) {
        return recent(use) + (use.rate + moreCpus) * horizon;
    }

    public double recent(RecentUse use) {
        catchUp(use);
        return use.recent;
    }

    private void add(RecentUse use, double weight) {
        catchUp(use);
        // Sums of speeds do not come back to exactly nothing.
        use.rate = use.rate + weight < 1e-9 ? 0 : use.rate + weight;
    }

    private void catchUp(RecentUse use) {
        double seconds = world.now - use.countedAt;
        if (seconds > 0) {
            double memory = Math.max(20, 14 * horizon);
            double kept = Math.exp(-seconds / memory);
            use.recent = use.recent * kept + use.rate * memory * (1 - kept);
            use.countedAt = world.now;
        }
    }
}
