package org.dandori.internal.shell;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where the quoted and bracketed parts of shell text end. One that is never closed ends with the text. */
public final class ShellQuoting {
    /** Compiled on first use, which few commands come to. */
    private static final class Patterns {
        static final Pattern HERE_DOCUMENT =
                Pattern.compile("<<-? *['\"\\\\]?([A-Za-z_]\\w*+)[^\\n)]*+(?s:.*?)\\n[ \\t]*+\\1(?![^\\n)])");
    }

    private ShellQuoting() {}

    /** After the character, escape, quotation or substitution that starts here. */
    public static int afterUnit(String text, int start) {
        char c = text.charAt(start);
        return c == '\\' || c == '$' || c == '\'' || c == '"' || c == '`' ? after(text, start, "") : start + 1;
    }

    /** After the bracket that closes the one here. */
    public static int afterBrackets(String text, int start) {
        return after(text, start + 1, text.charAt(start) == '(' ? ")" : "}");
    }

    /** After the name of a variable that starts here; here, if none does. */
    public static int afterName(String text, int start) {
        int end = start;
        while (end < text.length() && (Character.isLetterOrDigit(text.charAt(end)) || text.charAt(end) == '_')) {
            end++;
        }
        return end;
    }

    /** A quotation or substitution without the characters that open it, and the one that closes it. */
    public static String inside(String unit, int opening) {
        return unit.substring(opening, Math.max(opening, unit.length() - 1));
    }

    private static int after(String text, int start, String awaited) {
        StringBuilder closers = new StringBuilder(awaited);
        int at = start;
        while (at < text.length()) {
            char c = text.charAt(at++);
            char next = at < text.length() ? text.charAt(at) : ' ';
            char closer = closers.isEmpty() ? 0 : closers.charAt(closers.length() - 1);
            if (c == closer && !closers.isEmpty()) {
                closers.setLength(closers.length() - 1);
            } else if (closer == '\'') {
                continue;
            } else if (c == '\\') {
                at++;
            } else if (c == '$' && (next == '(' || next == '{')) {
                closers.append(next == '(' ? ')' : '}');
                at++;
            } else if (c == '`' || (closer != '"' && (c == '"' || c == '\''))) {
                closers.append(c);
            } else if (closer == ')' && c == '(') {
                closers.append(')');
            } else if (closer == ')' && c == '<' && next == '<' && text.indexOf('\n', at) >= 0) {
                // A here-document's quotes and brackets need not pair up.
                Matcher document = Patterns.HERE_DOCUMENT.matcher(text).region(at - 1, text.length());
                at = document.lookingAt() ? document.end() : at + 1;
            } else if (closer == ')' && c == '#' && Character.isWhitespace(text.charAt(at - 2))) {
                at = text.indexOf('\n', at) < 0 ? at : text.indexOf('\n', at);
            }
            if (closers.isEmpty()) {
                break;
            }
        }
        return Math.min(at, text.length());
    }
}
