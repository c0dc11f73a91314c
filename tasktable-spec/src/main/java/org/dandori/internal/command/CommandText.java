package org.dandori.internal.command;

import org.dandori.internal.text.ShellWords;
import org.dandori.table.Command;
import org.dandori.table.Task;

/** A task's command as one text, whichever form it was given in. */
public final class CommandText {
    private CommandText() {}

    /** What a shell would run to the same effect. */
    public static String of(Command command) {
        return command instanceof Command.Argv exact
                ? ShellWords.join(exact.words())
                : ((Command.Shell) command).text();
    }

    /** As {@link #of}, but exact arguments replace the shell, so that signals reach their program. */
    public static String replacingTheShell(Task task) {
        return (task.run() instanceof Command.Argv ? "exec " : "") + of(task.run());
    }

    /** For searching: no quotes are added to exact arguments. */
    public static String unquoted(Task task) {
        return task.run() instanceof Command.Argv exact ? String.join(" ", exact.words()) : of(task.run());
    }
}
