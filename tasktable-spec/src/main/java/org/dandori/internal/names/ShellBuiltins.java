package org.dandori.internal.names;

import java.util.List;
import java.util.Set;
import org.dandori.internal.names.Reference.Use;
import org.dandori.internal.names.syntax.WordMarks;
import org.dandori.internal.text.Vocabulary;

/** The commands that a shell carries out itself. */
final class ShellBuiltins {
    static final Set<String> DECLARING = Vocabulary.of("export local declare typeset readonly");

    private static final Set<String> WITHOUT_FILES = Vocabulary.of("""
            echo printf exit return true false : trap kill wait break continue ulimit umask shopt alias type hash let
            pwd unset""");

    private ShellBuiltins() {}

    /** Returns whether the command is one. */
    static boolean run(String name, List<String> arguments, TaskReading reading, Scope scope) {
        switch (name) {
            case "cd", "pushd" -> enter(arguments, reading, scope);
            case "popd" -> scope.enter("-");
            case "source", "." -> source(arguments, reading, scope);
            case "eval" -> new ShellWalk(reading, scope).text(String.join(" ", arguments));
            case "shift" -> shift(arguments, scope);
            case "set" -> {
                if (arguments.contains("--")) {
                    scope.arguments = arguments.subList(arguments.indexOf("--") + 1, arguments.size());
                }
            }
            case "read", "getopts", "mapfile", "readarray" -> {
                arguments.forEach(variable -> scope.set(variable, Scope.UNKNOWN));
                scope.set("OPTARG", Scope.UNKNOWN);
            }
            case "[", WordMarks.GLOB + "[", WordMarks.GLOB + "[" + WordMarks.GLOB + "[", "test" ->
                test(arguments, reading, scope);
            default -> {
                if (!WITHOUT_FILES.contains(name)) {
                    return false;
                }
                for (String word : arguments) {
                    if (word.contains(WordMarks.GLOB + "*")) {
                        reading.name(word, Use.READ, scope);
                    }
                }
            }
        }
        return true;
    }

    private static void enter(List<String> arguments, TaskReading reading, Scope scope) {
        String target = arguments.isEmpty() ? scope.value("HOME") : arguments.get(arguments.size() - 1);
        if (WordMarks.isKnown(target) && !target.isEmpty()) {
            reading.name(target, Use.ENTERED, scope);
            scope.enter(target);
        }
    }

    private static void source(List<String> arguments, TaskReading reading, Scope scope) {
        if (arguments.isEmpty() || Environments.activateBy(arguments, reading, scope)) {
            return;
        }
        String word = arguments.get(0);
        String onPath = word.contains("/") ? "" : reading.scripts.search(word, scope, reading.view::isFile);
        boolean here = onPath.isEmpty() || reading.view.isFile(reading.pathOf(word, scope));
        reading.scripts.source(here ? word : onPath, arguments.subList(1, arguments.size()), reading, scope);
    }

    private static void shift(List<String> arguments, Scope scope) {
        List<String> before = scope.arguments;
        String count = arguments.isEmpty() ? "1" : arguments.get(0);
        scope.arguments = before == null || !count.matches("\\d{1,3}")
                ? null
                : before.subList(Math.min(before.size(), Integer.parseInt(count)), before.size());
    }

    /** Only the operands of tests on files are paths. */
    private static void test(List<String> arguments, TaskReading reading, Scope scope) {
        for (int i = 1; i < arguments.size(); i++) {
            String operator = arguments.get(i - 1);
            if (operator.equals("-nt") || operator.equals("-ot") || operator.matches("-[edfrsxwLh]")) {
                String word = arguments.get(i);
                String path = reading.pathOf(word, scope);
                Use use = reading.view.isFolder(path) ? Use.ENTERED : path.startsWith("/") ? Use.GUESSED : Use.READ;
                reading.name(word, use, scope);
            }
        }
    }
}
