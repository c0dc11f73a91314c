package org.dandori.internal.format.table;

import org.dandori.internal.command.CommandScripts;
import org.dandori.internal.command.NumberedCommand;
import org.dandori.internal.shell.Outline;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** A finished task of a sweep, whose kind, shell and warnings hold for those that only have other numbers. */
record NumberedModel(Task finished, NumberedCommand command) {
    /** Null if its numbers or its id could matter. */
    static @Nullable NumberedModel of(Task typed, Task finished) {
        NumberedCommand command =
                typed.after().isEmpty() && typed.run().equals(finished.run()) ? NumberedCommand.of(typed.run()) : null;
        return command == null
                        || CommandScripts.runBy(Outline.of(typed.run())).stream()
                                .anyMatch(script -> script.chars().allMatch(Character::isDigit))
                ? null
                : new NumberedModel(finished, command);
    }

    boolean standsFor(Command other) {
        return command.numbersIn(other) != null;
    }
}
