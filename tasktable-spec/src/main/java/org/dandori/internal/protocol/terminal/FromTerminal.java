package org.dandori.internal.protocol.terminal;

/** What the agent tells an attached command. */
@SuppressWarnings("ArrayRecordComponent") // Passed on once and never compared.
public sealed interface FromTerminal {
    /**
     * @param position where the output that follows begins
     * @param screen for a viewer that asked for the present, what to show first
     * @param keysTaken how many of this viewer's bytes have reached the terminal
     * @param network tells the node's loopback from that of other machines
     */
    record Attached(long position, byte[] screen, long keysTaken, String network) implements FromTerminal {}

    /** @param position of its first byte, which is later than expected if output had to be left out */
    record Output(long position, byte[] bytes, long keysTaken) implements FromTerminal {}

    /** Ctrl-Z was typed at a program that a shell would stop. */
    record SuspendAsked() implements FromTerminal {}

    /** Another viewer has the terminal now. */
    record Replaced() implements FromTerminal {}

    /**
     * The task's processes are gone, and all their output has been sent.
     *
     * @param unread what was typed, reached the terminal and was never read
     */
    record Closed(byte[] unread, long keysTaken) implements FromTerminal {}
}
