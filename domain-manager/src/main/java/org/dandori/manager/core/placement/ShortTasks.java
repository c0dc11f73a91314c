package org.dandori.manager.core.placement;

import java.util.ArrayList;
import java.util.List;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.manager.core.lifecycle.Attempts;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.lifecycle.Slots;
import org.dandori.manager.core.lifecycle.TaskEvent;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.PerJob;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;
import org.dandori.policy.Claim;
import org.dandori.table.Migrate;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * Queues a job's next tasks behind its running ones while they are so short that the trip to the manager and its
 * commit would leave the CPU idle. What has not begun within moments is recalled, so nothing else need know of it.
 */
public final class ShortTasks {
    private static final double SHORT_TASK = 0.05;
    private static final double WORK_QUEUED = 0.06;
    private static final double PATIENCE = 0.25;
    private static final int MOST_QUEUED = 64;
    private static final int RUNS_SEEN = 20;
    private static final int MOST_SETS = 32;

    private final World world;
    private final Attempts attempts;
    private final ClaimQueues queues;
    private final List<LiveRun> begun = new ArrayList<>();
    private final PerJob<Typical> typical = new PerJob<>(job -> new Typical());

    /** Running means over a job's latest runs. */
    private static final class Typical {
        int runs;
        double seconds;
        double work;
    }

    public ShortTasks(World world, Hooks hooks, Attempts attempts, ClaimQueues queues) {
        this.world = world;
        this.attempts = attempts;
        this.queues = queues;
        hooks.runBegan.listen(this::begun);
        hooks.attemptEnding.listen(this::finished);
        hooks.attemptRestored.listen(attempt ->
                attempt.runs.stream().filter(run -> run.predecessor != null).forEach(this::recallIfLate));
    }

    private void finished(TaskEvent.AttemptEnded event) {
        TaskEntry task = event.attempt().task;
        if (event.ending().kind() == Ending.Kind.DONE && !task.state().ended()) {
            Typical mean = typical.of(task.job);
            double weight = 1.0 / Math.min(++mean.runs, RUNS_SEEN);
            mean.seconds += (event.ending().seconds() - mean.seconds) * weight;
            mean.work += (task.like().work() - mean.work) * weight;
        }
    }

    private void begun(LiveRun run) {
        if (isShort(run.attempt.job, run.attempt.task.spec())) {
            begun.add(run);
            world.requestGrants();
        }
    }

    void topUp() {
        if (begun.isEmpty()) {
            return;
        }
        // With another job waiting, each CPU that comes free is somebody's turn.
        long wanting =
                world.active.stream().filter(job -> queues.of(job).wantsRoom()).count();
        if (wanting == 1 && world.users.values().stream().noneMatch(UserEntry::hasInterrupted)) {
            List.copyOf(begun).forEach(this::topUp);
        }
        begun.clear();
    }

    private void recallIfLate(LiveRun run) {
        world.after(PATIENCE, () -> {
            if (!run.ended && run.predecessor != null) {
                attempts.recall(run);
            }
        });
    }

    private void topUp(LiveRun head) {
        LiveAttempt attempt = head.attempt;
        JobEntry job = attempt.job;
        if (head.ended || !job.mayStart() || !head.node.open() || !head.node.reservations.isEmpty()) {
            return;
        }
        if (attempt.frozen()
                || attempt.awaiting.get()
                || attempt.stop() != null
                || !attempt.eviction.get().isEmpty()) {
            return;
        }
        if (job.user.quotaLeft().cpus() < 0 || job.user.quotaLeft().memory() < 0) {
            return;
        }
        LiveRun last = head;
        int queued = 0;
        for (LiveRun next = last.successor; next != null; next = last.successor) {
            last = next;
            queued++;
        }
        int wanted = (int) Math.max(1, Math.min(MOST_QUEUED, WORK_QUEUED / Math.max(1e-4, typical.of(job).seconds)));
        // Topping up in batches makes fewer and larger commits.
        if (last.recalled || queued > wanted / 2) {
            return;
        }
        for (; queued < wanted; queued++) {
            TaskEntry task = nextFor(job, last);
            if (task == null) {
                return;
            }
            last = attempts.start(task, List.of(head.node), last).runs.get(0);
            recallIfLate(last);
        }
    }

    /** The job's first claim that the node could serve, if that can take over this run's room. */
    private @Nullable TaskEntry nextFor(JobEntry job, LiveRun run) {
        if (queues.of(job).sets().size() > MOST_SETS) {
            return null;
        }
        ClaimSet first = null;
        for (ClaimSet set : queues.of(job).sets()) {
            if (set.shape.targets(run.node)
                    && set.shape.allows(set.head(), run.node)
                    && (first == null || QueueEntry.ORDER.compare(set.entries.first(), first.entries.first()) < 0)) {
                first = set;
            }
        }
        if (first == null
                || first.shape.purpose() != Claim.Purpose.START
                || !queues.of(job).confirm(first)) {
            return null;
        }
        TaskEntry task = first.head();
        StandingClaim claim = first.entries.first().claim;
        boolean planned = claim != null && !claim.behind.isEmpty();
        return !planned && isShort(job, task.spec()) && run.amount.covers(run.node.demand(task.spec())) ? task : null;
    }

    private boolean isShort(JobEntry job, Task task) {
        Typical mean = typical.of(job);
        // What is queued at an agent would start there after the failure that halts its job.
        return mean.runs >= RUNS_SEEN
                && job.spec.failureRules().maxFailures() == 0
                && task.uses().isEmpty()
                && job.peaks.expected(task).bytes() == 0
                && !Slots.isWantedBy(task)
                && mean.seconds < SHORT_TASK
                && task.work() <= 2 * mean.work
                && task.ranks() == 1
                && task.gpus() == 0
                && task.migrate() == Migrate.RESTART;
    }
}
