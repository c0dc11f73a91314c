package org.dandori.internal.format.value;

import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;

/** Whole numbers written as {@code 1-100}, {@code 0-90:10}, {@code 001-100} or {@code 1,4,7-9}. */
public final class Ranges {
    private static final Pattern RUN = Pattern.compile(
            "(-?\\d{1,15})(?:\\h*(?:-|\\.\\.|\\p{Pd})\\h*(-?\\d{1,15})(?:\\h*:\\h*([1-9]\\d{0,14}))?)?");

    private record Run(long first, long step, int width) {
        String get(int index) {
            String digits = Long.toString(first + index * step);
            return width <= digits.length() ? digits : "0".repeat(width - digits.length()) + digits;
        }
    }

    private Ranges() {}

    /** The numbers, both ends included; leading zeros set the width. They take no memory until asked for. */
    public static List<String> parse(String text) {
        TreeMap<Integer, Run> runs = new TreeMap<>();
        long count = 0;
        for (String part : text.split(",", -1)) {
            Matcher run = RUN.matcher(part.strip());
            if (!run.matches()) {
                throw new InputException(
                        Printable.quote(text) + " is not a range; write one such as 1-100, 0-90:10 or 1,4,7-9");
            }
            long first = Long.parseLong(run.group(1));
            long last = run.group(2) == null ? first : Long.parseLong(run.group(2));
            long step = run.group(3) == null ? 1 : Long.parseLong(run.group(3));
            if (last < first) {
                throw new InputException("the range " + Printable.quote(part) + " ends before it starts");
            }
            runs.put(
                    (int) count,
                    new Run(
                            first,
                            step,
                            run.group(1).startsWith("0") ? run.group(1).length() : 0));
            count += (last - first) / step + 1;
            if (count > Limits.TASKS) {
                throw new InputException(
                        Limits.exceeded("the range " + Printable.quote(text) + " makes too many tasks", Limits.TASKS));
            }
        }
        int size = (int) count;
        int[] starts = runs.keySet().stream().mapToInt(start -> start).toArray();
        List<Run> all = List.copyOf(runs.values());
        return new AbstractList<>() {
            @Override
            public String get(int index) {
                int found = Arrays.binarySearch(starts, Objects.checkIndex(index, size));
                int run = found >= 0 ? found : -found - 2;
                return all.get(run).get(index - starts[run]);
            }

            @Override
            public int size() {
                return size;
            }
        };
    }
}
