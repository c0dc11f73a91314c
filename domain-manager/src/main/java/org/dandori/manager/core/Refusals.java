package org.dandori.manager.core;

import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;

/** The refusals that request handlers throw. A handler checks everything before it changes anything. */
final class Refusals {
    private Refusals() {}

    static RefusedException badInput(String message) {
        return badTask("", message);
    }

    static RefusedException badTask(String task, String message) {
        return new RefusedException(new Refusal(Refusal.Code.BAD_INPUT, message, task));
    }

    static RefusedException notFound(String message) {
        return new RefusedException(new Refusal(Refusal.Code.NOT_FOUND, message, ""));
    }

    static RefusedException forbidden(String message) {
        return new RefusedException(new Refusal(Refusal.Code.FORBIDDEN, message, ""));
    }

    static RefusedException conflict(String message) {
        return new RefusedException(new Refusal(Refusal.Code.CONFLICT, message, ""));
    }
}
