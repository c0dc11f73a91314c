package org.dandori.internal.text;

import java.util.Locale;

/** Makes users' text safe to show: nothing in it can move the cursor, recolour or reorder a terminal. */
public final class Printable {
    private static final int LONGEST_QUOTE = 80;

    private Printable() {}

    /** The text on one line, with control characters spelt as escapes. */
    public static String line(String text) {
        return escape(text, false);
    }

    /** As {@link #line}, but line breaks and tabs stay. */
    public static String lines(String text) {
        return escape(text.replace("\r\n", "\n"), true);
    }

    /** The text in quotes, cut short if long, for use in a message. */
    public static String quote(String text) {
        return "'" + shorten(text, LONGEST_QUOTE) + "'";
    }

    /** As {@link #line}, in at most {@code width} characters. */
    public static String shorten(String text, int width) {
        String safe = line(text.length() > 2L * width + 2 ? text.substring(0, 2 * width + 2) : text);
        if (safe.codePointCount(0, safe.length()) <= width) {
            return safe;
        }
        return width < 3 ? ".".repeat(width) : safe.substring(0, safe.offsetByCodePoints(0, width - 3)) + "...";
    }

    private static String escape(String text, boolean keepLayout) {
        if (text.chars().noneMatch(Printable::isUnsafe) && !Utf8.hasStrayBytes(text)) {
            return text;
        }
        StringBuilder safe = new StringBuilder(text.length() + 8);
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (Utf8.isStray(text, i)) {
                safe.append("\\x").append(Integer.toHexString(c & 0xff));
            } else if (!isUnsafe(c) || (keepLayout && (c == '\n' || c == '\t'))) {
                safe.append(c);
            } else {
                safe.append(
                        switch (c) {
                            case '\n' -> "\\n";
                            case '\r' -> "\\r";
                            case '\t' -> "\\t";
                            default -> String.format(Locale.ROOT, c < 0x100 ? "\\x%02x" : "\\u%04x", (int) c);
                        });
            }
        }
        return safe.toString();
    }

    private static boolean isUnsafe(int c) {
        boolean breaksOrReorders = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
        return Character.isISOControl(c) || breaksOrReorders;
    }
}
