package org.dandori.internal.names;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.dandori.internal.names.Reference.Use;
import org.dandori.internal.names.syntax.MentionedVariables;
import org.dandori.internal.names.syntax.WordMarks;
import org.dandori.internal.shell.ShellNode;
import org.dandori.internal.shell.ShellNode.Flow;
import org.dandori.internal.shell.ShellNode.Redirection;
import org.dandori.internal.shell.ShellNode.Simple;
import org.dandori.internal.shell.ShellParser;

/** Goes through shell text as a shell would, taking every branch and running nothing. */
final class ShellWalk {
    /** A longer loop is read once, with its variable unknown. */
    private static final int MOST_ROUNDS = 1000;

    private final TaskReading reading;
    private final Scope scope;
    private final Expansion expansion;
    private int branches;
    /** What the last command prints. It is worked out only if something reads it. */
    private Supplier<String> printed = Printed::unknown;

    ShellWalk(TaskReading reading, Scope scope) {
        this.reading = reading;
        this.scope = scope;
        expansion = new Expansion(scope, this::substitute);
    }

    void text(String text) {
        if (!text.isEmpty()) {
            statements(ShellParser.parse(text));
        }
    }

    void statements(List<ShellNode> statements) {
        for (ShellNode statement : statements) {
            reading.step(() -> statement(statement));
        }
    }

    private String substitute(String text) {
        ShellWalk inner = new ShellWalk(reading, scope.copy());
        inner.text(text);
        return inner.printed.get().strip();
    }

    private void statement(ShellNode statement) {
        if (statement instanceof Simple simple) {
            simple(simple);
        } else if (statement instanceof ShellNode.Function function) {
            scope.define(function.name(), function.body());
        } else if (statement instanceof ShellNode.Loop loop) {
            loop(loop);
            printed = Printed::unknown;
        } else if (statement instanceof ShellNode.Group group) {
            switch (group.kind()) {
                case PLAIN -> statements(group.body());
                case SUBSHELL -> new ShellWalk(reading, scope.copy()).statements(group.body());
                case BRANCH -> branch(group.body());
            }
        }
    }

    private void branch(List<ShellNode> body) {
        branches++;
        reading.branch(() -> statements(body));
        branches--;
    }

    private void loop(ShellNode.Loop loop) {
        Simple head = loop.head();
        List<String> words = head.words();
        Supplier<String> input = input(head);
        int read = words.indexOf("read");
        if (words.get(0).equals("for") && words.size() > 1) {
            List<String> items = expansion.words(words.size() > 2 ? words.subList(3, words.size()) : List.of("\"$@\""));
            items.stream()
                    .filter(item -> item.contains(WordMarks.GLOB) || items.size() > MOST_ROUNDS)
                    .forEach(item -> reading.name(item, Use.READ, scope));
            rounds(List.of(words.get(1)), items, loop.body());
        } else if (read > 0) {
            List<String> variables = words.subList(read + 1, words.size()).stream()
                    .filter(word -> word.chars().allMatch(c -> MentionedVariables.isNamePart((char) c)))
                    .toList();
            rounds(variables, input.get().lines().toList(), loop.body());
        } else {
            simple(new Simple(words.subList(1, words.size()), List.of(), false, false));
            List<String> arguments = scope.arguments;
            // Such loops mostly take the arguments apart, and one round would give each option the first.
            scope.arguments = null;
            branch(loop.body());
            scope.arguments =
                    words.stream().anyMatch(word -> word.contains("$#") || word.contains("$1")) ? null : arguments;
        }
        output(head);
    }

    private void rounds(List<String> variables, List<String> items, List<ShellNode> body) {
        for (String item : items.isEmpty() || items.size() > MOST_ROUNDS ? Scope.UNKNOWN : items) {
            String[] fields = variables.size() > 1 ? item.strip().split("[\\s,]+", -1) : new String[] {item};
            for (int i = 0; i < variables.size(); i++) {
                scope.set(variables.get(i), List.of(i < fields.length ? fields[i] : WordMarks.UNKNOWN));
            }
            statements(body);
        }
    }

    private void simple(Simple simple) {
        List<String> typed = simple.words();
        int first = 0;
        while (first < typed.size()
                && !MentionedVariables.assignedBy(typed.get(first)).isEmpty()) {
            first++;
        }
        Supplier<String> input = input(simple);
        boolean maybe = branches > 0 || simple.afterSuccess();
        if (first == typed.size() || ShellBuiltins.DECLARING.contains(typed.get(first))) {
            for (String word : typed) {
                assign(
                        word,
                        scope,
                        maybe,
                        first < typed.size() && typed.get(first).equals("export"));
            }
            printed = typed.isEmpty() ? input : Printed::unknown;
        } else {
            List<String> words = expansion.words(typed.subList(first, typed.size()));
            Scope own = first == 0 ? scope : scope.copy();
            typed.subList(0, first).forEach(word -> assign(word, own, false, true));
            if (!words.isEmpty() && words.get(0).equals("shift") && maybe) {
                scope.arguments = null;
            }
            new CommandCall(reading, own, input).run(words);
            printed = () -> Printed.by(words, own, reading);
        }
        output(simple);
    }

    /** @param exported whether programs see the value, and so may open it */
    private void assign(String word, Scope target, boolean maybe, boolean exported) {
        String variable = MentionedVariables.assignedBy(word);
        if (variable.isEmpty()) {
            return;
        }
        String typed = word.substring(word.indexOf('=') + 1);
        List<String> values = new ArrayList<>(expansion.values(typed));
        if (word.startsWith("+=", variable.length())) {
            values.replaceAll(value -> target.value(variable) + (typed.startsWith("(") ? WordMarks.BREAK : "") + value);
        }
        if (maybe) {
            target.maybeSet(variable, values);
        } else {
            target.set(variable, values);
        }
        if (exported) {
            values.forEach(value -> Arguments.variable(variable, value, Use.READ, reading, scope));
        }
    }

    /** Notes the files that are redirected in, and gives the text that the command will read. */
    private Supplier<String> input(Simple simple) {
        Supplier<String> input = simple.piped() ? printed : Printed::unknown;
        for (Redirection redirection : simple.redirections()) {
            String target = redirection.target();
            if (redirection.flow() == Flow.IN) {
                List<String> files = expansion.words(List.of(target));
                files.forEach(file -> reading.name(file, Use.READ, scope));
                input = () -> Printed.contents(files, scope, reading);
            } else if (redirection.flow() != Flow.OUT && redirection.flow() != Flow.APPEND) {
                String text = redirection.flow() == Flow.QUOTED_DOCUMENT
                        ? target
                        : redirection.flow() == Flow.DOCUMENT
                                ? expansion.document(target)
                                : expansion.values(target).get(0);
                input = new Printed.Inline(text);
            }
        }
        return input;
    }

    private void output(Simple simple) {
        for (Redirection redirection : simple.redirections()) {
            if (redirection.flow() == Flow.OUT || redirection.flow() == Flow.APPEND) {
                List<String> files = expansion.words(List.of(redirection.target()));
                // Of several possible targets, none is sure to be written.
                Use use =
                        files.size() > 1 ? Use.CHANGED : redirection.flow() == Flow.OUT ? Use.REDIRECTED : Use.APPENDED;
                files.forEach(file -> reading.name(file, use, scope));
            }
        }
    }
}
