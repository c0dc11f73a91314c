package org.dandori.manager.core.lifecycle;

import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.dandori.internal.protocol.job.State;
import org.dandori.manager.core.state.Phase;
import org.dandori.manager.core.state.Refusals;
import org.dandori.manager.core.state.TaskEntry;

/** The tasks that have gone ahead because one that they come after had ended, though without success. */
public final class Followers {
    private Followers() {}

    /** Refuses to go on while a follower of one of these is on a node: its result would count, and be out of date. */
    public static void requireAtRest(List<TaskEntry> causes) {
        for (TaskEntry follower : of(causes)) {
            if (follower.phase() instanceof Phase.Placed) {
                throw Refusals.conflict(
                        "task " + follower.quoted()
                                + " has started because a task before it had ended; retry when it has ended too, or cancel it first");
            }
        }
    }

    /** Reopens the tasks, and all that has ended on the strength of their failure. */
    public static void reopenWith(Tasks tasks, List<TaskEntry> causes) {
        Set<TaskEntry> followers = of(causes);
        TaskEvent reopen = new TaskEvent.Reopen("");
        causes.forEach(task -> tasks.apply(task, reopen));
        for (TaskEntry follower : followers) {
            if (follower.saved() != null) {
                follower.setSaved(null);
            }
            if (follower.state() == State.DONE || follower.state() == State.FAILED) {
                tasks.apply(follower, reopen);
            }
        }
    }

    /** All that comes after a task that tolerates one of these, or one that they kept from running. */
    private static Set<TaskEntry> of(List<TaskEntry> causes) {
        Set<TaskEntry> followers = new LinkedHashSet<>();
        Set<TaskEntry> seen = new HashSet<>();
        ArrayDeque<TaskEntry> pending = new ArrayDeque<>(causes);
        pending.removeIf(task -> !task.state().endedBadly());
        while (!pending.isEmpty()) {
            TaskEntry task = pending.remove();
            for (TaskEntry dependent : task.dependents) {
                boolean follows = followers.contains(task) || dependent.tolerates(task);
                if (follows ? followers.add(dependent) : seen.add(dependent)) {
                    pending.add(dependent);
                }
            }
        }
        return followers;
    }
}
