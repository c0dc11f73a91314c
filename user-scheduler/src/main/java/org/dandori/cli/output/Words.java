package org.dandori.cli.output;

import java.util.List;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.Numbers;

/** Small pieces of English. */
public final class Words {
    private Words() {}

    /** Such as "1 task" or "5,000 tasks". */
    public static String count(long number, String noun) {
        return number(number) + " " + noun + (number == 1 ? "" : "s");
    }

    public static String number(long number) {
        StringBuilder digits = new StringBuilder(Long.toString(number));
        for (int at = digits.length() - 3; at > (number < 0 ? 1 : 0); at -= 3) {
            digits.insert(at, ',');
        }
        return digits.toString();
    }

    /** To three significant digits or so. */
    public static String rounded(double value) {
        double scale = Math.abs(value) < 10 ? 100 : Math.abs(value) < 100 ? 10 : 1;
        return Numbers.format(Math.rint(value * scale) / scale);
    }

    /** The first few names, and how many more there are. */
    public static String some(List<String> names, int most) {
        if (names.size() <= most) {
            return String.join(", ", names);
        }
        return String.join(", ", names.subList(0, most)) + " and " + number(names.size() - most) + " more";
    }

    public static String ago(double seconds) {
        return seconds < 1 ? "just now" : elapsed(seconds) + " ago";
    }

    /** A time that is still running, to the second so that it does not flicker. */
    public static String elapsed(double seconds) {
        return Durations.format(Math.floor(Math.max(0, seconds)));
    }
}
