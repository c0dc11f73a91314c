package org.dandori.cli;

import org.dandori.internal.protocol.RefusedException;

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

    private Exit() {}

    public static int of(RefusedException refused) {
        return switch (refused.code()) {
            case BAD_INPUT, NOT_FOUND -> USAGE;
            case UNAUTHENTICATED, FORBIDDEN, CONFLICT, INCOMPATIBLE, UNAVAILABLE -> DOMAIN;
        };
    }
}
