package org.dandori.internal.text;

import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** The entries of one requirement. Each is a name or a pattern, and excludes what it matches if it starts with "!". */
public final class Choices {
    private static final String NOT = "!";

    private Choices() {}

    public static boolean excludes(String entry) {
        return entry.startsWith(NOT);
    }

    /** The entry without its "!". */
    public static String pattern(String entry) {
        return excludes(entry) ? entry.substring(1) : entry;
    }

    /** Whether the entry stands for nothing but itself. */
    public static boolean isPlain(String entry) {
        return !excludes(entry) && entry.indexOf('*') < 0 && entry.indexOf('?') < 0 && entry.indexOf('[') < 0;
    }

    public static boolean arePlain(List<String> entries) {
        for (String entry : entries) {
            if (!isPlain(entry)) {
                return false;
            }
        }
        return true;
    }

    /** Whether no entry excludes the value, and one of the others, if there are any, matches it. */
    public static boolean allow(List<String> entries, String value) {
        boolean asked = false;
        boolean matched = false;
        for (String entry : entries) {
            if (entry.equals(value)) {
                return true;
            }
            if (excludes(entry) && matches(entry, value)) {
                return false;
            }
            asked |= !excludes(entry);
            matched |= !excludes(entry) && matches(entry, value);
        }
        return matched || !asked;
    }

    /** Whether no entry excludes any of the values, and each of the others matches one. */
    public static boolean allMet(List<String> entries, Collection<String> values) {
        for (String entry : entries) {
            if (!values.contains(entry)
                    && excludes(entry) == values.stream().anyMatch(value -> matches(entry, value))) {
                return false;
            }
        }
        return true;
    }

    /** Whether the entry is about that value, be it to ask for it or to exclude it. */
    public static boolean matches(String entry, String value) {
        return pattern(entry).equals(value) || Wildcards.matches(pattern(entry), value);
    }

    /** As in "ws* or big but not ws3". */
    public static String describe(List<String> entries, String between) {
        String wanted = entries.stream().filter(entry -> !excludes(entry)).collect(Collectors.joining(between));
        String unwanted =
                entries.stream().filter(Choices::excludes).map(Choices::pattern).collect(Collectors.joining(" or "));
        return unwanted.isEmpty() ? wanted : (wanted.isEmpty() ? "not " : wanted + " but not ") + unwanted;
    }
}
