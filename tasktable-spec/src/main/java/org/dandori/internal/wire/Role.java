package org.dandori.internal.wire;

/** What a connection is for. */
public enum Role {
    /** Requests, each answered before the next. */
    CLIENT,
    /** A node's two-way channel. */
    AGENT,
    /** A user scheduler's two-way channel. */
    SCHEDULER
}
