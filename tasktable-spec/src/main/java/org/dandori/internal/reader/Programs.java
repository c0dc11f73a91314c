package org.dandori.internal.reader;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.table.Command;

/** Tells which program a command runs: a task's default {@code kind}. */
public final class Programs {
    private static final int LOOKED_AT = 1000;
    private static final String WORD = "(?:'[^']*+'|\"[^\"]*+\"|[^\\s;&|<>()'\"]++)";
    private static final Pattern PROGRAM = Pattern.compile("(?:[\\s({]++|#[^\\n]*+|exec\\s|\\w++=" + WORD + "*+|cd\\s++"
            + WORD + "++\\s*+(?:&&|;))*+(" + WORD + "++)");

    private Programs() {}

    /** The program's name without its folder, past any leading assignments, comments, {@code cd} and {@code exec}. */
    public static String name(Command command) {
        String path;
        if (command instanceof Command.Shell shell) {
            Matcher program = PROGRAM.matcher(shell.text())
                    .region(0, Math.min(LOOKED_AT, shell.text().length()));
            path = program.lookingAt() ? program.group(1).replace("'", "").replace("\"", "") : "";
        } else {
            path = ((Command.Argv) command).words().get(0);
        }
        String name = path.substring(path.lastIndexOf('/') + 1);
        return name.isEmpty() || Character.isHighSurrogate(name.charAt(name.length() - 1)) ? "sh" : name;
    }
}
