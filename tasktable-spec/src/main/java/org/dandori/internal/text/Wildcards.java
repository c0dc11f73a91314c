package org.dandori.internal.text;

/** Matches names against {@code *}, {@code ?}, {@code [a-z]} and {@code [!a-z]}, in at most pattern times name steps. */
public final class Wildcards {
    private Wildcards() {}

    /** Matches a name, such as a task's id; {@code *} matches slashes too. */
    public static boolean matches(String pattern, String name) {
        int p = 0;
        int n = 0;
        int afterStar = -1;
        int starEnd = 0;
        while (n < name.length()) {
            if (p < pattern.length() && pattern.charAt(p) == '*') {
                afterStar = ++p;
                starEnd = n;
                continue;
            }
            int c = name.codePointAt(n);
            int next = p < pattern.length() ? step(pattern, p, c) : -1;
            if (next >= 0) {
                p = next;
                n += Character.charCount(c);
            } else if (afterStar >= 0) {
                p = afterStar;
                starEnd += Character.charCount(name.codePointAt(starEnd));
                n = starEnd;
            } else {
                return false;
            }
        }
        while (p < pattern.length() && pattern.charAt(p) == '*') {
            p++;
        }
        return p == pattern.length();
    }

    /** Where the pattern goes on if its element at {@code p} takes {@code c}; otherwise -1. */
    private static int step(String pattern, int p, int c) {
        int element = pattern.codePointAt(p);
        int end = element == '[' ? classEnd(pattern, p) : -1;
        if (end < 0) {
            return element == '?' || element == c ? p + Character.charCount(element) : -1;
        }
        boolean negated = isNegation(pattern.charAt(p + 1));
        boolean inside = false;
        int i = p + (negated ? 2 : 1);
        while (i < end) {
            int low = pattern.codePointAt(i);
            int high = low;
            i += Character.charCount(low);
            if (i + 1 < end && pattern.charAt(i) == '-') {
                high = pattern.codePointAt(i + 1);
                i += 1 + Character.charCount(high);
            }
            inside |= c >= low && c <= high;
        }
        return inside != negated ? end + 1 : -1;
    }

    /** Where the class that opens there closes; -1 if it does not. */
    public static int classEnd(String pattern, int open) {
        boolean negated = open + 1 < pattern.length() && isNegation(pattern.charAt(open + 1));
        return pattern.indexOf(']', open + (negated ? 3 : 2));
    }

    private static boolean isNegation(char c) {
        return c == '!' || c == '^';
    }
}
