package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Keeps room for moves, for preemptions and for large tasks, and starts each when its room is there. */
final class Holds {
    private static final int PASSES_ALLOWED = 2;
    private static final double CHECK_EVERY = 2;

    private final World world;
    private final TreeSet<Hold> all = new TreeSet<>(Hold.ORDER);
    private long serial;

    Holds(World world) {
        this.world = world;
    }

    void place(Hold.Kind kind, JobEntry job, TaskEntry task, List<NodeEntry> nodes) {
        Map<NodeEntry, Integer> ranks = new LinkedHashMap<>();
        nodes.forEach(node -> ranks.merge(node, 1, Integer::sum));
        Hold hold = new Hold(kind, job, task, serial++, ranks);
        task.hold = hold;
        all.add(hold);
        job.holds.add(hold);
        for (NodeEntry node : ranks.keySet()) {
            node.holds.add(hold);
            node.holds.sort(Hold.ORDER);
        }
        countPromises(job.user);
        job.queue.update(task);
        world.granter.lookAgain();
        world.after(CHECK_EVERY, () -> check(hold));
    }

    void release(Hold hold) {
        if (!all.remove(hold)) {
            return;
        }
        hold.task.hold = null;
        hold.job.holds.remove(hold);
        countPromises(hold.job.user);
        for (NodeEntry node : hold.ranks.keySet()) {
            node.holds.remove(hold);
            world.room.changed(node);
        }
        hold.job.queue.update(hold.task);
    }

    void releaseAll(Collection<Hold> holds) {
        List.copyOf(holds).forEach(this::release);
    }

    /** Starts the tasks whose room has come, and gives up the holds that have lost their point. */
    void serve() {
        if (!all.isEmpty()) {
            List.copyOf(all).forEach(this::serve);
        }
    }

    /** Notes that room on these nodes went to others after the bucket had found too little. */
    void passed(Bucket bucket, List<NodeEntry> taken) {
        JobEntry job = bucket.job;
        if (bucket.tasks.isEmpty() || job.holds.stream().anyMatch(hold -> hold.kind == Hold.Kind.TURN)) {
            return;
        }
        TaskEntry task = bucket.head();
        List<NodeEntry> wanted = taken.stream()
                .filter(node -> bucket.shape.targets(node) && Room.eligible(job, task, bucket.shape, node))
                .toList();
        if (wanted.isEmpty() || ++bucket.passed < PASSES_ALLOWED) {
            return;
        }
        int ranks = task.spec.ranks();
        if (ranks > 1 && all.stream().anyMatch(hold -> hold.kind == Hold.Kind.TURN && hold.task.spec.ranks() > 1)) {
            return;
        }
        Set<NodeEntry> candidates = new LinkedHashSet<>(wanted);
        candidates.addAll(world.room.eligibleNodes(job, task, bucket.shape));
        List<NodeEntry> nodes = new ArrayList<>();
        for (NodeEntry node : candidates) {
            if (ranks > 1 || node.holds.isEmpty()) {
                int fit = attainable(node).count(node.demand(task.spec));
                nodes.addAll(Collections.nCopies(Math.min(fit, ranks - nodes.size()), node));
            }
        }
        if (nodes.size() == ranks) {
            bucket.passed = 0;
            place(Hold.Kind.TURN, job, task, nodes);
        }
    }

    private void serve(Hold hold) {
        JobEntry job = hold.job;
        TaskEntry task = hold.task;
        if (!all.contains(hold)) {
            return;
        }
        boolean moving = hold.kind == Hold.Kind.MOVE;
        if (task.state.ended()
                || !job.mayStart()
                || hold.ranks.keySet().stream().anyMatch(node -> !node.open())) {
            release(hold);
            return;
        }
        if (moving && !task.live.isEmpty()) {
            return;
        }
        StandingClaim claim = task.ready() ? job.queue.grantable(task) : null;
        if (claim == null) {
            release(hold);
            return;
        }
        Bucket.Shape shape = job.queue.shape(claim);
        // A new plan may name other nodes, but room that cost someone their work is used.
        if (hold.ranks.keySet().stream()
                .anyMatch(node -> !Room.eligible(job, task, shape, node)
                        || (hold.kind == Hold.Kind.TURN && !shape.targets(node)))) {
            release(hold);
            return;
        }
        List<NodeEntry> nodes = world.room.find(job, task, shape, hold.target());
        if (nodes.isEmpty() && hold.kind == Hold.Kind.TURN) {
            nodes = world.room.find(job, task, shape, shape.target());
        }
        if (!nodes.isEmpty() || moving) {
            release(hold);
        }
        if (!nodes.isEmpty() && !job.atLimit() && job.user.quotaLeft().covers(Room.total(task.spec, nodes))) {
            world.attempts.start(job, task, nodes, null);
        }
    }

    private void check(Hold hold) {
        if (!all.contains(hold)) {
            return;
        }
        boolean inReach = hold.ranks.keySet().stream().allMatch(node -> switch (hold.kind) {
            case MOVE -> true;
            case PREEMPTION -> Preemption.freeSoon(node, hold).covers(hold.on(node));
            case TURN -> attainable(node).covers(hold.on(node));
        });
        if (inReach) {
            world.after(CHECK_EVERY, () -> check(hold));
        } else {
            release(hold);
        }
    }

    /** What the node will have once its running tasks end. Frozen and waiting ones may keep theirs for ever. */
    private static Amount attainable(NodeEntry node) {
        Amount left = node.capacity();
        for (Run run : node.runs) {
            if (run.attempt.frozen || run.attempt.joining) {
                left = left.minus(run.charged);
            }
        }
        return left;
    }

    private static void countPromises(UserEntry user) {
        Amount promised = Amount.NONE;
        for (JobEntry job : user.jobs) {
            for (Hold hold : job.holds) {
                if (hold.kind == Hold.Kind.PREEMPTION) {
                    for (NodeEntry node : hold.ranks.keySet()) {
                        promised = promised.plus(hold.on(node));
                    }
                }
            }
        }
        user.promised = promised;
    }
}
