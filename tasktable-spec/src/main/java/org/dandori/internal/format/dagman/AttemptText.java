package org.dandori.internal.format.dagman;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.dandori.internal.text.ShellWords;

/**
 * Text with numbers in it that are known only when the task runs, as {@code $(RETRY)} is. Such a number lies between
 * two NULs, which no file can hold.
 */
final class AttemptText {
    /** How many attempts came before this one. */
    static final String RETRY = counting(0, 1);

    private static final Pattern NUMBER = Pattern.compile("\0(\\d++)x(\\d++)\0");

    private AttemptText() {}

    /** A number that starts at {@code first} and grows by {@code step} with each attempt. */
    static String counting(long first, long step) {
        return "\0" + first + "x" + step + "\0";
    }

    static boolean varies(String text) {
        return text.indexOf('\0') >= 0;
    }

    static String atFirstAttempt(String text) {
        return varies(text) ? NUMBER.matcher(text).replaceAll("$1") : text;
    }

    /** One word for the shell. */
    static String word(String text) {
        String quoted = ShellWords.quote(text);
        return varies(text)
                ? NUMBER.matcher(quoted)
                        .replaceAll(number -> Matcher.quoteReplacement(
                                "'$((" + number.group(1) + " + " + number.group(2) + " * (DANDORI_ATTEMPT - 1)))'"))
                : quoted;
    }

    static String words(List<String> words) {
        return words.stream().map(AttemptText::word).collect(Collectors.joining(" "));
    }
}
