package org.dandori.ssh.login;

import java.io.IOException;

/** A machine could not be reached or set up. The message is one line for the user, without the host's name. */
public final class SshException extends IOException {
    private static final long serialVersionUID = 1;

    public SshException(String message) {
        super(message);
    }

    public SshException(String message, Throwable cause) {
        super(message, cause);
    }
}
