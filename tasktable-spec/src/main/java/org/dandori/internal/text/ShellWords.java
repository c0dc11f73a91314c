package org.dandori.internal.text;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Words as a POSIX shell quotes them. Nothing is expanded. */
public final class ShellWords {
    private ShellWords() {}

    /** Splits at unquoted white space and removes quotes and backslashes. */
    public static List<String> split(String text) {
        List<String> words = new ArrayList<>();
        StringBuilder word = new StringBuilder();
        boolean inWord = false;
        char quote = 0;
        int i = 0;
        while (i < text.length()) {
            char c = text.charAt(i++);
            if (c == '\\' && i < text.length() && escapes(quote, text.charAt(i))) {
                char escaped = text.charAt(i++);
                if (escaped != '\n') {
                    word.append(escaped);
                    inWord = true;
                }
            } else if (quote != 0 && c == quote) {
                quote = 0;
            } else if (quote == 0 && (c == '\'' || c == '"')) {
                quote = c;
                inWord = true;
            } else if (quote != 0 || " \t\r\n".indexOf(c) < 0) {
                word.append(c);
                inWord = true;
            } else if (inWord) {
                words.add(word.toString());
                word.setLength(0);
                inWord = false;
            }
        }
        if (quote != 0) {
            throw new InputException("the quote " + quote + " is never closed in " + Printable.quote(text));
        }
        if (inWord) {
            words.add(word.toString());
        }
        return words;
    }

    /** The text as one word for a shell, quoted only where it must be. */
    public static String quote(String word) {
        return isPlain(word) ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    /** The words as a command line that a shell splits back into them. */
    public static String join(List<String> words) {
        return words.stream().map(ShellWords::quote).collect(Collectors.joining(" "));
    }

    /** Whether the word means only itself to a shell, quoted or not. */
    public static boolean isPlain(String word) {
        for (int i = 0; i < word.length(); i++) {
            char c = word.charAt(i);
            boolean common = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
            if (!common && !Character.isLetterOrDigit(c) && "_-./:+@%".indexOf(c) < 0) {
                return false;
            }
        }
        return !word.isEmpty();
    }

    private static boolean escapes(char quote, char next) {
        return quote == 0 || (quote == '"' && "$`\"\\\n".indexOf(next) >= 0);
    }
}
