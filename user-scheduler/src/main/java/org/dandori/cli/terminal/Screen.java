package org.dandori.cli.terminal;

import java.io.OutputStream;
import java.util.Arrays;
import org.dandori.cli.Context;
import org.dandori.internal.terminal.ScreenModes;
import org.dandori.internal.text.Printable;

/** Shows a terminal's output as it is, and Dandori's own notices between its lines. */
final class Screen extends OutputStream {
    private final Context context;
    private final ScreenModes modes = new ScreenModes();
    private boolean atLineStart = true;

    Screen(Context context) {
        this.context = context;
    }

    @Override
    public void write(int value) {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) {
        if (length > 0) {
            modes.follow(Arrays.copyOfRange(bytes, offset, offset + length), length);
            atLineStart = bytes[offset + length - 1] == '\n';
            context.out().write(bytes, offset, length);
            context.out().flush();
        }
    }

    boolean hasNoReader() {
        return context.out().checkError();
    }

    synchronized void say(String notice) {
        finishLine();
        // The window may be raw, so that a line feed alone would not return to the margin.
        String newLine = context.terminal().showsErr() ? "\r\n" : "\n";
        context.err().print(context.errStyle().yellow(Printable.lines(notice).replace("\n", newLine)) + newLine);
        context.err().flush();
    }

    synchronized void finishLine() {
        if (!atLineStart && context.terminal().showsErr()) {
            control("\r\n");
            atLineStart = true;
        }
    }

    /** Puts the window into the modes that the program had when it was left. */
    synchronized void enter() {
        control(modes.enter());
    }

    /** Gives the window back as a shell expects it. */
    synchronized void leave() {
        control(modes.leave());
        atLineStart |= modes.onAlternateScreen();
    }

    private void control(String sequences) {
        if (context.terminal().showsOut()) {
            context.out().print(sequences);
            context.out().flush();
        }
    }
}
