package org.dandori.agent.terminal;

import java.util.Arrays;
import org.dandori.agent.process.Pty;

/**
 * Types keys at a terminal so that no line is cut. While the kernel edits lines, it drops all but the first 4,095 bytes
 * of each. Ctrl-D within a line hands the program what there is so far, and adds nothing to it.
 */
final class LongLines {
    static final byte END_OF_FILE = 4;

    /** Under half of what the kernel holds, since the count starts again when the agent is upgraded. */
    private static final int PIECE_BYTES = 2000;

    private static final byte DELETE = 0x7f;

    private final Pty pty;
    private int pending;

    /** After a key that erases, the line may be empty, and Ctrl-D would then end the input. */
    private boolean endsInText;

    LongLines(Pty pty) {
        this.pty = pty;
    }

    /** Returns how many of the keys were typed, which is 0 only if there is no room. */
    int type(byte[] keys) {
        if (!pty.editsLines()) {
            pending = 0;
            return pty.write(keys);
        }
        int done = 0;
        while (done < keys.length) {
            if (pending >= PIECE_BYTES && endsInText) {
                if (pty.write(new byte[] {END_OF_FILE}) == 0) {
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

    private void count(byte key) {
        pending = key == '\n' || key == '\r' || key == END_OF_FILE ? 0 : pending + 1;
        endsInText = key == '\t' || (Byte.toUnsignedInt(key) >= ' ' && key != DELETE);
    }
}
