package org.dandori.manager.core.state;

import java.util.List;
import org.dandori.internal.protocol.job.State;

/** Where a task is in its life, with what is known only there. The lifecycle's table leads from one to the next. */
public sealed interface Phase {

    /** Those that have not ended. */
    default List<LiveAttempt> attempts() {
        return List.of();
    }

    /** Whether its user has suspended it. */
    default boolean suspended() {
        return false;
    }

    default String reason() {
        return "";
    }

    /** It is yet to run, and no node has it. */
    sealed interface Unplaced extends Phase {}

    /** A retry may take it back to the start. */
    sealed interface Unsuccessful extends Phase {}

    /** It waits for its dependencies or for room. */
    record Waiting(boolean suspended, String reason) implements Unplaced {
        public static final Waiting NEW = new Waiting(false, "");
    }

    /** It was taken off its node, and goes before its user's new work. */
    record Parked(boolean suspended, String reason) implements Unplaced {}

    /** It has an attempt on a node, or two that race. Each is queued, running or frozen. */
    record Placed(List<LiveAttempt> attempts, boolean suspended, String reason) implements Phase {}

    /** @param attempts the copies that lost, until they have stopped */
    record Done(boolean reused, List<LiveAttempt> attempts) implements Phase {
        private static final Done PLAIN = new Done(false, List.of());

        /** Most tasks end alike, and then share one. */
        public static Done of(boolean reused, List<LiveAttempt> attempts) {
            return reused || !attempts.isEmpty() ? new Done(reused, attempts) : PLAIN;
        }
    }

    /** It has used up its retries, or cannot run anywhere. */
    record Failed(String reason) implements Unsuccessful {}

    /** Something that it comes after did not succeed. */
    record Skipped(String reason) implements Unsuccessful {}

    /** By its user, alone or with its job. */
    record Cancelled() implements Unsuccessful {}

    /** As users see it. */
    default State state() {
        if (this instanceof Unsuccessful) {
            return this instanceof Failed ? State.FAILED : this instanceof Skipped ? State.SKIPPED : State.CANCELLED;
        }
        if (this instanceof Done) {
            return State.DONE;
        }
        State state = suspended() || this instanceof Parked ? State.SUSPENDED : State.WAITING;
        for (LiveAttempt attempt : attempts()) {
            if (attempt.frozen()) {
                state = State.SUSPENDED;
            } else if (!attempt.queued()) {
                return State.RUNNING;
            }
        }
        return state;
    }
}
