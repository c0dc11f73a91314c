package org.dandori.internal.slurm;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.jspecify.annotations.Nullable;

/** Lists of nodes in Slurm's short form, such as {@code a[08-10],b}. */
public final class HostLists {
    private static final int MOST_NAMES = 100_000;
    private static final Pattern NUMBERED = Pattern.compile("(.*?)(\\d{1,9})");
    private static final Pattern RANGE = Pattern.compile("(\\d{1,9})(?:-(\\d{1,9}))?");

    private HostLists() {}

    /** By their prefixes, and then by their numbers. */
    public static Comparator<String> order() {
        return Comparator.comparing((String name) -> Objects.requireNonNullElse(prefix(name), name))
                .thenComparingInt(String::length)
                .thenComparing(Comparator.naturalOrder());
    }

    public static List<String> expand(String text) {
        List<String> names = new ArrayList<>();
        for (String item : text.split("[,\\s]+(?![^\\[]*])", -1)) {
            if (!item.isEmpty()) {
                expand("", item, names);
            }
        }
        return names;
    }

    private static void expand(String before, String rest, List<String> names) {
        int open = rest.indexOf('[');
        int close = rest.indexOf(']');
        if (close < open || (open < 0 && close >= 0) || names.size() >= MOST_NAMES) {
            throw new InputException("Invalid hostlist: " + Printable.line(before + rest));
        }
        if (open < 0) {
            names.add(before + rest);
            return;
        }
        for (String part : rest.substring(open + 1, close).split(",", -1)) {
            Matcher range = RANGE.matcher(part);
            int first = range.matches() ? Integer.parseInt(range.group(1)) : 0;
            int last = !range.matches() ? -1 : range.group(2) == null ? first : Integer.parseInt(range.group(2));
            if (last < first) {
                throw new InputException("Invalid hostlist: " + Printable.line(before + rest));
            }
            for (int number = first; number <= last; number++) {
                expand(
                        before
                                + rest.substring(0, open)
                                + padded(number, range.group(1).length()),
                        rest.substring(close + 1),
                        names);
            }
        }
    }

    /** Keeps the order. */
    public static String compress(List<String> names) {
        if (names.size() == 1) {
            return names.get(0);
        }
        StringJoiner text = new StringJoiner(",");
        for (int from = 0; from < names.size(); ) {
            String prefix = prefix(names.get(from));
            int to = from + 1;
            while (prefix != null && to < names.size() && prefix.equals(prefix(names.get(to)))) {
                to++;
            }
            text.add(
                    prefix == null || to == from + 1
                            ? names.get(from)
                            : prefix + "[" + ranges(names.subList(from, to), prefix.length()) + "]");
            from = to;
        }
        return text.toString();
    }

    private static @Nullable String prefix(String name) {
        Matcher numbered = NUMBERED.matcher(name);
        return numbered.matches() ? numbered.group(1) : null;
    }

    private static String ranges(List<String> names, int prefixLength) {
        List<String> numbers =
                names.stream().map(name -> name.substring(prefixLength)).toList();
        StringJoiner text = new StringJoiner(",");
        for (int from = 0; from < numbers.size(); ) {
            String first = numbers.get(from);
            int to = from + 1;
            while (to < numbers.size()
                    && numbers.get(to).equals(padded(Integer.parseInt(first) + to - from, first.length()))) {
                to++;
            }
            text.add(to == from + 1 ? first : first + "-" + numbers.get(to - 1));
            from = to;
        }
        return text.toString();
    }

    /** Counts for each node, such as {@code 4(x2),3}. */
    public static String counts(List<Integer> counts) {
        StringJoiner text = new StringJoiner(",");
        for (int from = 0; from < counts.size(); ) {
            int to = from + 1;
            while (to < counts.size() && counts.get(to).equals(counts.get(from))) {
                to++;
            }
            text.add(counts.get(from) + (to == from + 1 ? "" : "(x" + (to - from) + ")"));
            from = to;
        }
        return text.toString();
    }

    public static String padded(long number, int width) {
        String digits = Long.toString(number);
        return "0".repeat(Math.max(0, width - digits.length())) + digits;
    }
}
