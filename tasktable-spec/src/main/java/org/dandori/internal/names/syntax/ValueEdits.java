package org.dandori.internal.names.syntax;

import org.dandori.internal.paths.Globs;

/** What {@code ${name%end}}, {@code ${name#start}} and {@code ${name/old/new}} make of a value. */
public final class ValueEdits {
    private static final int LONGEST = 1024;

    private ValueEdits() {}

    /** @param edit what follows the name, expanded */
    public static String apply(String edit, String value) {
        if (edit.isEmpty()
                || "%#/".indexOf(edit.charAt(0)) < 0
                || !WordMarks.isKnown(edit)
                || value.length() > LONGEST) {
            return WordMarks.UNKNOWN;
        }
        boolean doubled = edit.length() > 1 && edit.charAt(1) == edit.charAt(0);
        String pattern = edit.substring(doubled ? 2 : 1).replace(WordMarks.GLOB, "");
        if (edit.charAt(0) == '/') {
            return replaced(value, pattern.split("/", 2), doubled);
        }
        boolean atEnd = edit.charAt(0) == '%';
        for (int i = 0; i <= value.length(); i++) {
            int cut = atEnd == doubled ? i : value.length() - i;
            if (Globs.matches(pattern, atEnd ? value.substring(cut) : value.substring(0, cut))) {
                return atEnd ? value.substring(0, cut) : value.substring(cut);
            }
        }
        return value;
    }

    private static String replaced(String value, String[] sides, boolean everywhere) {
        String old = sides[0];
        String fresh = sides.length > 1 ? sides[1] : "";
        if (old.isEmpty() || Globs.isGlob(old) || "%#".indexOf(old.charAt(0)) >= 0 || old.endsWith("\\")) {
            return WordMarks.UNKNOWN;
        }
        int at = value.indexOf(old);
        return everywhere || at < 0
                ? value.replace(old, fresh)
                : value.substring(0, at) + fresh + value.substring(at + old.length());
    }
}
