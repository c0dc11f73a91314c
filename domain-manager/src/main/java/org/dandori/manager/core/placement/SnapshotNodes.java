package org.dandori.manager.core.placement;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.dandori.internal.protocol.job.SavedState;
import org.dandori.internal.protocol.node.Admission;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.World;
import org.dandori.table.Migrate;
import org.jspecify.annotations.Nullable;

/** Keeps a task with {@code migrate: snapshot} on nodes that can restore it, for as long as that is worth the wait. */
public record SnapshotNodes(World world, ClaimQueues queues) {
    private static final double LEAST_WAIT = 60;
    private static final double SECONDS_BETWEEN_REVIEWS = 5;

    /** Whether the task would keep its work on the node, or before it has done any, could keep it. */
    public static boolean keepsWork(TaskEntry task, NodeEntry node) {
        if (task.like().migrate() != Migrate.SNAPSHOT) {
            return true;
        }
        SavedState state = state(task);
        return state == null ? node.inventory().snapshots() : state.canResumeOn(node.inventory());
    }

    /** What the task would take to another node. */
    private static @Nullable SavedState state(TaskEntry task) {
        LiveAttempt attempt = task.soleAttempt();
        return attempt != null && attempt.saves()
                ? new SavedState("", 0, true, 0).madeOn(attempt.runs.get(0).node.inventory())
                : task.saved();
    }

    /**
     * The nodes where the task's work would be lost, if it is to stay off them. Waiting as long as the work took bounds
     * what the wait can cost. A destination that is reserved already was its user's choice.
     */
    Set<String> toAvoid(TaskEntry task) {
        SavedState state = task.like().migrate() == Migrate.SNAPSHOT && task.reservation == null ? state(task) : null;
        if (state == null) {
            return Set.of();
        }
        Set<String> unable = new TreeSet<>();
        boolean hope = false;
        for (NodeEntry node : world.nodes.values()) {
            if (state.canResumeOn(node.inventory())) {
                hope = hope || mayTake(node, task);
            } else {
                unable.add(node.name);
            }
        }
        if (unable.isEmpty() || !task.live().isEmpty()) {
            return unable;
        }
        if (task.restoreDeadline == 0) {
            task.restoreDeadline = world.now + Math.max(LEAST_WAIT, state.seconds());
            reviewLater(task, task.restoreDeadline);
        }
        return hope && world.now < task.restoreDeadline ? unable : Set.of();
    }

    private boolean mayTake(NodeEntry node, TaskEntry task) {
        return node.suits(task)
                && node.mayReturn(world.now)
                && List.of(Admission.OPEN, Admission.PAUSED).contains(node.admission.get())
                && !task.job.unfit.nodes(task).contains(node.name);
    }

    /** Nodes come and go meanwhile. */
    private void reviewLater(TaskEntry task, double deadline) {
        world.after(SECONDS_BETWEEN_REVIEWS, () -> {
            if (task.restoreDeadline != deadline) {
                return;
            }
            if (!task.ready() || !task.job.mayStart()) {
                task.restoreDeadline = 0;
                return;
            }
            queues.update(task);
            if (world.now < deadline) {
                reviewLater(task, deadline);
            }
        });
    }
}
