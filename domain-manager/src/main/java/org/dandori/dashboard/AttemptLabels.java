package org.dandori.dashboard;

import java.util.Optional;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.text.Printable;

/** What an attempt is called, the same on its bar and in its task's dialog. */
final class AttemptLabels {
    private static final int LONGEST_NOTE = 200;

    private AttemptLabels() {}

    /** One of the words of {@link TaskLists.AttemptRow}. */
    static String state(TaskStatus task, Attempt attempt) {
        Ending ending = attempt.ending();
        if (ending == null) {
            return "running";
        }
        return switch (ending.kind()) {
            case DONE, REUSED -> "done";
            case FAILED -> attempt.eviction().isEmpty() ? "failed" : "stopped";
            case STOPPED, RECALLED -> "stopped";
            case SAVED -> movedTo(task, attempt).isPresent() ? "moved" : "saved";
            case UNFIT, UNFIT_ALIKE, UNFIT_JOB -> "unfit";
            case LOST, ABANDONED, NODE_FAULT, INPUT_LOST -> "lost";
        };
    }

    /** Whether it ended by the task's or its user's doing, rather than because its node was taken or lost. */
    static boolean endedByItself(Attempt attempt) {
        Ending ending = attempt.ending();
        return ending != null
                && attempt.eviction().isEmpty()
                && (ending.kind().unfit()
                        || ending.kind() == Ending.Kind.FAILED
                        || ending.kind() == Ending.Kind.STOPPED);
    }

    /** The attempt in which the task went on at another node, after losing this one. */
    static Optional<Attempt> movedTo(TaskStatus task, Attempt attempt) {
        if (attempt.ending() == null || attempt.copy() || endedByItself(attempt)) {
            return Optional.empty();
        }
        return task.attempts().stream()
                .filter(next -> next.number() == attempt.number() + 1
                        && !next.copy()
                        && !next.nodes().equals(attempt.nodes()))
                .findFirst();
    }

    static String note(Attempt attempt) {
        Ending ending = attempt.ending();
        if (!attempt.eviction().isEmpty() || ending == null) {
            return attempt.copy() && attempt.eviction().isEmpty() ? "a second copy" : attempt.eviction();
        }
        if (!ending.message().isEmpty() || ending.kind() != Ending.Kind.FAILED) {
            return Printable.shorten(ending.message(), LONGEST_NOTE);
        }
        return ending.signal() != null ? "killed by signal " + ending.signal() : "exit status " + ending.exit();
    }
}
