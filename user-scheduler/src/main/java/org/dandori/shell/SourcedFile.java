package org.dandori.shell;

import java.util.List;
import java.util.Set;
import org.dandori.cli.Commands;
import org.dandori.internal.format.sweep.Sweep;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Vocabulary;

/** Tells a script of this shell from a file that is written for bash, such as an environment's {@code activate}. */
final class SourcedFile {
    /** Bash's own commands that are programs too, and so say nothing about whom a file is for. */
    private static final Set<String> IN_BOTH = Vocabulary.of("[ test printf true false");

    /** This shell's own commands that mean the same in bash, and start nothing. */
    private static final Set<String> SETTING = Vocabulary.of("cd pwd export unset echo exit");

    private static final Set<String> ONLY_IN_BASH = Vocabulary.of("""
            : [[ alias builtin command complete declare exec getopts hash let local mapfile popd pushd read
            readonly return shift shopt trap type typeset ulimit umask unalias""");

    private SourcedFile() {}

    static boolean isForBash(String name, String text, LocalBash bash) {
        String firstLine = text.lines().findFirst().orElse("");
        if (name.endsWith(".dsh") || (firstLine.startsWith("#!") && firstLine.contains("dandori"))) {
            return false;
        }
        List<Statement> statements;
        try {
            statements = Lexer.parse(text);
        } catch (Lexer.IncompleteException | InputException notOurs) {
            return !text.contains(" ::: ");
        }
        boolean startsWork = false;
        boolean needsBash = text.contains("BASH_SOURCE");
        for (Statement statement : statements) {
            List<String> words = statement.parts().stream()
                    .map(Statement.Part::text)
                    .dropWhile(word -> Interpreter.ASSIGNMENT.matcher(word).matches())
                    .toList();
            String first = words.isEmpty() ? "true" : words.get(0);
            if (statement.local() != null
                    || Sweep.hasValues(words)
                    || Commands.firstWords().contains(first)) {
                return false;
            }
            needsBash |= ONLY_IN_BASH.contains(first)
                    || (first.equals("set") && !String.join(" ", words).matches("set [-+]e"));
            startsWork |= !IN_BOTH.contains(first) && !SETTING.contains(first) && !bash.takes(words);
        }
        return needsBash || !startsWork;
    }
}
