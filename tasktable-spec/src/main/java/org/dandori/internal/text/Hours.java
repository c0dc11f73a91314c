package org.dandori.internal.text;

import java.time.DayOfWeek;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.TextStyle;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Times of the week, such as {@code 18:00-08:00} or {@code Mon-Fri 18-8, Sat-Sun, Mon 0-8}. */
public final class Hours {
    private static final int DAY = 24 * 60;
    private static final int WEEK = 7 * DAY;
    private static final String TIME = "([0-9]{1,2})(?:[:.]([0-5][0-9]))?";
    private static final Pattern SPAN =
            Pattern.compile("(?:([a-z]{3,9})(?:-([a-z]{3,9}))?)? ?(?:" + TIME + "-" + TIME + ")?");

    private final BitSet minutes = new BitSet(WEEK);

    /** The latest minute of a morning at which a span that passes midnight ends. */
    private int morningEnd;

    private Hours() {}

    /** Spans are separated by commas. One that passes midnight belongs to the day on which it begins. */
    public static Hours parse(String text) {
        Hours hours = new Hours();
        String plain = text.toLowerCase(Locale.ROOT).replaceAll("\\s+", " ").replaceAll(" ?[-–] ?", "-");
        for (String span : plain.split("[,;]", -1)) {
            Matcher parts = SPAN.matcher(span.strip());
            if (span.isBlank() || !parts.matches()) {
                throw refusal(text);
            }
            int firstDay = parts.group(1) == null ? 0 : day(parts.group(1), text);
            int lastDay = parts.group(2) != null ? day(parts.group(2), text) : parts.group(1) == null ? 6 : firstDay;
            int from = parts.group(3) == null ? 0 : minute(parts, 3, text);
            int to = parts.group(3) == null ? DAY : minute(parts, 5, text);
            int length = to > from ? to - from : to + DAY - from;
            hours.morningEnd = Math.max(hours.morningEnd, from + length - DAY);
            for (int day = firstDay; day <= firstDay + Math.floorMod(lastDay - firstDay, 7); day++) {
                for (int minute = 0; minute < length; minute++) {
                    hours.minutes.set((day * DAY + from + minute) % WEEK);
                }
            }
        }
        return hours;
    }

    public boolean contains(LocalDateTime time) {
        return minutes.get(minuteOfWeek(time));
    }

    /** Seconds from a time within these hours until they next end; infinite if they never do. */
    public double secondsLeft(LocalDateTime time) {
        int now = minuteOfWeek(time);
        return minutes.cardinality() == WEEK
                ? Double.POSITIVE_INFINITY
                : (next(now, false) - now) * 60.0 - time.getSecond();
    }

    /** For how many seconds they then stay closed. Only for hours that end. */
    public double secondsClosed(LocalDateTime time) {
        int closes = next(minuteOfWeek(time), false);
        return (next(closes, true) - closes) * 60.0;
    }

    /** A line for each day, such as {@code Tue 00:00-08:00, 18:00-24:00}. */
    public List<String> week() {
        List<String> days = new ArrayList<>();
        for (int day = 0; day < 7; day++) {
            BitSet open = minutes.get(day * DAY, (day + 1) * DAY);
            StringJoiner spans = new StringJoiner(", ").setEmptyValue("closed");
            for (int from = open.nextSetBit(0); from >= 0; from = open.nextSetBit(open.nextClearBit(from))) {
                spans.add(open.cardinality() == DAY ? "all day" : clock(from) + "-" + clock(open.nextClearBit(from)));
            }
            days.add(dayName(day) + " " + spans);
        }
        return days;
    }

    /** The mornings, such as {@code Mon 00:00-08:00}, on which a night ends at midnight although other nights go on. */
    public List<String> gaps() {
        List<String> gaps = new ArrayList<>();
        for (int day = 0; day < 7 && morningEnd > 0; day++) {
            if (minutes.get(Math.floorMod(day * DAY - 1, WEEK)) && !minutes.get(day * DAY)) {
                gaps.add(dayName(day) + " 00:00-" + clock(Math.min(morningEnd, next(day * DAY, true) - day * DAY)));
            }
        }
        return gaps;
    }

    /** The first minute from this one on that is open or closed, as asked. It may lie in the next week. */
    private int next(int from, boolean open) {
        int minute = from;
        while (minutes.get(minute % WEEK) != open) {
            minute++;
        }
        return minute;
    }

    private static int minuteOfWeek(LocalDateTime time) {
        return (time.getDayOfWeek().getValue() - 1) * DAY + time.getHour() * 60 + time.getMinute();
    }

    private static String dayName(int day) {
        return DayOfWeek.of(day + 1).getDisplayName(TextStyle.SHORT, Locale.ENGLISH);
    }

    private static String clock(int minute) {
        return LocalTime.of(minute / 60 % 24, minute % 60).toString().replaceFirst("^00", minute == DAY ? "24" : "00");
    }

    private static int day(String name, String text) {
        for (DayOfWeek day : DayOfWeek.values()) {
            if (day.name().toLowerCase(Locale.ROOT).startsWith(name)) {
                return day.getValue() - 1;
            }
        }
        throw refusal(text);
    }

    private static int minute(Matcher parts, int group, String text) {
        String minutes = parts.group(group + 1);
        int minute = Integer.parseInt(parts.group(group)) * 60 + (minutes == null ? 0 : Integer.parseInt(minutes));
        if (minute > DAY) {
            throw refusal(text);
        }
        return minute;
    }

    private static InputException refusal(String text) {
        return new InputException(Printable.quote(text)
                + " is not a span of hours; write 18:00-08:00, or Mon-Fri 18-8, Sat-Sun, Mon 0-8");
    }
}
