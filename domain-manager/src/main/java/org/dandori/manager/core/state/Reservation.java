package org.dandori.manager.core.state;

import java.util.Comparator;
import java.util.Map;
import org.dandori.policy.Target;

/** Room that is kept for one task as it comes free. */
public final class Reservation {
    /** Moves come first, as their room was free when they took it; then priority; then age. */
    public static final Comparator<Reservation> ORDER = Comparator.comparing(
                    (Reservation reservation) -> reservation.kind != Kind.MOVE)
            .thenComparing(Comparator.comparingInt((Reservation reservation) -> reservation.priority)
                    .reversed())
            .thenComparingLong(reservation -> reservation.serial);

    public final Kind kind;

    public final TaskEntry task;
    public final int priority;
    final long serial;

    /** The ranks that are to run on each node. */
    public final Map<NodeEntry, Integer> ranks;

    public enum Kind {
        /** The destination of a task that is being stopped elsewhere. */
        MOVE,
        /** Being cleared of others' tasks: for a higher priority, for the node's owner, or for fairness. */
        PREEMPTION,
        /** Smaller tasks kept passing this one. */
        TURN
    }

    public Reservation(Kind kind, TaskEntry task, long serial, Map<NodeEntry, Integer> ranks) {
        this.kind = kind;
        this.task = task;
        this.serial = serial;
        this.ranks = ranks;
        priority = task.job.user.priority();
    }

    public Amount on(NodeEntry node) {
        return node.demand(task.spec()).times(ranks.getOrDefault(node, 0));
    }

    /** On a node, its owners' come before all others. */
    public static Comparator<Reservation> orderOn(NodeEntry node) {
        return Comparator.comparing((Reservation reservation) -> !node.belongsTo(reservation.task.job.user))
                .thenComparing(ORDER);
    }

    /** Whether the other task must leave its room on that node alone. */
    public boolean holdsBack(TaskEntry other, NodeEntry node) {
        boolean owns = node.belongsTo(task.job.user);
        return owns != node.belongsTo(other.job.user)
                ? owns
                : kind == Kind.MOVE || priority >= other.job.user.priority();
    }

    public Target target() {
        return new Target.Nodes(ranks.keySet().stream().map(node -> node.name).toList());
    }
}
