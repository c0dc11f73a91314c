package org.dandori.manager.core.placement;

import java.util.List;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.table.Migrate;

/** Whose room may be taken for one task, and whose first. */
interface VictimRule {
    /** Whether the run may be taken off its CPUs, beside those that have been chosen already. */
    boolean mayTake(LiveRun run, List<Preemption.Victim> chosen);

    /** Whether it may also be stopped, for its memory or GPUs. */
    boolean mayVacate(LiveRun run);

    /** Above 0. The cheapest go first. */
    double cost(LiveRun run);

    /** Those whom the user outranks on their nodes, and first those with the least CPU time at stake. */
    record ByRank(UserEntry user, double now, boolean borrowersOnly) implements VictimRule {
        @Override
        public boolean mayTake(LiveRun run, List<Preemption.Victim> chosen) {
            return borrowersOnly
                    ? run.node.belongsTo(user) && !run.node.belongsTo(run.user())
                    : run.node.rank(run.user()) < run.node.rank(user);
        }

        @Override
        public boolean mayVacate(LiveRun run) {
            return run.attempt.task.like().migrate() != Migrate.NEVER;
        }

        @Override
        public double cost(LiveRun run) {
            return run.attempt.amount().cpus() * (1 + run.attempt.secondsRun(now));
        }
    }
}
