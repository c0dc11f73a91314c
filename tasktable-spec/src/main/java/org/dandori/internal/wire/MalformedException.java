package org.dandori.internal.wire;

import java.io.IOException;

/** Bytes that are not the message they should be. */
public final class MalformedException extends IOException {
    private static final long serialVersionUID = 1;

    public MalformedException(String message) {
        super(message);
    }

    public MalformedException(String message, Throwable cause) {
        super(message, cause);
    }
}
