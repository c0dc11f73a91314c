package org.dandori.internal.terminal;

import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Follows a terminal's output for the modes that programs switch, such as the alternate screen and mouse reports. A
 * window that attaches later is put into those modes, and one that leaves is taken out of them.
 */
public final class ScreenModes {
    private static final int ESCAPE = 0x1b;
    private static final int LONGEST_SEQUENCE = 48;
    private static final Set<Integer> ALTERNATE_SCREENS = Set.of(47, 1047, 1049);

    /** Cursor keys, reports of the mouse and the focus, and bracketed paste. */
    private static final Set<Integer> OTHERS_OFF_BY_DEFAULT = Set.of(1, 1000, 1002, 1003, 1004, 1005, 1006, 1015, 2004);

    /** Line wrapping, and the cursor's visibility. */
    private static final Set<Integer> ON_BY_DEFAULT = Set.of(7, 25);

    private final Set<Integer> changed = new LinkedHashSet<>();
    private final StringBuilder sequence = new StringBuilder();
    private boolean inSequence;
    private boolean keypad;
    private long seen;
    private long lastScreenSwitch;

    public void follow(byte[] bytes, int length) {
        for (int index = 0; index < length; index++) {
            seen++;
            if (bytes[index] == ESCAPE) {
                inSequence = true;
                sequence.setLength(0);
            } else if (inSequence) {
                inSequence = extend((char) bytes[index]);
            }
        }
    }

    /** Says whether the sequence may still become one that switches a mode. */
    private boolean extend(char next) {
        int place = sequence.length();
        sequence.append(next);
        if (place == 0) {
            keypad = next == '=' || (keypad && next != '>');
            return next == '[';
        }
        if (place == 1) {
            return next == '?';
        }
        if (next == 'h' || next == 'l') {
            for (String number : sequence.substring(2, place).split(";", -1)) {
                if (!number.isEmpty() && number.length() < 6) {
                    set(Integer.parseInt(number), next == 'h');
                }
            }
        }
        return place < LONGEST_SEQUENCE && (next == ';' || (next >= '0' && next <= '9'));
    }

    private void set(int mode, boolean on) {
        if (ALTERNATE_SCREENS.contains(mode)) {
            lastScreenSwitch = seen;
            changed.removeAll(ALTERNATE_SCREENS);
        } else if (!OTHERS_OFF_BY_DEFAULT.contains(mode) && !ON_BY_DEFAULT.contains(mode)) {
            return;
        }
        if (on == ON_BY_DEFAULT.contains(mode)) {
            changed.remove(mode);
        } else {
            changed.add(mode);
        }
    }

    /** Goes on where another left off, given its {@link #enter}, its {@link #lastScreenSwitch} and all that it had seen. */
    public void continueFrom(String entering, long screenSwitch, long bytesSeen) {
        follow(entering.getBytes(StandardCharsets.ISO_8859_1), entering.length());
        lastScreenSwitch = screenSwitch;
        seen = bytesSeen;
    }

    public boolean onAlternateScreen() {
        return !Collections.disjoint(changed, ALTERNATE_SCREENS);
    }

    /** How many bytes had passed when a program last took or left the alternate screen. */
    public long lastScreenSwitch() {
        return lastScreenSwitch;
    }

    /** What puts a fresh window into the present modes. */
    public String enter() {
        return switches(true) + (keypad ? "\u001b=" : "");
    }

    /** What takes a window out of them. */
    public String leave() {
        String plain = onAlternateScreen() ? "\u001b[m\u001b7\u001b[r\u001b8" : "";
        return plain + switches(false) + (keypad ? "\u001b>" : "");
    }

    private String switches(boolean entering) {
        return changed.stream()
                .map(mode -> "\u001b[?" + mode + (entering == ON_BY_DEFAULT.contains(mode) ? "l" : "h"))
                .collect(Collectors.joining());
    }
}
