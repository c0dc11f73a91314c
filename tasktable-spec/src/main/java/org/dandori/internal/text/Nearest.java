package org.dandori.internal.text;

import java.util.Locale;
import java.util.Optional;

/** Finds the name that a mistyped one most likely meant. */
public final class Nearest {
    private static final int LONGEST = 200;

    private Nearest() {}

    /** The nearest of {@code names}, if one is near enough to be worth suggesting; the first wins a tie. */
    public static Optional<String> of(String typed, Iterable<String> names) {
        if (typed.length() > LONGEST) {
            return Optional.empty();
        }
        String wanted = typed.toLowerCase(Locale.ROOT);
        int allowed = Math.max(Math.min(2, wanted.length() - 1), wanted.length() / 3);
        int least = allowed + 1;
        String best = null;
        for (String name : names) {
            String candidate = name.toLowerCase(Locale.ROOT);
            int distance = Math.abs(candidate.length() - wanted.length()) < least ? distance(wanted, candidate) : least;
            boolean abbreviated = Math.min(wanted.length(), candidate.length()) >= 3
                    && (candidate.startsWith(wanted) || wanted.startsWith(candidate));
            if (abbreviated) {
                distance = Math.min(distance, allowed);
            }
            if (distance < least) {
                least = distance;
                best = name;
            }
        }
        return Optional.ofNullable(best);
    }

    /** The end of a message: {@code "; did you mean 'x'?"}, or nothing where no name is near. */
    public static String hint(String typed, Iterable<String> names) {
        return of(typed, names)
                .map(name -> "; did you mean " + Printable.quote(name) + "?")
                .orElse("");
    }

    /** The name without what people vary when they type it: case, spaces, dashes and underscores. */
    public static String fold(String name) {
        StringBuilder folded = new StringBuilder();
        for (int i = 0; i < name.length(); i++) {
            char c = name.charAt(i);
            if (c != '_' && c != '-' && !Character.isWhitespace(c) && !Character.isSpaceChar(c)) {
                folded.append(c);
            }
        }
        return folded.toString().toLowerCase(Locale.ROOT);
    }

    /** Edits between two names; swapping neighbours counts as one. */
    private static int distance(String a, String b) {
        int[] older = new int[b.length() + 1];
        int[] previous = new int[b.length() + 1];
        int[] row = new int[b.length() + 1];
        for (int j = 0; j <= b.length(); j++) {
            row[j] = j;
        }
        for (int i = 1; i <= a.length(); i++) {
            int[] spare = older;
            older = previous;
            previous = row;
            row = spare;
            row[0] = i;
            for (int j = 1; j <= b.length(); j++) {
                int replace = previous[j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                row[j] = Math.min(replace, Math.min(previous[j], row[j - 1]) + 1);
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    row[j] = Math.min(row[j], older[j - 2] + 1);
                }
            }
        }
        return row[b.length()];
    }
}
