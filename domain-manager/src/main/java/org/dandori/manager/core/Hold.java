package org.dandori.manager.core;

import java.util.Comparator;
import java.util.Map;
import org.dandori.policy.Target;

/** Room that is kept for one task as it comes free. */
final class Hold {
    /** Moves come first, as their room was free when they took it; then priority; then age. */
    static final Comparator<Hold> ORDER = Comparator.comparing((Hold hold) -> hold.kind != Kind.MOVE)
            .thenComparing(Comparator.comparingInt((Hold hold) -> hold.priority).reversed())
            .thenComparingLong(hold -> hold.serial);

    final Kind kind;
    final JobEntry job;
    final TaskEntry task;
    final int priority;
    final long serial;

    /** The ranks that are to run on each node. */
    final Map<NodeEntry, Integer> ranks;

    enum Kind {
        /** The destination of a task that is being stopped elsewhere. */
        MOVE,
        /** Being cleared of tasks of lower priority. */
        PREEMPTION,
        /** Smaller tasks kept passing this one. */
        TURN
    }

    Hold(Kind kind, JobEntry job, TaskEntry task, long serial, Map<NodeEntry, Integer> ranks) {
        this.kind = kind;
        this.job = job;
        this.task = task;
        this.serial = serial;
        this.ranks = ranks;
        priority = job.user.priority();
    }

    Amount on(NodeEntry node) {
        return node.demand(task.spec).times(ranks.getOrDefault(node, 0));
    }

    Target target() {
        return new Target.Nodes(ranks.keySet().stream().map(node -> node.name).toList());
    }
}
