package org.dandori.internal.protocol.job;

import java.util.Locale;

/** Where a task, or a job, stands. */
public enum State {
    WAITING,
    RUNNING,
    SUSPENDED,
    DONE,
    FAILED,
    /** A dependency failed or was cancelled. */
    SKIPPED,
    CANCELLED;

    public boolean ended() {
        return this == DONE || endedBadly();
    }

    public boolean endedBadly() {
        return this == FAILED || this == SKIPPED || this == CANCELLED;
    }

    /** As users read and type it. */
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
