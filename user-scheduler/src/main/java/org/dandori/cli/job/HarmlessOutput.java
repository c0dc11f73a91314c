package org.dandori.cli.job;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Locale;

/**
 * Passes on a task's bytes: exactly to a file or pipe, and to a terminal with control characters spelt out, so that a
 * log cannot take over the screen. Line ends, carriage returns and tabs stay.
 */
final class HarmlessOutput extends OutputStream {
    /** In UTF-8 this byte begins the second set of control characters. */
    private static final int C1_LEAD = 0xc2;

    private final PrintStream target;
    private final boolean terminal;
    private final Runnable beforeWriting;
    private boolean afterLead;
    private boolean atLineStart = true;

    HarmlessOutput(PrintStream target, boolean terminal, Runnable beforeWriting) {
        this.target = target;
        this.terminal = terminal;
        this.beforeWriting = beforeWriting;
    }

    @Override
    public void write(int value) {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        if (length == 0) {
            return;
        }
        beforeWriting.run();
        if (!terminal) {
            target.write(bytes, offset, length);
            return;
        }
        ByteArrayOutputStream safe = new ByteArrayOutputStream(length + 16);
        for (int i = offset; i < offset + length; i++) {
            int value = bytes[i] & 0xff;
            boolean control = (afterLead && value >= 0x80)
                    ? value < 0xa0
                    : value == 0x7f || (value < ' ' && "\n\r\t".indexOf(value) < 0);
            if (control) {
                safe.writeBytes(String.format(Locale.ROOT, "\\x%02x", value).getBytes(StandardCharsets.US_ASCII));
            } else {
                if (afterLead && value >= 0x80 && value < 0xc0) {
                    safe.write(C1_LEAD);
                }
                if (value != C1_LEAD) {
                    safe.write(value);
                }
            }
            afterLead = value == C1_LEAD;
        }
        target.writeBytes(safe.toByteArray());
        atLineStart = bytes[offset + length - 1] == '\n';
    }

    @Override
    public void flush() {
        target.flush();
    }

    /** False while a terminal shows an unfinished line, which a progress line would overwrite. */
    boolean isAtLineStart() {
        return atLineStart;
    }

    void finishLine() {
        if (!atLineStart) {
            target.println();
            target.flush();
            atLineStart = true;
        }
    }
}
