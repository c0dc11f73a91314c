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
        /** Being cleared of tasks of lower priority. */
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
        return node.demand(task.spec).times(ranks.getOrDefault(node, 0));
    }

    /** Whether the other task must leave its room alone. */
    public boolean holdsBack(TaskEntry other) {
        return kind == Kind.MOVE || priority >= other.job.user.priority();
    }

    public Target target() {
        return new Target.Nodes(ranks.keySet().stream().map(node -> node.name).toList());
    }
}
