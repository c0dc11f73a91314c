package org.dandori.manager.core.placement;

import java.util.Comparator;
import java.util.List;
import org.dandori.manager.core.state.TaskEntry;
import org.jspecify.annotations.Nullable;

/** What a job's queue knows of one unfinished task. */
public final class QueueEntry {
    public static final Comparator<QueueEntry> ORDER = (one, other) -> {
        int order = Double.compare(one.position, other.position);
        return order != 0 ? order : Integer.compare(one.task.index, other.task.index);
    };

    public final TaskEntry task;
    /** Its scheduler's. */
    public @Nullable StandingClaim claim;
    /** Claims that wait for it to start. */
    List<StandingClaim> followers = List.of();
    /** Where it queues while its claim could be granted. */
    public @Nullable ClaimSet set;

    double position;
    // How it is counted in its queue's totals.
    public boolean ready;
    public boolean unclaimed;

    QueueEntry(TaskEntry task) {
        this.task = task;
    }
}
