package org.dandori.internal.format.table;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.dandori.internal.format.value.Limits;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.paths.NameSearch;
import org.dandori.internal.text.InputException;
import org.jspecify.annotations.Nullable;

/** Narrows a pattern down to the names that share its start, end or middle, so that no pattern scans a whole table. */
final class NameIndex {
    private static final Comparator<String> BACKWARDS = (a, b) -> {
        int shared = Math.min(a.length(), b.length());
        for (int i = 1; i <= shared; i++) {
            int difference = a.charAt(a.length() - i) - b.charAt(b.length() - i);
            if (difference != 0) {
                return difference;
            }
        }
        return a.length() - b.length();
    };
    private static final int FEW = 16;

    private final Collection<String> names;
    private final NameSearch anywhere;
    private String @Nullable [] byStart;
    private String @Nullable [] byEnd;
    private long tries;

    NameIndex(Collection<String> names) {
        this.names = names;
        anywhere = new NameSearch(names);
    }

    List<String> startingWith(String prefix) {
        if (byStart == null) {
            byStart = sorted(Comparator.naturalOrder());
        }
        return between(byStart, prefix, prefix + Character.MAX_VALUE, Comparator.naturalOrder());
    }

    /** Names among which are all that match the pattern. */
    List<String> candidates(String pattern) {
        List<String> found = startingWith(Globs.literalPrefix(pattern));
        String suffix = Globs.literalSuffix(pattern);
        suffix = suffix.startsWith("/") ? suffix.substring(1) : suffix; // **/x matches x too
        if (found.size() > FEW && !suffix.isEmpty()) {
            if (byEnd == null) {
                byEnd = sorted(BACKWARDS);
            }
            List<String> ending = between(byEnd, suffix, Character.MAX_VALUE + suffix, BACKWARDS);
            found = ending.size() < found.size() ? ending : found;
        }
        if (found.size() > FEW) {
            Collection<String> sharing = anywhere.candidates(pattern);
            found = sharing.size() < found.size() ? sharing.stream().sorted().toList() : found;
        }
        tries += found.size();
        if (tries > Limits.PATTERN_TRIES) {
            throw new InputException(Limits.exceeded(
                    "patterns are tried against too many names (start or end each with the text that sets it apart)",
                    Limits.PATTERN_TRIES));
        }
        return found;
    }

    private String[] sorted(Comparator<String> order) {
        String[] sorted = names.toArray(String[]::new);
        Arrays.sort(sorted, order);
        return sorted;
    }

    private static List<String> between(String[] sorted, String low, String high, Comparator<String> order) {
        int from = Arrays.binarySearch(sorted, low, order);
        int to = Arrays.binarySearch(sorted, high, order);
        return Arrays.asList(sorted).subList(from < 0 ? -from - 1 : from, to < 0 ? -to - 1 : to + 1);
    }
}
