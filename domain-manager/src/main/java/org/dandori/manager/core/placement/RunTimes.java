package org.dandori.manager.core.placement;

import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.SavedState;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.PerJob;
import org.dandori.manager.core.state.TaskEntry;

/** What the manager can tell of how long tasks take. It only explains, and decides nothing. */
public final class RunTimes {
    /** A task that has outlasted the others of its job is taken to have this part of its time so far left. */
    private static final double OVERRUN = 0.25;

    private final PerJob<Done> done = new PerJob<>(job -> new Done());

    /** Sums over a job's tasks that have succeeded since the manager started. */
    private static final class Done {
        double secondsAtSpeedOne;
        double work;
    }

    public RunTimes(Hooks hooks) {
        hooks.attemptEnding.listen(event -> {
            LiveAttempt attempt = event.attempt();
            if (event.ending().kind() == Ending.Kind.DONE && !attempt.resumed) {
                Done sums = done.of(attempt.job);
                sums.secondsAtSpeedOne += event.ending().seconds() * attempt.speed;
                sums.work += attempt.task.like().work();
            }
        });
    }

    /** The whole task, on a node of that speed; infinite if nothing is known. */
    double seconds(TaskEntry task, double speed) {
        Done sums = done.of(task.job);
        FromScheduler.Planned planned = task.planned;
        double expected = sums.work > 0
                ? sums.secondsAtSpeedOne / sums.work * task.like().work() / speed
                : planned != null ? planned.finish() - planned.start() : Double.POSITIVE_INFINITY;
        return Math.min(expected, timeout(task));
    }

    /** Infinite if nothing is known. */
    double secondsLeft(LiveAttempt attempt, double now) {
        SavedState saved = attempt.task.saved();
        double ran =
                attempt.secondsRun(now) + (saved == null ? 0 : Math.max(0, saved.seconds() - attempt.secondsSaved));
        double left = seconds(attempt.task, attempt.speed) - ran;
        if (left <= 0) {
            // A plan that has been outlasted was only a guess.
            left = done.of(attempt.job).work > 0 ? OVERRUN * ran : Double.POSITIVE_INFINITY;
        }
        return Math.max(0, Math.min(left, timeout(attempt.task) - ran));
    }

    private static double timeout(TaskEntry task) {
        return task.like().timeout() > 0 ? task.like().timeout() : Double.POSITIVE_INFINITY;
    }
}
