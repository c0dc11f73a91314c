package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.List;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.SavedState;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.text.Printable;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** One task. There may be millions, so its lists are shared and empty until needed. */
final class TaskEntry {
    final int index;
    /** Only a retry changes it, and only in the files that it reads. */
    Task spec;

    boolean revised;
    List<TaskEntry> dependents = List.of();

    /** Dependencies that are not done. */
    int unmet;

    State state = State.WAITING;
    String reason = "";
    String parent = "";

    /** Set on the first of the tasks that its parent added together. */
    Stored.@Nullable Batch batch;

    int attemptCount;
    List<Attempt> attempts = List.of();
    List<LiveAttempt> live = List.of();
    int failures;
    int losses;

    /** Starts that an agent never took up. Not stored. */
    int missedStarts;

    boolean reused;

    /** Its user has suspended it. */
    boolean held;

    /** It was taken off its node, and goes before its user's new work. */
    boolean parked;

    @Nullable
    SavedState saved;

    /** Its scheduler's claim. */
    @Nullable
    StandingClaim claim;

    /** Claims that wait for it to start. */
    List<StandingClaim> followers = List.of();

    /** Where it queues while its claim could be granted, and at what position. */
    @Nullable
    Bucket bucket;

    double position;

    @Nullable
    Hold hold;

    /** Its token, while that goes round a ring. */
    Ring.@Nullable Ticket ticket;

    FromScheduler.@Nullable Planned planned;

    // How it is counted in its job's totals.
    boolean countedReady;
    boolean countedUnclaimed;

    boolean stored;
    int logPosition = -1;

    TaskEntry(int index, Task spec) {
        this.index = index;
        this.spec = spec;
    }

    void addDependent(TaskEntry task) {
        if (dependents.isEmpty()) {
            dependents = new ArrayList<>(2);
        }
        dependents.add(task);
    }

    void revise(JobRequest.Revision revision) {
        spec = spec.toBuilder()
                .inputs(revision.inputs())
                .found(revision.found())
                .build();
        revised = true;
    }

    boolean ready() {
        return !state.ended() && live.isEmpty() && unmet == 0 && !held;
    }

    /** Whether claims that are behind it must still wait. */
    boolean blocksFollowers() {
        return !state.ended() && live.isEmpty() && !held;
    }

    /** Its one attempt, if that is under way and could be moved or raced. */
    @Nullable
    LiveAttempt soleAttempt() {
        return live.size() == 1 && live.get(0).stop == null && !live.get(0).queued() ? live.get(0) : null;
    }

    String quoted() {
        return Printable.quote(spec.id());
    }
}
