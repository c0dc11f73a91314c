package org.dandori.cli;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.internal.text.InputException;

/** Points in time as people type and read them, on this machine's clock. They are held as seconds since 1970. */
public final class Times {
    private static final Pattern DATE =
            Pattern.compile("(\\d{4}-\\d\\d)(?:(-\\d\\d)(?:[T ](\\d\\d:\\d\\d(?::\\d\\d)?))?)?");

    private Times() {}

    /** The start of {@code 2026-01}, {@code 2026-01-31} or {@code 2026-01-31T18:00}, or so long ago as {@code 7d}. */
    public static double parse(String typed) {
        if (typed.matches("20[2-9]\\d")) {
            throw new InputException(
                    typed + " could be a year or seconds ago; write " + typed + "-01 or " + typed + "s");
        }
        Matcher date = DATE.matcher(typed);
        if (!date.matches()) {
            try {
                return now() - Values.positiveTime(typed);
            } catch (InputException e) {
                throw new InputException(e.getMessage() + ", or a date such as 2026-01-31", e);
            }
        }
        try {
            return LocalDateTime.parse(date.group(1) + (date.group(2) == null ? "-01" : date.group(2)) + "T"
                            + (date.group(3) == null ? "00:00" : date.group(3)))
                    .atZone(ZoneId.systemDefault())
                    .toEpochSecond();
        } catch (DateTimeParseException e) {
            throw new InputException(typed + " is not a date", e);
        }
    }

    public static double now() {
        return System.currentTimeMillis() / 1e3;
    }

    /** Such as {@code 2026-01-31 18:00:05}. */
    public static String format(double seconds) {
        return format(seconds, "yyyy-MM-dd HH:mm:ss");
    }

    public static String format(double seconds, String pattern) {
        return DateTimeFormatter.ofPattern(pattern, Locale.ROOT)
                .withZone(ZoneId.systemDefault())
                .format(Instant.ofEpochSecond((long) seconds));
    }
}
