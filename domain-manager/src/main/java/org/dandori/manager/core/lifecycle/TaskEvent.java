package org.dandori.manager.core.lifecycle;

import org.dandori.internal.protocol.job.Ending;
import org.dandori.manager.core.state.LiveAttempt;

/** What can happen to a task. */
public sealed interface TaskEvent {
    /** It was granted room. */
    record Start(LiveAttempt attempt) implements TaskEvent {}

    /** An attempt was frozen in place or, with no reason, thawed. */
    record FreezeOrThaw(String reason) implements TaskEvent {}

    /** The last run of an attempt has ended, and the task has been charged for it. */
    record AttemptEnded(LiveAttempt attempt, Ending ending) implements TaskEvent {}

    /** Its submitter found its outputs up to date. */
    record Reuse() implements TaskEvent {}

    /** By its user. */
    record Suspend() implements TaskEvent {}

    /** By its user. */
    record Resume() implements TaskEvent {}

    /** By its user. A task that is placed is cancelled when its attempts have stopped. */
    record Cancel() implements TaskEvent {}

    /** A task or a job that it comes after did not succeed. */
    record Skip(String reason) implements TaskEvent {}

    /** It could never start. */
    record GiveUp(String reason) implements TaskEvent {}

    /** It is retried, or what it made was lost. */
    record Reopen(String reason) implements TaskEvent {}
}
