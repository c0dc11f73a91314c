package org.dandori.internal.text;

import java.time.DayOfWeek;
import java.time.LocalDateTime;
import java.util.BitSet;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Times of the week, such as {@code 18:00-08:00} or {@code Mon-Fri 18-8, Sat-Sun}. */
public final class Hours {
    private static final int DAY = 24 * 60;
    private static final int WEEK = 7 * DAY;
    private static final String TIME = "([0-9]{1,2})(?:[:.]([0-5][0-9]))?";
    private static final Pattern SPAN =
            Pattern.compile("(?:([a-z]{3,9})(?:-([a-z]{3,9}))?)? ?(?:" + TIME + "-" + TIME + ")?");

    private final BitSet minutes = new BitSet(WEEK);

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
            for (int day = firstDay; day <= firstDay + Math.floorMod(lastDay - firstDay, 7); day++) {
                for (int minute = 0; minute < length; minute++) {
                    hours.minutes.set((day * DAY + from + minute) % WEEK);
                }
            }
        }
        return hours;
    }

    public boolean contains(LocalDateTime time) {
        return minutes.get((time.getDayOfWeek().getValue() - 1) * DAY + time.getHour() * 60 + time.getMinute());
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
        return new InputException(
                Printable.quote(text) + " is not a span of hours; write 18:00-08:00, or Mon-Fri 18-8, Sat-Sun");
    }
}
