package org.dandori.agent.extension;

import org.dandori.internal.protocol.Ending;

/** Ends a run. The message is one sentence for the user. */
public final class RunException extends Exception {
    private static final long serialVersionUID = 1;

    private final Ending.Kind kind;

    public RunException(Ending.Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    public Ending.Kind kind() {
        return kind;
    }
}
