package org.dandori.remote.login;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A machine could not be reached or set up. The message is one line for the user, without the host's name. */
public final class SshException extends IOException {
    private static final long serialVersionUID = 1;

    /** The failures for which there is something else to try. */
    public enum Kind {
        LOGIN_REFUSED,
        FORWARDING_REFUSED,
        OTHER
    }

    private final Kind kind;

    public SshException(String message) {
        this(Kind.OTHER, message, null);
    }

    public SshException(String message, Throwable cause) {
        this(cause instanceof SshException inner ? inner.kind : Kind.OTHER, message, cause);
    }

    public SshException(Kind kind, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }
}
