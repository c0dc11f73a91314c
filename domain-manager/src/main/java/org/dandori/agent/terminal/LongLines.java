package org.dandori.agent.terminal;

import java.util.Arrays;
import org.dandori.agent.process.Pty;

/**
 * Types keys at a terminal so that no line is cut. While the kernel edits lines, it drops all but the first 4,095 bytes
 * of each. Ctrl-D within a line hands the program what there is so far, and adds nothing to it. But a program that
 * turned line editing off before reading would get the Ctrl-D as a byte, so the rest waits until it reads or does that.
 */
final class LongLines {
    static final byte END_OF_FILE = 4;

    private static final int PIECE_BYTES = 4090;

    /** A program that polls before it reads never shows as a reader. */
    private static final long PATIENCE_NANOS = 10_000_000_000L;

    private static final byte DELETE = 0x7f;

    private final Pty pty;
    private int pending;

    /** After a key that erases, the line may be empty, and Ctrl-D would then end the input. */
    private boolean endsInText;

    private boolean waiting;
    private long waitingSince;
    private boolean readerPolls;

    /** @param pending as {@link #pending} was in the agent's last build */
    LongLines(Pty pty, int pending) {
        this.pty = pty;
        this.pending = pending;
    }

    /** The bytes of the present line that the kernel holds. */
    int pending() {
        return pending;
    }

    /** Whether keys are held back for the program, though the terminal has room. */
    boolean isWaiting() {
        return waiting;
    }

    /** Returns how many of the keys were typed, which is 0 only if there is no room or they must wait. */
    int type(byte[] keys) {
        if (!pty.editsLines()) {
            pending = 0;
            waiting = false;
            readerPolls = false;
            return pty.write(keys);
        }
        int done = 0;
        while (done < keys.length) {
            if (pending >= PIECE_BYTES && endsInText) {
                if (!isWanted() || pty.write(new byte[] {END_OF_FILE}) == 0) {
                    break;
                }
                pending = 0;
            }
            int end = Math.min(keys.length, done + Math.max(1, PIECE_BYTES - pending));
            int taken = pty.write(Arrays.copyOfRange(keys, done, end));
            for (int at = done; at < done + taken; at++) {
                count(keys[at]);
            }
            done += taken;
            if (done < end) {
                break;
            }
        }
        return done;
    }

    private boolean isWanted() {
        if (!waiting) {
            waitingSince = System.nanoTime();
        }
        readerPolls |= System.nanoTime() - waitingSince > PATIENCE_NANOS;
        waiting = !readerPolls && !pty.hasWaitingReader();
        return !waiting;
    }

    private void count(byte key) {
        pending = key == '\n' || key == '\r' || key == END_OF_FILE ? 0 : pending + 1;
        endsInText = key == '\t' || (Byte.toUnsignedInt(key) >= ' ' && key != DELETE);
    }
}
