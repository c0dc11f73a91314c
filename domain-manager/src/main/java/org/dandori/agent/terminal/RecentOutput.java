package org.dandori.agent.terminal;

import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;
import org.dandori.internal.terminal.ScreenModes;

/** The end of what a terminal has shown. Its user locks it. */
final class RecentOutput {
    static final int CAPACITY = 512 * 1024;
    private static final int MOST_REPLAYED = 32 * 1024;

    /** What a window answers. Shown again, such a question would have its answer typed at whatever runs now. */
    private static final Pattern QUESTIONS = Pattern.compile(
            "\u001b(\\[[?>=]?[0-9;]*([cnt]|\\$p)|\\[>0?q|\\[\\?[0-9]*[um]|[\\]P][^\u0007\u001b]*(\u0007|\u001b\\\\))");

    private final byte[] ring = new byte[CAPACITY];
    private final ScreenModes modes = new ScreenModes();
    private long end;

    void add(byte[] bytes, int length) {
        modes.follow(bytes, length);
        for (int index = 0; index < length; index++) {
            ring[(int) (end++ % CAPACITY)] = bytes[index];
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Passed on once and never compared.
    record HandedOutput(byte[] bytes, long end, String modes, long lastScreenSwitch) {}

    HandedOutput handOver() {
        return new HandedOutput(read(start(), CAPACITY), end, modes.enter(), modes.lastScreenSwitch());
    }

    void takeOver(HandedOutput handed) {
        end = handed.end() - handed.bytes().length;
        for (byte each : handed.bytes()) {
            ring[(int) (end++ % CAPACITY)] = each;
        }
        modes.continueFrom(handed.modes(), handed.lastScreenSwitch(), end);
    }

    long start() {
        return Math.max(0, end - CAPACITY);
    }

    long end() {
        return end;
    }

    /** @param position between {@link #start} and {@link #end} */
    byte[] read(long position, int most) {
        byte[] bytes = new byte[(int) Math.min(most, end - position)];
        for (int index = 0; index < bytes.length; index++) {
            bytes[index] = ring[(int) ((position + index) % CAPACITY)];
        }
        return bytes;
    }

    boolean onAlternateScreen() {
        return modes.onAlternateScreen();
    }

    /** What a window that comes now is shown: the last lines, unless a program fills the screen and draws it itself. */
    byte[] picture() {
        long from = modes.onAlternateScreen() ? end : Math.max(modes.lastScreenSwitch(), end - MOST_REPLAYED);
        String text = new String(read(from, MOST_REPLAYED), StandardCharsets.ISO_8859_1);
        String lines = from > modes.lastScreenSwitch() ? text.substring(text.indexOf('\n') + 1) : text;
        return (QUESTIONS.matcher(lines).replaceAll("") + modes.enter()).getBytes(StandardCharsets.ISO_8859_1);
    }
}
