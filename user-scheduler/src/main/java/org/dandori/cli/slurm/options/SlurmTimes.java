package org.dandori.cli.slurm.options;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.dandori.internal.slurm.HostLists;

/** Times and durations, as Slurm reads and prints them. Times are seconds since 1970, and are shown as local ones. */
public final class SlurmTimes {
    private static final int DAY = 86_400;

    private SlurmTimes() {}

    public static double now() {
        return System.currentTimeMillis() / 1000.0;
    }

    /**
     * Such as {@code now+1hour}, {@code 16:00}, {@code tomorrow} or {@code 2030-01-20T12:34}; empty if it is none.
     *
     * @param past a time without a date is today's even if it has passed
     */
    public static OptionalDouble parse(String typed, double now, boolean past) {
        String text = typed.strip().toLowerCase(Locale.ROOT);
        Matcher relative =
                Pattern.compile("now(?:\\s*([-+])\\s*(\\d{1,10})\\s*([a-z]*))?").matcher(text);
        if (relative.matches()) {
            return relative.group(1) == null ? OptionalDouble.of(now) : shifted(now, relative);
        }
        Matcher parts = Pattern.compile("(?:(today|tomorrow)|(\\d{4})-(\\d\\d?)-(\\d\\d?)"
                        + "|(\\d\\d)[/.]?(\\d\\d)(?:[/.]?(\\d\\d))?(?![:\\d]))?[-t ]?"
                        + "(?:(\\d\\d?):(\\d\\d)(?::(\\d\\d))?\\s*(am|pm)?|(midnight|elevenses|noon|fika|teatime))?")
                .matcher(text);
        try {
            return text.isEmpty() || !parts.matches()
                    ? OptionalDouble.empty()
                    : OptionalDouble.of(absolute(parts, local(now), past));
        } catch (DateTimeException noSuchDay) {
            return OptionalDouble.empty();
        }
    }

    private static OptionalDouble shifted(double now, Matcher relative) {
        String unit = relative.group(3);
        List<String> units = List.of("seconds", "minutes", "hours", "days", "weeks");
        int[] lengths = {1, 60, 3600, DAY, 7 * DAY};
        return IntStream.range(0, lengths.length)
                .filter(each -> units.get(each).startsWith(unit))
                .mapToDouble(each -> now + Double.parseDouble(relative.group(1) + relative.group(2)) * lengths[each])
                .findFirst();
    }

    private static double absolute(Matcher parts, LocalDateTime now, boolean past) {
        IntUnaryOperator number = group -> parts.group(group) == null ? 0 : Integer.parseInt(parts.group(group));
        int hour = parts.group(11) == null
                ? number.applyAsInt(8)
                : number.applyAsInt(8) % 12 + (parts.group(11).equals("pm") ? 12 : 0);
        hour = Map.of("elevenses", 11, "noon", 12, "fika", 15, "teatime", 16)
                .getOrDefault(String.valueOf(parts.group(12)), hour);
        LocalTime time = LocalTime.of(hour, number.applyAsInt(9), number.applyAsInt(10));
        LocalDate date = now.toLocalDate();
        if (parts.group(2) != null) {
            date = LocalDate.of(number.applyAsInt(2), number.applyAsInt(3), number.applyAsInt(4));
        } else if (parts.group(5) != null) {
            int year = parts.group(7) == null ? now.getYear() : 2000 + number.applyAsInt(7);
            date = LocalDate.of(year, number.applyAsInt(5), number.applyAsInt(6));
            date = parts.group(7) == null && !past && date.isBefore(now.toLocalDate()) ? date.plusYears(1) : date;
        } else if (parts.group(1) == null
                ? !past && time.isBefore(now.toLocalTime())
                : parts.group(1).equals("tomorrow")) {
            date = date.plusDays(1);
        }
        return (double) date.atTime(time).atZone(ZoneId.systemDefault()).toEpochSecond();
    }

    private static LocalDateTime local(double time) {
        return LocalDateTime.ofInstant(Instant.ofEpochSecond((long) time), ZoneId.systemDefault());
    }

    /** @param never what to show for 0 */
    public static String moment(double time, String never) {
        if (time <= 0) {
            return never;
        }
        LocalDateTime local = local(time);
        return local.toLocalDate() + "T" + two(local.getHour()) + ":" + two(local.getMinute()) + ":"
                + two(local.getSecond());
    }

    /** The line above a long listing. */
    public static String heading(double time) {
        return local(time).format(DateTimeFormatter.ofPattern("EEE MMM dd HH:mm:ss uuuu", Locale.ENGLISH));
    }

    /** As {@code squeue} shows a duration: {@code 0:04}, {@code 1:00:00} or {@code 2-00:00:00}. */
    public static String brief(double duration) {
        long seconds = (long) duration;
        if (seconds >= DAY) {
            return full(duration);
        }
        return (seconds < 3600 ? Long.toString(seconds / 60) : seconds / 3600 + ":" + two(seconds / 60 % 60)) + ":"
                + two(seconds % 60);
    }

    /** As {@code sacct} and {@code scontrol} show a duration: {@code 00:00:04} or {@code 2-00:00:00}. */
    public static String full(double duration) {
        long seconds = (long) duration;
        return (seconds < DAY ? "" : seconds / DAY + "-") + two(seconds / 3600 % 24) + ":" + two(seconds / 60 % 60)
                + ":" + two(seconds % 60);
    }

    /** As {@code sacct} shows CPU time: {@code 00:01.250} below an hour. */
    public static String exact(double duration) {
        long millis = Math.round(duration * 1000);
        return millis == 0 || duration >= 3600
                ? full(duration)
                : two(millis / 60_000) + ":" + two(millis / 1000 % 60) + "." + HostLists.padded(millis % 1000, 3);
    }

    private static String two(long number) {
        return number < 10 ? "0" + number : Long.toString(number);
    }
}
