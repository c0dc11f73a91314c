package org.dandori.internal.protocol.terminal;

import java.time.Duration;

/** What an attached command tells the agent. Positions count bytes, so that a new channel can go on where one broke. */
public sealed interface ToTerminal {
    /** Each side speaks at least this often, so that the other notices a connection that has died in silence. */
    Duration HEARTBEAT = Duration.ofSeconds(4);

    Duration LONGEST_SILENCE = Duration.ofSeconds(15);

    /** In place of a position: from now on, after a picture of the present screen. */
    long PRESENT = -1;

    /**
     * First on every channel.
     *
     * @param viewer tells this command from any other
     * @param returning it was attached before, so it does not take the terminal from a viewer that came since
     * @param position of the first output that it lacks, or {@link #PRESENT}
     * @param whole it wants all output, however far behind it is
     * @param jobControl it suspends the job on {@link FromTerminal.SuspendAsked}
     */
    record Attach(String viewer, boolean returning, long position, boolean whole, boolean jobControl)
            implements ToTerminal {}

    /** @param position how many bytes this viewer typed before these */
    @SuppressWarnings("ArrayRecordComponent") // Passed on once and never compared.
    record Keys(long position, byte[] bytes) implements ToTerminal {}

    /** The viewer's input is a file or a pipe, and has ended. */
    record EndOfKeys() implements ToTerminal {}

    /** @param redraw have a program that fills the screen draw it again, even at the same size */
    record Resize(int rows, int columns, boolean redraw) implements ToTerminal {}
}
