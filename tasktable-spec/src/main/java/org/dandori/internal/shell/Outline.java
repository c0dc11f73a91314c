package org.dandori.internal.shell;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.dandori.table.Command;

/**
 * Shell text, read just far enough to tell how it must be run.
 *
 * @param commands its simple commands, those in substitutions too, less keywords, assignments and redirections
 * @param others the assignments, and the targets of redirections
 * @param traits what else it holds
 */
public record Outline(List<List<Word>> commands, List<Word> others, Set<Trait> traits) {
    private static final Outline EMPTY = new Outline(List.of(), List.of(), Set.of());

    /** Something that the text holds. */
    public enum Trait {
        /** An operator, expansion or assignment that a POSIX shell refuses or takes for something else. */
        BASH_SYNTAX,
        PIPELINE,
        SEVERAL_LINES,
        /** Commands with {@code ;} or {@code &} between them. */
        SEQUENCE
    }

    /**
     * @param text without its quotes, and with a {@code $} for each expansion
     * @param bare with one {@link #QUOTED} for each part that is quoted or expanded
     */
    public record Word(String text, String bare) {
        static final char QUOTED = '"';
    }

    public static Outline of(String text) {
        return text.isEmpty() ? EMPTY : new OutlineReader().read(text);
    }

    public static Outline of(Command command) {
        return command instanceof Command.Argv exact ? of(exact.words()) : of(((Command.Shell) command).text());
    }

    /** Exact arguments, which read as if each were in quotes. */
    public static Outline of(List<String> arguments) {
        List<Word> words = new ArrayList<>(arguments.size());
        for (String argument : arguments) {
            words.add(new Word(argument, ""));
        }
        return new Outline(List.of(words), List.of(), Set.of());
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }
}
