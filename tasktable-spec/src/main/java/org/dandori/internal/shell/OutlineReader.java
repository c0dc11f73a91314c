package org.dandori.internal.shell;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.dandori.internal.shell.Outline.Trait;
import org.dandori.internal.shell.Outline.Word;
import org.dandori.internal.text.ShellWords;

/** Makes an outline of what {@link ShellParser} finds, and looks inside the words, which the parser leaves as typed. */
final class OutlineReader {
    private static final int DEEPEST = 64;
    private static final Set<String> BEFORE_A_COMMAND = Set.of("while", "until", "!", "{");

    private final List<List<Word>> commands = new ArrayList<>();
    private final List<Word> others = new ArrayList<>(0);
    private final Set<Trait> traits = EnumSet.noneOf(Trait.class);
    private int depth;

    Outline read(String text) {
        ShellParser.parse(text, traits).forEach(this::statement);
        return new Outline(commands, others, traits);
    }

    private void statement(ShellNode node) {
        if (node instanceof ShellNode.Simple simple) {
            command(simple.words());
            simple.redirections().forEach(this::redirection);
        } else if (node instanceof ShellNode.Group group) {
            group.body().forEach(this::statement);
        } else if (node instanceof ShellNode.Function function) {
            statement(function.body());
        } else if (node instanceof ShellNode.Loop loop) {
            statement(loop.head());
            loop.body().forEach(this::statement);
        }
    }

    private void command(List<String> typed) {
        List<Word> words = new ArrayList<>(typed.size());
        for (String each : typed) {
            Word word = word(each, false);
            if (words.isEmpty() && BashSyntax.isAssignment(word.bare())) {
                others.add(word);
                noteBash(BashSyntax.isBashAssignment(word.bare()));
            } else if (!words.isEmpty() || !BEFORE_A_COMMAND.contains(word.bare())) {
                words.add(word);
                noteBash(BashSyntax.hasBraceExpansion(word.bare()));
            }
        }
        if (!words.isEmpty()) {
            commands.add(words);
        }
    }

    private void redirection(ShellNode.Redirection redirection) {
        if (redirection.flow() == ShellNode.Flow.DOCUMENT) {
            word(redirection.target(), true);
        } else if (redirection.flow() != ShellNode.Flow.QUOTED_DOCUMENT) {
            Word target = word(redirection.target(), false);
            others.add(target);
            noteBash(target.text().startsWith("/dev/tcp/") || target.text().startsWith("/dev/udp/"));
        }
    }

    /** @param quoted whether the text stands where only backslashes and expansions mean anything */
    private Word word(String typed, boolean quoted) {
        if (ShellWords.isPlain(typed) || depth > DEEPEST) {
            return new Word(typed, typed);
        }
        depth++;
        StringBuilder plain = new StringBuilder();
        StringBuilder bare = new StringBuilder();
        for (int at = 0, end; at < typed.length(); at = end) {
            char c = typed.charAt(at);
            boolean special = c == '$' || c == '`' || c == '\\' || (!quoted && "'\"(".indexOf(c) >= 0);
            end = special ? afterPart(typed, at) : at + 1;
            plain.append(special ? part(typed.substring(at, end), quoted) : String.valueOf(c));
            bare.append(special ? Word.QUOTED : c);
            noteBash(typed.startsWith("$[", at) || (!quoted && typed.startsWith("$'", at)));
        }
        depth--;
        return new Word(plain.toString(), bare.toString());
    }

    private static int afterPart(String typed, int start) {
        if (typed.charAt(start) == '(') {
            return ShellQuoting.afterBrackets(typed, start);
        }
        int end = ShellQuoting.afterUnit(typed, start);
        if (typed.charAt(start) != '$' || end > start + 1) {
            return end;
        }
        return typed.startsWith("$", end) || typed.startsWith("#", end) ? end + 1 : ShellQuoting.afterName(typed, end);
    }

    /** What a quotation, an escape or an expansion adds to a word's text. */
    private String part(String part, boolean quoted) {
        switch (part.charAt(0)) {
            case '\'' -> {
                return ShellQuoting.inside(part, 1);
            }
            case '"' -> {
                return word(ShellQuoting.inside(part, 1), true).text();
            }
            case '\\' -> {
                // An escaped brace keeps its backslash, which tells it from a placeholder.
                boolean kept = part.length() == 1
                        || part.charAt(1) == '{'
                        || (quoted && "$`\"\\\n".indexOf(part.charAt(1)) < 0);
                return kept ? part : part.substring(1);
            }
            default -> expansion(part);
        }
        return "$";
    }

    private void expansion(String part) {
        if (part.startsWith("$((")) {
            noteBash(BashSyntax.isBashArithmetic(part));
        } else if (part.startsWith("${")) {
            noteBash(BashSyntax.isBashParameter(part, 2));
            word(ShellQuoting.inside(part, 2), true);
        } else if (part.startsWith("$") && !part.startsWith("$(")) {
            noteBash(BashSyntax.isBashVariable(part.substring(1)));
        } else {
            // A bracket without a dollar begins an array, or a process that stands for a file.
            noteBash(part.startsWith("("));
            ShellParser.parse(ShellQuoting.inside(part, part.startsWith("$") ? 2 : 1), traits)
                    .forEach(this::statement);
        }
    }

    private void noteBash(boolean found) {
        if (found) {
            traits.add(Trait.BASH_SYNTAX);
        }
    }
}
