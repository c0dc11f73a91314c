package org.dandori.agent.process;

/** A process could not be started. The message names the path and the reason. */
public final class LaunchException extends Exception {
    private static final long serialVersionUID = 1;

    /** Whose problem it is. */
    public enum Cause {
        /** This machine lacks the program or the folder; another may have it. */
        MISSING,
        /** It would fail anywhere. */
        COMMAND,
        /** This machine is out of processes, memory or descriptors. */
        MACHINE
    }

    private final Cause blame;

    public LaunchException(Cause blame, String message) {
        super(message);
        this.blame = blame;
    }

    public Cause blame() {
        return blame;
    }
}
