package org.dandori.table;

import java.util.List;

/** What a task runs. */
public sealed interface Command {
    /** Text for the task's shell. */
    record Shell(String text) implements Command {
        public Shell {
            if (text.isBlank()) {
                throw new IllegalArgumentException("the command is empty");
            }
        }
    }

    /** The exact arguments, the program first; no shell sees them. */
    record Argv(List<String> words) implements Command {
        public Argv {
            words = List.copyOf(words);
            if (words.isEmpty() || words.get(0).isEmpty()) {
                throw new IllegalArgumentException("the command is empty");
            }
        }
    }
}
