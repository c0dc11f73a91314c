package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.List;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.policy.Claim;
import org.dandori.table.Migrate;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * Queues a job's next tasks behind its running ones while they are so short that the trip to the manager and its
 * commit would leave the CPU idle. What has not begun within moments is recalled, so nothing else need know of it.
 */
final class Ahead {
    private static final double SHORT_TASK = 0.05;
    private static final double WORK_QUEUED = 0.03;
    private static final double PATIENCE = 0.25;
    private static final int MOST_QUEUED = 16;
    private static final int RUNS_SEEN = 20;
    private static final int MOST_BUCKETS = 32;

    private final World world;
    private final List<Run> begun = new ArrayList<>();

    Ahead(World world) {
        this.world = world;
    }

    void finished(JobEntry job, TaskEntry task, double seconds) {
        double weight = 1.0 / Math.min(++job.finishedRuns, RUNS_SEEN);
        job.typicalSeconds += (seconds - job.typicalSeconds) * weight;
        job.typicalWork += (task.spec.work() - job.typicalWork) * weight;
    }

    /** The run has just been given room of its own. */
    void begun(Run run) {
        if (isShort(run.attempt.job, run.attempt.task.spec)) {
            begun.add(run);
            world.granter.lookAgain();
        }
    }

    void topUp() {
        if (begun.isEmpty()) {
            return;
        }
        // With another job waiting, each CPU that comes free is somebody's turn.
        long wanting = world.active.stream()
                .filter(job -> job.ready > 0 && job.mayStart())
                .count();
        if (wanting == 1 && world.users.values().stream().noneMatch(UserEntry::hasInterrupted)) {
            List.copyOf(begun).forEach(this::topUp);
        }
        begun.clear();
    }

    /** Takes back what is queued behind the run, and the run itself if it is queued. */
    void recall(Run run) {
        Run first = run.predecessor != null ? run : run.successor;
        if (first != null && !first.recalled) {
            world.outbox.tell(first.node, new ToAgent.Recall(first.number));
            for (Run queued = first; queued != null; queued = queued.successor) {
                queued.recalled = true;
            }
        }
    }

    void recallIfLate(Run run) {
        world.after(PATIENCE, () -> {
            if (!run.ended && run.predecessor != null) {
                recall(run);
            }
        });
    }

    private void topUp(Run head) {
        LiveAttempt attempt = head.attempt;
        JobEntry job = attempt.job;
        if (head.ended || !job.mayStart() || !head.node.open() || !head.node.holds.isEmpty()) {
            return;
        }
        if (attempt.frozen || attempt.joining || attempt.stop != null || !attempt.eviction.isEmpty()) {
            return;
        }
        if (job.user.quotaLeft().cpus() < 0 || job.user.quotaLeft().memory() < 0) {
            return;
        }
        Run last = head;
        int queued = 0;
        for (Run next = last.successor; next != null; next = last.successor) {
            last = next;
            queued++;
        }
        int wanted = (int) Math.max(1, Math.min(MOST_QUEUED, WORK_QUEUED / Math.max(1e-4, job.typicalSeconds)));
        // Topping up in batches makes fewer and larger commits.
        if (last.recalled || queued > wanted / 2) {
            return;
        }
        for (; queued < wanted; queued++) {
            TaskEntry task = nextFor(job, last);
            if (task == null) {
                return;
            }
            last = world.attempts
                    .start(job, task, List.of(head.node), last)
                    .runs
                    .get(0);
            recallIfLate(last);
        }
    }

    /** The job's first claim that the node could serve, if that can take over this run's room. */
    private static @Nullable TaskEntry nextFor(JobEntry job, Run run) {
        if (job.queue.buckets().size() > MOST_BUCKETS) {
            return null;
        }
        Bucket first = null;
        for (Bucket bucket : job.queue.buckets()) {
            if (bucket.shape.targets(run.node)
                    && Room.eligible(job, bucket.head(), bucket.shape, run.node)
                    && (first == null || Bucket.BY_POSITION.compare(bucket.head(), first.head()) < 0)) {
                first = bucket;
            }
        }
        if (first == null || first.shape.purpose() != Claim.Purpose.START || !job.queue.confirm(first)) {
            return null;
        }
        TaskEntry task = first.head();
        boolean planned = task.claim != null && !task.claim.behind.isEmpty();
        return !planned && isShort(job, task.spec) && run.amount.covers(run.node.demand(task.spec)) ? task : null;
    }

    private static boolean isShort(JobEntry job, Task task) {
        return job.finishedRuns >= RUNS_SEEN
                && job.typicalSeconds < SHORT_TASK
                && task.work() <= 2 * job.typicalWork
                && task.ranks() == 1
                && task.gpus() == 0
                && task.migrate() == Migrate.RESTART;
    }
}
