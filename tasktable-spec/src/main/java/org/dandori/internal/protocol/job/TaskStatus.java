package org.dandori.internal.protocol.job;

import java.util.List;
import org.dandori.internal.protocol.files.Making;
import org.jspecify.annotations.Nullable;

/**
 * How far a task has come.
 *
 * @param index its place in the job
 * @param ready whether it could start now, given a claim and room; also when it is parked
 * @param attemptCount all attempts so far; {@code attempts} keeps the latest
 * @param attempts oldest first, except that the one whose result counts is last
 * @param reason why it failed, was skipped or is suspended
 * @param leaving whether the manager wants it off its node
 * @param joining whether it is waiting for tasks that it added, and lends its CPUs
 * @param parent the task that added it at run time
 * @param plannedStart what its scheduler last said; not stored
 * @param limits those that it has now, if they are not its table's
 * @param made for a reused task, the run that made its outputs, if that is known
 */
public record TaskStatus(
        int index,
        String id,
        State state,
        boolean ready,
        int attemptCount,
        List<Attempt> attempts,
        boolean reused,
        String reason,
        boolean leaving,
        boolean joining,
        String parent,
        String plannedNode,
        double plannedStart,
        double plannedFinish,
        @Nullable TaskLimits limits,
        @Nullable Making made) {
    /** The last attempt and those whose work it went on with, oldest first. Their output together is the task's. */
    public List<Attempt> outputAttempts() {
        int first = Math.max(0, attempts.size() - 1);
        while (first > 0 && goesOn(attempts.get(first - 1), attempts.get(first))) {
            first--;
        }
        return attempts.subList(first, attempts.size());
    }

    /** An older manager does not say which attempts have resumed. */
    private static boolean goesOn(Attempt earlier, Attempt later) {
        Ending ending = earlier.ending();
        return later.resumed() || (ending != null && ending.kind() == Ending.Kind.SAVED && later.lostSeconds() == 0);
    }

    public @Nullable Attempt lastAttempt() {
        return attempts.isEmpty() ? null : attempts.get(attempts.size() - 1);
    }
}
