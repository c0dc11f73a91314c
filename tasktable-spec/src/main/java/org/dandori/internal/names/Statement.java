package org.dandori.internal.names;

import java.util.List;

/** Shell text, taken apart. Words are as they were typed, with their quotes. */
sealed interface Statement {
    /**
     * @param piped whether it reads what the statement before it prints
     * @param afterSuccess whether it follows {@code &&}
     */
    record Simple(List<String> words, List<Redirection> redirections, boolean piped, boolean afterSuccess)
            implements Statement {}

    record Group(Kind kind, List<Statement> body) implements Statement {}

    /** @param head the {@code for} or {@code while} line, with the redirections that follow {@code done} */
    record Loop(Simple head, List<Statement> body) implements Statement {}

    record Function(String name, Statement body) implements Statement {}

    /** @param target a word, or the text of a here-document */
    record Redirection(Flow flow, String target) {}

    /** How the statements of a group run. */
    enum Kind {
        PLAIN,
        SUBSHELL,
        /** They may be skipped. */
        BRANCH
    }

    /** Which way a redirection goes. */
    enum Flow {
        IN,
        OUT,
        APPEND,
        /** {@code <<<} */
        HERE_WORD,
        DOCUMENT,
        /** A here-document in which nothing is expanded. */
        QUOTED_DOCUMENT
    }
}
