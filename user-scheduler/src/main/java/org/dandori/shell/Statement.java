package org.dandori.shell;

import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One command of a line, as typed.
 *
 * @param when how the command before it must have ended
 * @param parts its words, unexpanded, and the pipes and redirections between them
 * @param local the text of a {@code !} command; null for any other
 */
record Statement(
        When when,
        List<Part> parts,
        boolean background,
        @Nullable String local) {
    enum When {
        ALWAYS,
        AFTER_SUCCESS,
        AFTER_FAILURE
    }

    record Part(String text, boolean operator) {}

    String text() {
        return local != null ? "!" + local : parts.stream().map(Part::text).collect(Collectors.joining(" "));
    }
}
