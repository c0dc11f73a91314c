package org.dandori.internal.shell;

import java.util.List;

/** Shell text, taken apart. Words are as they were typed, with their quotes. */
public sealed interface ShellNode {
    /**
     * @param piped whether it reads what the statement before it prints
     * @param afterSuccess whether it follows {@code &&}
     */
    record Simple(List<String> words, List<Redirection> redirections, boolean piped, boolean afterSuccess)
            implements ShellNode {}

    record Group(Kind kind, List<ShellNode> body) implements ShellNode {}

    /** @param head the {@code for} or {@code while} line, with the redirections that follow {@code done} */
    record Loop(Simple head, List<ShellNode> body) implements ShellNode {}

    record Function(String name, ShellNode body) implements ShellNode {}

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
