package org.dandori.manager.core.slurm;

import java.util.List;
import java.util.function.DoubleConsumer;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.slurm.Dependency;
import org.dandori.internal.slurm.Indexes;
import org.dandori.internal.slurm.JobId;
import org.dandori.manager.core.lifecycle.Jobs;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.Phase;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.World;
import org.jspecify.annotations.Nullable;

/** Says whether one dependency is fulfilled. It needs no ended job's tasks, so nothing is read from the store. */
record Dependencies(World world, Jobs jobs, SlurmJobs slurm) {
    enum Verdict {
        FULFILLED,
        OPEN,
        NEVER
    }

    /**
     * How the elements that a dependency names stand.
     *
     * @param lastStart of those that have started
     */
    private record Standing(boolean started, double lastStart, boolean ended, boolean anyUnsuccessful) {}

    /** @param remindAt hears of a time at which the verdict will change by itself */
    Verdict of(Dependency.Kind kind, JobId on, double delay, DoubleConsumer remindAt) {
        Standing other = standing(on);
        if (other == null) {
            // It is yet to be restored, or has left the history with its outcome.
            return Verdict.OPEN;
        }
        if (kind == Dependency.Kind.AFTER) {
            boolean early = world.now < other.lastStart + delay;
            if (other.started && early) {
                remindAt.accept(other.lastStart + delay);
            }
            return other.started && !early ? Verdict.FULFILLED : Verdict.OPEN;
        }
        if (!other.ended) {
            return Verdict.OPEN;
        }
        boolean fulfilled =
                kind == Dependency.Kind.AFTERANY || other.anyUnsuccessful == (kind == Dependency.Kind.AFTERNOTOK);
        return fulfilled ? Verdict.FULFILLED : Verdict.NEVER;
    }

    private @Nullable Standing standing(JobId on) {
        String id = Long.toString(on.number());
        JobSummary summary = jobs.summary(id);
        if (summary == null) {
            return null;
        }
        JobEntry entry = slurm.active.get(on.number());
        if (entry != null) {
            return !on.indexes().isEmpty() || entry.count(State.WAITING) == 0
                    ? standing(new SlurmJobs.Named(summary, on.indexes()).elementsIn(entry))
                    : new Standing(false, 0, false, false);
        }
        boolean ended = summary.ended() > 0;
        Stored.SlurmRow row = slurm.endedRow(id);
        boolean unsuccessful = (row == null || on.indexes().isEmpty())
                ? summary.state() != State.DONE
                : !row.unsuccessful().isEmpty()
                        && Indexes.parse(row.unsuccessful()).intersects(Indexes.parse(on.indexes()));
        double start = summary.started() > 0 ? summary.started() : summary.ended();
        return new Standing(start > 0, start, ended, unsuccessful);
    }

    private static Standing standing(List<TaskEntry> elements) {
        boolean started = true;
        boolean ended = true;
        boolean unsuccessful = false;
        double lastStart = 0;
        for (TaskEntry element : elements) {
            started &= !(element.phase() instanceof Phase.Unplaced);
            ended &= element.state().ended();
            unsuccessful |= element.state().endedBadly();
            for (LiveAttempt attempt : element.live()) {
                lastStart = Math.max(lastStart, attempt.start);
            }
            for (Attempt attempt : element.attempts()) {
                lastStart = Math.max(lastStart, attempt.start());
            }
        }
        return new Standing(started, lastStart, ended, unsuccessful);
    }
}
