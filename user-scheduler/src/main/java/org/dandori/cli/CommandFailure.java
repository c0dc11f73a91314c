package org.dandori.cli;

/** Ends a command with a message for the user and an {@link Exit} status. */
public final class CommandFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;

    public CommandFailure(int status, String message) {
        super(message);
        this.status = status;
    }

    public int status() {
        return status;
    }
}
