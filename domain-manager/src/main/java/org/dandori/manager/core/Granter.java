package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import org.dandori.internal.protocol.node.Admission;
import org.dandori.policy.Claim;
import org.dandori.policy.Target;

/** Hands out room: to the user whose turn it is, that user's jobs in turn, and the job's first claim that fits. */
final class Granter {
    private static final Comparator<UserEntry> TURNS = Comparator.comparingInt(UserEntry::priority)
            .reversed()
            .thenComparingDouble(user -> user.turn)
            .thenComparing(UserEntry::name);

    /** So many grants in one pass, and then requests get their turn. */
    private static final int MOST_GRANTS = 20_000;

    private final World world;
    private final List<NodeEntry> granted = new ArrayList<>();
    private final List<Miss> misses = new ArrayList<>();
    private boolean due;
    private int lowestPriority;

    /** A large claim that found no room, and how many grants had been made by then. */
    private record Miss(Bucket bucket, int grantsBefore) {}

    Granter(World world) {
        this.world = world;
    }

    void lookAgain() {
        due = true;
    }

    void pass() {
        while (due) {
            due = false;
            world.holds.serve();
            boolean complete = takeTurns();
            for (Miss miss : misses) {
                world.holds.passed(miss.bucket(), granted.subList(miss.grantsBefore(), granted.size()));
            }
            misses.clear();
            world.users.values().stream()
                    .filter(UserEntry::hasQuota)
                    .forEach(user -> user.jobs.forEach(job -> job.noteQuota(world.now)));
            granted.clear();
            if (!complete) {
                return;
            }
            world.ahead.topUp();
        }
    }

    /** Tells whether everyone had their turn. */
    private boolean takeTurns() {
        PriorityQueue<UserEntry> turns = new PriorityQueue<>(TURNS);
        lowestPriority = Integer.MAX_VALUE;
        for (UserEntry user : world.users.values()) {
            if (!user.held.equals(Amount.NONE)) {
                lowestPriority = Math.min(lowestPriority, user.priority());
            }
            if (!user.jobs.isEmpty()) {
                user.turn = world.shares.standing(user);
                turns.add(user);
            }
        }
        while (!turns.isEmpty()) {
            UserEntry user = turns.remove();
            if (!world.room.any() && user.priority() <= lowestPriority) {
                break;
            }
            if (granted.size() >= MOST_GRANTS) {
                world.after(0, this::lookAgain);
                return false;
            }
            if (thawOne(user) || grantOne(user)) {
                user.turn = world.shares.standing(user);
                turns.add(user);
            } else if ((world.schedulers.awaitsClaims(user) || world.rings.awaitsTaker(user))
                    && turns.stream().anyMatch(Granter::wantsRoom)) {
                return false;
            }
        }
        return true;
    }

    private static boolean wantsRoom(UserEntry user) {
        return user.hasInterrupted() || user.jobs.stream().anyMatch(job -> job.ready > 0 && job.mayStart());
    }

    private boolean thawOne(UserEntry user) {
        for (LiveAttempt attempt : user.frozen) {
            if (mayContinue(attempt, !attempt.joining)) {
                world.attempts.thaw(attempt);
                return true;
            }
        }
        for (LiveAttempt attempt : user.rejoining) {
            if (!attempt.frozen && !attempt.job.atLimit() && mayContinue(attempt, true)) {
                world.joins.rejoin(attempt);
                return true;
            }
        }
        return false;
    }

    private static boolean mayContinue(LiveAttempt attempt, boolean withCpus) {
        if (attempt.heldByUser() || attempt.stop != null || attempt.mustVacate) {
            return false;
        }
        UserEntry user = attempt.job.user;
        Map<NodeEntry, Integer> cpus = new HashMap<>();
        int total = 0;
        for (Run run : attempt.runs) {
            NodeEntry node = run.node;
            int more = withCpus ? run.amount.cpus() - run.charged.cpus() : 0;
            total += more;
            // A drain waits for what it cannot move, so that must be let run.
            boolean usable = node.up() && !node.yielding() && node.admission != Admission.PAUSED;
            if (!usable
                    || cpus.merge(node, more, Integer::sum)
                            > Math.max(
                                    0, Room.available(node, user, attempt.task).cpus())) {
                return false;
            }
        }
        return total <= Math.max(0, user.quotaLeft().cpus());
    }

    private boolean grantOne(UserEntry user) {
        boolean belowQuota = user.quotaLeft().cpus() > 0;
        for (int left = user.jobs.size(); left > 0 && !user.jobs.isEmpty(); left--) {
            JobEntry job = user.jobs.remove();
            user.jobs.add(job);
            if (!job.mayStart()) {
                continue;
            }
            for (Bucket bucket = job.queue.next(belowQuota && !job.atLimit());
                    bucket != null;
                    bucket = job.queue.next(belowQuota && !job.atLimit())) {
                if (job.queue.confirm(bucket) && grant(bucket)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Grants the bucket's first claim or starts clearing room for it; failing both, takes it out of the way. */
    private boolean grant(Bucket bucket) {
        JobEntry job = bucket.job;
        TaskEntry task = bucket.head();
        Bucket.Shape shape = bucket.shape;
        boolean starts = shape.purpose() == Claim.Purpose.START;
        if (starts && world.verdicts.failIfUnfitEverywhere(job, task)) {
            return true;
        }
        Amount quotaLeft = job.user.quotaLeft().minus(job.user.promised);
        if (shape.purpose() == Claim.Purpose.MOVE) {
            for (Run run : task.live.get(0).runs) {
                quotaLeft = quotaLeft.plus(run.charged);
            }
        }
        Amount least = new Amount(shape.cpus(), task.spec.memory(), shape.gpus());
        if (quotaLeft.count(least) < shape.ranks()) {
            world.room.sleep(bucket, false);
            return false;
        }
        List<NodeEntry> nodes = world.room.find(job, task, shape, shape.target());
        if (nodes.isEmpty() && starts && job.user.priority() > lowestPriority) {
            Preemption.Plan plan = world.preemption.plan(job, task, shape, quotaLeft);
            if (plan != null) {
                // Nobody's work is taken away while the task could run somewhere else.
                nodes = plan.victims().isEmpty() ? nodes : world.room.find(job, task, shape, Target.ANY);
                if (nodes.isEmpty()) {
                    world.preemption.carryOut(job, task, plan);
                    return true;
                }
            }
        }
        if (nodes.isEmpty() || !quotaLeft.covers(Room.total(task.spec, nodes))) {
            if (nodes.isEmpty() && starts && shape.large()) {
                misses.add(new Miss(bucket, granted.size()));
            }
            world.room.sleep(bucket, nodes.isEmpty());
            return false;
        }
        bucket.passed = 0;
        granted.addAll(nodes);
        if (shape.purpose() == Claim.Purpose.MOVE) {
            world.evictions.move(task.live.get(0), nodes);
        } else {
            world.attempts.start(job, task, nodes, null);
        }
        return true;
    }
}
