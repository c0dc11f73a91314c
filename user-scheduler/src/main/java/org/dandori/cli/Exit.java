package org.dandori.cli;

import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskStatus;

/** Exit statuses. Scripts rely on them. */
public final class Exit {
    public static final int DONE = 0;
    /** A job failed or was cancelled, or a policy failed. */
    public static final int FAILED = 1;
    /** Bad usage or input. */
    public static final int USAGE = 2;
    /** The domain is unreachable or refused. */
    public static final int DOMAIN = 3;

    public static final int INTERRUPTED = 130;

    /** Plus the signal's number. */
    private static final int KILLED = 128;

    private Exit() {}

    /** A task's own status, as a shell has it. One that failed without a status of its own has {@link #FAILED}. */
    public static int of(TaskStatus task) {
        Attempt last = task.lastAttempt();
        Ending ending = last == null ? null : last.ending();
        if (task.state() != State.FAILED || ending == null || ending.kind() != Ending.Kind.FAILED) {
            return task.state() == State.DONE ? DONE : FAILED;
        }
        Integer signal = ending.signal();
        Integer exit = ending.exit();
        return signal != null ? KILLED + signal : exit != null && exit != DONE ? exit : FAILED;
    }

    public static int of(RefusedException refused) {
        return switch (refused.code()) {
            case BAD_INPUT, NOT_FOUND -> USAGE;
            case UNAUTHENTICATED, FORBIDDEN, CONFLICT, INCOMPATIBLE, UNAVAILABLE -> DOMAIN;
        };
    }
}
