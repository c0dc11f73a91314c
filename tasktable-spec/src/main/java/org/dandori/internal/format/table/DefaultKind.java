package org.dandori.internal.format.table;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.internal.text.ShellWords;
import org.dandori.table.Command;

/** Tells which program a command runs: a task's default {@code kind}. */
public final class DefaultKind {
    private static final int LOOKED_AT = 1000;
    private static final String WORD = "(?:'[^']*+'|\"[^\"]*+\"|[^\\s;&|<>()'\"]++)";
    private static final Pattern PROGRAM = Pattern.compile("(?:[\\s({]++|#[^\\n]*+|exec\\s|\\w++=" + WORD + "*+|cd\\s++"
            + WORD + "++\\s*+(?:&&|;))*+(" + WORD + "++)");

    private DefaultKind() {}

    /** The program's name without its folder, past any leading assignments, comments, {@code cd} and {@code exec}. */
    public static String name(Command command) {
        String path;
        if (command instanceof Command.Shell shell) {
            path = firstWord(shell.text());
        } else {
            path = ((Command.Argv) command).words().get(0);
        }
        String name = path.substring(path.lastIndexOf('/') + 1);
        return name.isEmpty() || Character.isHighSurrogate(name.charAt(name.length() - 1)) ? "sh" : name;
    }

    private static String firstWord(String text) {
        // Most commands start with a plain word, and a table may have a million of them.
        int space = text.indexOf(' ');
        String first = space < 0 ? text : text.substring(0, space);
        if (ShellWords.isPlain(first) && !first.equals("cd") && !first.equals("exec")) {
            return first;
        }
        Matcher program = PROGRAM.matcher(text).region(0, Math.min(LOOKED_AT, text.length()));
        return program.lookingAt() ? program.group(1).replace("'", "").replace("\"", "") : "";
    }
}
