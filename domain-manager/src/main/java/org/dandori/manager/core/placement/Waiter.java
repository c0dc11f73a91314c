package org.dandori.manager.core.placement;

import java.util.Objects;
import java.util.stream.Stream;
import org.dandori.manager.core.state.Amount;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;
import org.jspecify.annotations.Nullable;

/** Work that lacks nothing but room, or what its team's quota leaves. */
sealed interface Waiter {
    /** A job's tasks are much alike, so trying more of them seldom helps. */
    int MOST_OF_A_JOB = 64;

    TaskEntry task();

    /** When its wait began. */
    double since();

    /** What it needs at least. */
    Amount amount();

    default UserEntry user() {
        return task().job.user;
    }

    /** A task that is ready to start. */
    record Unstarted(TaskEntry task, ClaimSet.Shape shape, double since) implements Waiter {
        @Override
        public Amount amount() {
            return Amount.of(task.spec()).times(task.like().ranks());
        }
    }

    /** An attempt that is on its nodes, and wants their CPUs back. */
    record Interrupted(LiveAttempt attempt) implements Waiter {
        @Override
        public TaskEntry task() {
            return attempt.task;
        }

        @Override
        public double since() {
            return attempt.frozen() ? attempt.frozenSince() : attempt.start;
        }

        @Override
        public Amount amount() {
            return Amount.ofCpus(Continuations.allCpusWanted(attempt));
        }
    }

    /** The user's, in the order that room would go to them. */
    static Stream<Waiter> allOf(UserEntry user, World world, ClaimQueues queues) {
        Stream<Waiter> interrupted = Stream.concat(user.frozen.stream(), user.reclaiming.stream())
                .distinct()
                .filter(Continuations::wantsCpus)
                .map(Interrupted::new);
        Stream<Waiter> unstarted = user.jobs.stream()
                .flatMap(job -> queues.of(job).firstWaiting(MOST_OF_A_JOB).stream())
                .map(task -> unstarted(task, world, queues))
                .filter(Objects::nonNull);
        Amount left = user.left().minus(user.reserved);
        return Stream.concat(interrupted, unstarted).filter(waiter -> left.covers(waiter.amount()));
    }

    /** Null if the task waits for something other than room. */
    static @Nullable Waiter unstarted(TaskEntry task, World world, ClaimQueues queues) {
        JobEntry job = task.job;
        ClaimQueue queue = queues.of(job);
        StandingClaim claim = task.ready() && task.reservation == null ? queue.grantable(task) : null;
        int limit = job.spec.maxRunning();
        return claim == null
                        || !job.mayStart()
                        || (limit > 0 && job.occupied + job.reservations.size() >= limit)
                        || world.resources.lackedBy(task) != null
                        || job.user.quotaHolders().stream().anyMatch(holder -> holder.isLikelyPassedBy(task))
                ? null
                : new Unstarted(task, queue.shape(claim), queue.waitingSince);
    }
}
