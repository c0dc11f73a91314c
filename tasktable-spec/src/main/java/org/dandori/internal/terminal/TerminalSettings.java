package org.dandori.internal.terminal;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a task's terminal starts with. It travels as one variable of the job, because the program may ask before its
 * user has attached.
 *
 * @param type {@code TERM}
 * @param colours {@code COLORTERM}; may be empty
 */
public record TerminalSettings(int rows, int columns, String type, String colours) {
    public static final String VARIABLE = "DANDORI_TERMINAL";
    public static final TerminalSettings USUAL = new TerminalSettings(24, 80, "xterm", "");

    public String text() {
        return rows + " " + columns + " " + type + " " + colours;
    }

    public static TerminalSettings parse(String text) {
        Matcher parts =
                Pattern.compile("([0-9]{1,4}) ([0-9]{1,4}) (\\S+) (\\S*)").matcher(text);
        return parts.matches()
                ? new TerminalSettings(
                        Integer.parseInt(parts.group(1)),
                        Integer.parseInt(parts.group(2)),
                        parts.group(3),
                        parts.group(4))
                : USUAL;
    }
}
