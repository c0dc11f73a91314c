package org.dandori.manager.core.state;

import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;

/** The refusals that request handlers throw. A handler checks everything before it changes anything. */
public final class Refusals {
    private Refusals() {}

    public static RefusedException badInput(String message) {
        return badTask("", message);
    }

    public static RefusedException badTask(String task, String message) {
        return new RefusedException(new Refusal(Refusal.Code.BAD_INPUT, message, task));
    }

    public static RefusedException notFound(String message) {
        return new RefusedException(new Refusal(Refusal.Code.NOT_FOUND, message, ""));
    }

    public static RefusedException forbidden(String message) {
        return new RefusedException(new Refusal(Refusal.Code.FORBIDDEN, message, ""));
    }

    public static RefusedException conflict(String message) {
        return new RefusedException(new Refusal(Refusal.Code.CONFLICT, message, ""));
    }
}
