package org.dandori.manager.core.limits;

import java.util.List;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.text.Durations;
import org.dandori.manager.core.lifecycle.Attempts;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.Refusals;
import org.dandori.manager.core.state.Wording;
import org.dandori.manager.core.state.World;

/** Fails the tasks that run for longer than the domain allows. It needs nothing of their agents but to stop them. */
public final class TimeLimit {
    private static final double SHORTEST = 1;

    private final World world;
    private final Attempts attempts;
    private double nextReview = Double.POSITIVE_INFINITY;

    public TimeLimit(World world, Hooks hooks, Attempts attempts) {
        this.world = world;
        this.attempts = attempts;
        hooks.attemptStarting.listen(this::watch);
        hooks.attemptRestored.listen(this::watch);
    }

    public Done set(DomainRequest.SetMaxTime request) {
        double seconds = request.seconds();
        if (seconds != 0 && !(seconds >= SHORTEST && Double.isFinite(seconds))) {
            throw Refusals.badInput("--max-time must be at least a second");
        }
        world.maxTime.set(seconds);
        int stopped = review();
        return stopped == 0
                ? Done.of(1)
                : Done.of(1, "stopping " + Wording.plural(stopped, "task") + " that had run for longer already");
    }

    private void watch(LiveAttempt attempt) {
        if (world.maxTime.get() == 0) {
            return;
        }
        double due = world.now + Math.max(SHORTEST, world.maxTime.get() - attempt.secondsInAll(world.now));
        // One timer serves all tasks, so that a short one costs none.
        if (due < nextReview) {
            nextReview = due;
            world.timers.at(due, () -> {
                if (nextReview == due) {
                    review();
                }
            });
        }
    }

    /** Tells how many it stopped. */
    private int review() {
        nextReview = Double.POSITIVE_INFINITY;
        double limit = world.maxTime.get();
        List<LiveAttempt> going = world.active.stream()
                .flatMap(job -> job.live.stream())
                .filter(attempt -> limit > 0 && attempt.stop() == null)
                .toList();
        int stopped = 0;
        for (LiveAttempt attempt : going) {
            if (!attempt.queued() && attempt.secondsInAll(world.now) >= limit) {
                attempts.fail(attempt, "it reached the domain's --max-time of " + Durations.format(limit));
                stopped++;
            } else {
                watch(attempt);
            }
        }
        return stopped;
    }
}
