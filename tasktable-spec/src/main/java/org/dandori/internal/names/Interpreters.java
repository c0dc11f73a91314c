package org.dandori.internal.names;

import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.dandori.internal.names.Reference.Use;
import org.dandori.internal.names.syntax.Language;
import org.dandori.internal.names.syntax.WordMarks;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.text.Vocabulary;

/** Finds, among an interpreter's arguments, the code that it runs: a script, a module, a word, or its input. */
final class Interpreters {
    private static final Set<String> WITH_VALUE = Vocabulary.of("-W -X -O +o +O -cp -classpath --rcfile");

    private final Language language;
    private final String program;
    private final List<String> words;
    private final TaskReading reading;
    private Scope scope;

    private Interpreters(Language language, String program, List<String> words, TaskReading reading, Scope scope) {
        this.language = language;
        this.program = program;
        this.words = words;
        this.reading = reading;
        this.scope = scope;
    }

    /** @param program the interpreter's absolute spelling; empty if it was not found */
    static void run(
            Language language,
            String program,
            List<String> words,
            Supplier<String> input,
            TaskReading reading,
            Scope scope) {
        new Interpreters(language, program, words, reading, scope).run(input);
    }

    private void run(Supplier<String> input) {
        for (int at = 0; at < words.size(); at++) {
            String word = words.get(at);
            boolean hasNext = at + 1 < words.size();
            if (word.equals("-") || word.equals("--args") || (language == Language.SHELL && word.equals("-s"))) {
                fromInput(input, after(at));
                return;
            } else if (language == Language.OTHER && loadsCode(word)) {
                boolean apart = word.length() == 2 || (word.startsWith("--") && !word.contains("="));
                if (!apart) {
                    load(word, word.substring(word.startsWith("--") ? word.indexOf('=') + 1 : 2));
                } else if (hasNext) {
                    load(word, words.get(++at));
                }
            } else if (hasNext && takesCode(word)) {
                code(words.get(at + 1), after(at + 1));
                if (language == Language.SHELL
                        || language == Language.PYTHON
                        || !after(at + 1).contains("-e")) {
                    arguments(after(at + 1));
                    return;
                }
                at++;
            } else if (language == Language.PYTHON && hasNext && isShortOption(word, 'm')) {
                module(words.get(at + 1), after(at + 1));
                return;
            } else if (language == Language.R && word.startsWith("--file=")) {
                script(word.substring("--file=".length()), after(at));
                return;
            } else if (hasNext
                    && (WITH_VALUE.contains(word) || (language == Language.SHELL && isShortOption(word, 'o')))) {
                at++;
                if (language == Language.OTHER) {
                    // Folders and archives of libraries.
                    Arguments.of("", List.of(words.get(at).split(":", -1)), reading, scope);
                }
            } else if (!word.startsWith("-")
                    && !(language == Language.R && (word.equals("CMD") || word.equals("BATCH")))) {
                script(word, after(at));
                return;
            }
        }
        fromInput(input, List.of());
    }

    private List<String> after(int place) {
        return words.subList(place + 1, words.size());
    }

    private boolean takesCode(String option) {
        return switch (language) {
            case SHELL, PYTHON -> isShortOption(option, 'c');
            case R -> isShortOption(option, 'e');
            case OTHER ->
                isShortOption(option, 'e')
                        || (isShortOption(option, 'E') && !is("ruby"))
                        || option.equals("--eval")
                        || (is("node") && (option.equals("-p") || option.equals("--print")));
        };
    }

    private boolean is(String interpreter) {
        return FilePaths.nameOf(program).equals(interpreter);
    }

    /** Such as Perl's {@code -Ilib} and {@code -MModule}, Ruby's and Node's {@code -r}, and Julia's {@code -L}. */
    private static boolean loadsCode(String option) {
        return option.matches("(?s)-[IrL].*|-[Mm].+|--(?:require|import|load)(?:=.*)?");
    }

    private void load(String option, String value) {
        if (option.startsWith("-I")) {
            Arguments.of("", List.of(value.split(":", -1)), reading, scope);
            scope = scope.copy();
            // Modules of all these languages are looked for on all their search paths.
            scope.set("PERL5LIB", List.of(value + ":" + scope.value("PERL5LIB")));
        } else if (option.startsWith("-M") || option.startsWith("-m")) {
            code("use " + value, List.of());
        } else {
            code("require \"" + value + "\"", List.of());
        }
    }

    /** Also as the last of several, as in {@code -ec}. */
    private static boolean isShortOption(String word, char letter) {
        return word.startsWith("-") && !word.startsWith("--") && word.length() <= 5 && word.endsWith("" + letter);
    }

    private void arguments(List<String> arguments) {
        // As in `perl -pi -e`.
        boolean inPlace = language == Language.OTHER && words.stream().anyMatch(word -> word.matches("-[pnl0]*i.*"));
        Arguments.of("", arguments, reading, scope);
        if (inPlace) {
            arguments.forEach(word -> reading.name(word, Use.CHANGED, scope));
        }
    }

    private void script(String word, List<String> arguments) {
        String onPath =
                language != Language.SHELL || word.contains("/") || reading.view.exists(reading.pathOf(word, scope))
                        ? ""
                        : reading.scripts.search(word, scope, reading.view::isFile);
        String script = onPath.isEmpty() ? word : onPath;
        if (reading.view.isFolder(reading.pathOf(script, scope))) {
            reading.name(script, Use.READ, scope);
            script += "/__main__.py";
        }
        String file = script;
        reading.name(file, Use.CODE, scope);
        Arguments.ofScript(
                arguments,
                reading,
                scope,
                () -> reading.scripts.run(language, program, file, arguments, reading, scope));
    }

    private void module(String name, List<String> arguments) {
        if (name.equals("venv") || name.equals("virtualenv")) {
            Arguments.of("virtualenv", arguments, reading, scope);
            return;
        }
        code("import " + name + ", " + name + ".__main__", List.of());
        arguments(arguments);
    }

    private void fromInput(Supplier<String> input, List<String> arguments) {
        code(input instanceof Printed.Inline || reading.exact ? input.get() : "", arguments);
        arguments(arguments);
    }

    private void code(String text, List<String> arguments) {
        if (language == Language.SHELL) {
            Scope inner = scope.copy();
            inner.name = arguments.isEmpty() ? "sh" : arguments.get(0);
            inner.arguments = arguments.subList(Math.min(1, arguments.size()), arguments.size());
            new ShellWalk(reading, inner).text(text.replace(WordMarks.GLOB, ""));
        } else if (!text.isEmpty()) {
            new Imports(language, program, reading, scope).ofText(text);
        }
    }
}
