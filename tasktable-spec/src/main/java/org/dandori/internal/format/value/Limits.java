package org.dandori.internal.format.value;

import java.util.Locale;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;

/** The most that one table may hold. docs/reference/task-table.md states the same figures. */
public final class Limits {
    public static final int TASKS = 2_000_000;
    public static final int DEPENDENCIES = 10_000_000;

    /** Of a file, and of its text once aliases, defaults and {@code each} are expanded. */
    public static final int BYTES = 512 << 20;

    /** Held in memory together: those of one task, and all outside the tasks or under an anchor. */
    static final int VALUES = 10_000_000;

    public static final int COLUMNS = 20_000;
    public static final int NESTING = 32;
    public static final int ID_LENGTH = 1000;
    public static final int PATH_LENGTH = 4096;

    /** Of one line of YAML, whose parser takes time quadratic in it. */
    public static final int LINE_LENGTH = 1 << 20;

    /** Names tried against patterns that no index narrows down. */
    public static final int PATTERN_TRIES = 50_000_000;

    private Limits() {}

    public static InputException exceeded(Location where, String what, long limit) {
        return new InputException(where, exceeded(what, limit));
    }

    public static String exceeded(String what, long limit) {
        return String.format(Locale.ROOT, "%s; the limit is %,d", what, limit);
    }
}
