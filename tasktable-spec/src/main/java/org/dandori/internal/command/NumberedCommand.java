package org.dandori.internal.command;

import java.util.ArrayList;
import java.util.List;
import org.dandori.internal.text.ShellWords;
import org.dandori.table.Command;
import org.jspecify.annotations.Nullable;

/**
 * A command of plain words with gaps where its arguments are whole numbers, as in {@code ./simulate 7 --seed=12}. A
 * shell reads it alike whatever the numbers are, so a sweep over numbers need not be read once for each task.
 */
public final class NumberedCommand {
    /** Stands between exact arguments, none of which can hold it. */
    private static final String BETWEEN = "\0";

    private final Command model;

    /** The text before, between and after the numbers. */
    private final List<String> pieces;

    private NumberedCommand(Command model, List<String> pieces) {
        this.model = model;
        this.pieces = pieces;
    }

    /** Null unless all its words are plain, only options have an equals sign, and it sources no file. */
    public static @Nullable NumberedCommand of(Command command) {
        List<String> words = command instanceof Command.Argv exact
                ? exact.words()
                : List.of(text(command).split(" ", -1));
        String text = text(command);
        List<String> pieces = new ArrayList<>();
        int start = 0;
        int done = 0;
        String previous = "";
        for (String word : words) {
            String value = word.startsWith("--") ? word.substring(word.indexOf('=') + 1) : word;
            if (word.equals(".")
                    || word.equals("source")
                    || !ShellWords.isPlain(word.startsWith("--") ? word.replace('=', '-') : word)) {
                return null;
            }
            int end = start + word.length();
            if (start > 0 && !value.isEmpty() && afterDigits(value, 0) == value.length() && !mayNameCode(previous)) {
                pieces.add(text.substring(done, end - value.length()));
                done = end;
            }
            start = end + 1;
            previous = word;
        }
        pieces.add(text.substring(done));
        return new NumberedCommand(command, pieces);
    }

    /** As after {@code python -m}, where no file has just that name. */
    private static boolean mayNameCode(String word) {
        return word.matches("-\\w{0,3}m");
    }

    private static String text(Command command) {
        return command instanceof Command.Argv exact
                ? String.join(BETWEEN, exact.words())
                : ((Command.Shell) command).text();
    }

    private static int afterDigits(String text, int start) {
        int end = start;
        while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9') {
            end++;
        }
        return end;
    }

    /** What the other has in the gaps; null if it differs in any other way. */
    public @Nullable List<String> numbersIn(Command other) {
        boolean sameForm = model instanceof Command.Argv exact
                ? other instanceof Command.Argv also
                        && exact.words().size() == also.words().size()
                : other instanceof Command.Shell;
        String text = text(other);
        if (!sameForm || !text.startsWith(pieces.get(0))) {
            return null;
        }
        List<String> numbers = new ArrayList<>(pieces.size() - 1);
        int at = pieces.get(0).length();
        for (int piece = 1; piece < pieces.size(); piece++) {
            int end = afterDigits(text, at);
            if (end == at || !text.startsWith(pieces.get(piece), end)) {
                return null;
            }
            numbers.add(text.substring(at, end));
            at = end + pieces.get(piece).length();
        }
        return at == text.length() ? numbers : null;
    }
}
