package org.dandori.internal.text;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lengths of time, held as seconds. */
public final class Durations {
    private static final Pattern PART = Pattern.compile("([\\d.,]+(?:e[-+]?\\d+)?)\\h*([a-z]*)\\h*");
    private static final Pattern CLOCK = Pattern.compile("(?:(\\d{1,5})-)?(\\d{1,6}):([0-5]\\d):([0-5]\\d)");
    private static final Pattern SHORT_CLOCK = Pattern.compile("(\\d{1,6}):(\\d\\d)");
    private static final int MINUTE = 60;
    private static final int HOUR = 3600;
    private static final int DAY = 86_400;

    private Durations() {}

    /** The seconds in {@code 90}, {@code 90s}, {@code 1.5 h}, {@code 1h30m}, {@code 1:30:00} or {@code 2-12:00:00}. */
    public static double parse(String text) {
        String typed = text.strip().toLowerCase(Locale.ROOT);
        if (typed.indexOf(':') >= 0) {
            return clock(typed);
        }
        Matcher part = PART.matcher(typed);
        double seconds = 0;
        int at = 0;
        do {
            if (!part.region(at, typed.length()).lookingAt()) {
                throw notATime(text);
            }
            boolean alone = at == 0 && part.end() == typed.length();
            seconds +=
                    Numbers.parse(part.group(1)) * (alone && part.group(2).isEmpty() ? 1 : unit(part.group(2), text));
            at = part.end();
        } while (at < typed.length());
        if (Double.isInfinite(seconds)) {
            throw new InputException(Printable.quote(text) + " is too large");
        }
        return seconds;
    }

    /** A rounded time for people, such as {@code 40ms}, {@code 2.5s} or {@code 1h05m}; {@link #parse} reads it. */
    public static String format(double seconds) {
        if (!Double.isFinite(seconds)) {
            return "unknown";
        }
        if (seconds < 0) {
            return "-" + format(-seconds);
        }
        if (seconds > 0 && seconds < 0.9995) {
            return Math.max(1, Math.round(seconds * 1000)) + "ms";
        }
        if (seconds < 59.95) {
            return Numbers.format(Math.rint(seconds * 10) / 10) + "s";
        }
        if (seconds < HOUR - 0.5) {
            return pair(Math.round(seconds), 60, "m", "s");
        }
        if (seconds < DAY - 30) {
            return pair(Math.round(seconds / MINUTE), 60, "h", "m");
        }
        return pair(Math.round(seconds / HOUR), 24, "d", "h");
    }

    private static String pair(long count, int base, String large, String small) {
        long rest = count % base;
        return count / base + large + (rest == 0 ? "" : (rest < 10 ? "0" : "") + rest + small);
    }

    private static double clock(String typed) {
        Matcher clock = CLOCK.matcher(typed);
        if (clock.matches()) {
            return (clock.group(1) == null ? 0 : Double.parseDouble(clock.group(1)) * DAY)
                    + Double.parseDouble(clock.group(2)) * HOUR
                    + Double.parseDouble(clock.group(3)) * MINUTE
                    + Double.parseDouble(clock.group(4));
        }
        Matcher two = SHORT_CLOCK.matcher(typed);
        if (two.matches()) {
            throw new InputException(
                    Printable.quote(typed) + " is ambiguous; write " + two.replaceAll("$1h$2m or $1m$2s"));
        }
        throw notATime(typed);
    }

    private static double unit(String name, String text) {
        return switch (name) {
            case "ms" -> 0.001;
            case "s", "sec", "secs", "second", "seconds" -> 1;
            case "m", "min", "mins", "minute", "minutes" -> MINUTE;
            case "h", "hr", "hrs", "hour", "hours" -> HOUR;
            case "d", "day", "days" -> DAY;
            case "w", "week", "weeks" -> 7 * DAY;
            default -> throw notATime(text);
        };
    }

    private static InputException notATime(String text) {
        return new InputException(Printable.quote(text) + " is not a length of time; write one such as 90s, 15m or 2h");
    }
}
