package org.dandori.internal.names;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.dandori.internal.names.Reference.Use;
import org.dandori.internal.names.syntax.Language;
import org.dandori.internal.names.syntax.MentionedVariables;
import org.dandori.internal.names.syntax.WordMarks;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.shell.ShellNode;
import org.dandori.internal.text.Vocabulary;

/** One command with its words expanded: finds the program that really runs, and hands its script on. */
final class CommandCall {
    /** Programs that run the command which follows their own options. */
    private static final Set<String> WRAPPERS = Vocabulary.of("""
            env timeout nice ionice nohup time exec command builtin stdbuf xargs parallel setsid taskset numactl chrt
            flock sudo unbuffer mpirun mpiexec srun valgrind strace xvfb-run prlimit""");

    private static final Set<String> RUNNERS = Vocabulary.of("conda mamba micromamba uv poetry pipenv pixi");
    private static final Set<String> IN_THE_SHELL = Vocabulary.of("exec command builtin time");

    /** Those of {@code xargs} and {@code parallel}. */
    private static final Pattern PLACEHOLDER = Pattern.compile("(?<!\\$)\\{\\d*(?:\\.|/\\.?|//)?}");

    private final TaskReading reading;
    private final Supplier<String> input;
    private Scope scope;

    /** @param input the text on its standard input */
    CommandCall(TaskReading reading, Scope scope, Supplier<String> input) {
        this.reading = reading;
        this.scope = scope;
        this.input = input;
    }

    void run(List<String> words) {
        if (words.isEmpty()) {
            return;
        }
        String word = words.get(0);
        List<String> arguments = words.subList(1, words.size());
        // Before functions are followed, since these commands are exported functions where they are installed.
        Environments.noteModules(word, arguments, reading, scope);
        if (callFunction(word, arguments) || ShellBuiltins.run(word, arguments, reading, scope)) {
            return;
        }
        String name = FilePaths.nameOf(word);
        reading.findings.called.add(name);
        if (!word.equals(name)) {
            reading.findings.calledByPath.add(name);
        }
        reading.findings.maySpawn |= name.equals("dandori") || arguments.contains("spawn");
        String program = IN_THE_SHELL.contains(word) ? "" : locate(word);
        Language language = Language.ofProgram(name);
        if (RUNNERS.contains(name) || name.equals("module")) {
            Scope inner = arguments.contains("run") ? scope.copy() : scope;
            Environments.manage(name, program, arguments, reading, inner);
            if (arguments.contains("run")) {
                scope = inner;
                unwrap(name, arguments.subList(arguments.indexOf("run") + 1, arguments.size()));
            }
        } else if (isOwnScript(program)) {
            Arguments.ofScript(arguments, reading, scope, () -> follow(word, program, arguments));
        } else if (WRAPPERS.contains(name)) {
            unwrap(name, arguments);
        } else if (language != null) {
            Interpreters.run(language, program, arguments, input, reading, scope);
        } else {
            if (name.equals("dandori") && arguments.indexOf("spawn") == 0) {
                noteOutputsOfChildren(arguments);
            }
            follow(word, program, arguments);
            other(name, arguments);
        }
    }

    /** Otherwise the files that they left last time would keep their parent on nodes that share the folder. */
    private void noteOutputsOfChildren(List<String> arguments) {
        List<String> updated = valuesOf("--inputs", arguments);
        valuesOf("--outputs", arguments).stream()
                .filter(output -> !updated.contains(output))
                .forEach(output -> reading.madeByChild(reading.pathOf(output, scope)));
    }

    private static List<String> valuesOf(String option, List<String> arguments) {
        List<String> values = new ArrayList<>();
        for (int at = 1; at < arguments.size() && !arguments.get(at).equals("--"); at++) {
            if (arguments.get(at - 1).equals(option)) {
                values.add(arguments.get(at));
            } else if (arguments.get(at).startsWith(option + "=")) {
                values.add(arguments.get(at).substring(option.length() + 1));
            }
        }
        return values;
    }

    private boolean isOwnScript(String program) {
        String path = reading.pathOf(program, scope);
        return !path.isEmpty()
                && FilePaths.isInside(path)
                && reading.scripts.languageOf(path) != null
                && Environments.rootOf(program, reading, scope).isEmpty();
    }

    private void follow(String word, String program, List<String> arguments) {
        String interpreter = program.isEmpty() ? "" : reading.scripts.execute(program, arguments, reading, scope);
        if (!interpreter.isEmpty()
                && reading.open.isEmpty()
                && !scope.hasOwnPath()
                && "".equals(reading.findings.started.get(word))) {
            reading.findings.started.put(word, interpreter);
        }
    }

    private void other(String name, List<String> arguments) {
        int inner = 0;
        while (inner < arguments.size() && !startsCommand(name, arguments, inner)) {
            inner++;
        }
        Arguments.of(name, arguments.subList(0, inner), reading, scope);
        BuildTools.note(name, reading, scope);
        Repositories.note(name, arguments, reading, scope);
        if (name.endsWith("awk")) {
            arguments.stream()
                    .filter(word -> word.contains("getline") || word.contains("system("))
                    .forEach(text -> new Imports(Language.OTHER, "", reading, scope).ofText(text));
        }
        if (input instanceof Printed.Inline inline && !name.equals("cat")) {
            Arguments.within(inline.text(), Use.GUESSED, reading, scope);
        }
        if (name.equals("envsubst")) {
            reading.findings.variables.addAll(MentionedVariables.in(input.get()));
        }
        List<String> rest = arguments.subList(inner, arguments.size());
        if (!rest.isEmpty()) {
            reading.step(() -> run(rest));
        }
    }

    /** As after {@code find -exec}, or in {@code some-launcher python train.py}. */
    private boolean startsCommand(String name, List<String> arguments, int place) {
        if (name.equals("find")) {
            return place > 0 && arguments.get(place - 1).startsWith("-exec");
        }
        String word = arguments.get(place);
        return place + 1 < arguments.size()
                && word.length() > 1
                && Language.ofProgram(word) != null
                && !Arguments.TEXT_TOOLS.contains(name)
                && !reading.view.exists(reading.pathOf(word, scope));
    }

    private boolean callFunction(String name, List<String> arguments) {
        ShellNode body = scope.function(name);
        String exported = body == null ? scope.exported(name) : "";
        if (!exported.isEmpty()) {
            reading.findings.variables.add(MentionedVariables.ofFunction(name));
            reading.findings.variables.addAll(MentionedVariables.in(exported));
            new ShellWalk(reading, scope).text(name + " " + exported);
            body = scope.function(name);
        }
        if (body == null) {
            return false;
        }
        List<String> outer = scope.arguments;
        scope.arguments = arguments;
        // A function that calls itself is read once.
        scope.define(name, new ShellNode.Group(ShellNode.Kind.PLAIN, List.of()));
        new ShellWalk(reading, scope).statements(List.of(body));
        scope.define(name, body);
        scope.arguments = outer;
        return true;
    }

    /** Notes the program that a word starts, and returns its absolute spelling; empty if there is none. */
    String locate(String word) {
        if (word.equals("dandori")) {
            // Every agent gives its tasks its own.
            return "";
        }
        String program = word.contains("/") ? scope.absolute(word) : reading.scripts.searchProgram(word, scope);
        String path = reading.pathOf(program, scope);
        boolean outside = path.startsWith("/") && reading.view.isFile(path);
        if (outside) {
            reading.findings.addProgram(word.replace(WordMarks.FOLDER, "."), path);
        }
        if (reading.open.isEmpty() && (word.contains("/") || !scope.hasOwnPath())) {
            reading.findings.started.putIfAbsent(word, outside ? path : "");
        } else if (reading.open.isEmpty()
                && outside
                && !program.equals(reading.scripts.searchProgram(word, scope.inherited()))) {
            reading.findings.chosenPrograms.add(path);
        }
        if (!Environments.noteProgram(program, reading, scope) && !outside) {
            reading.name(program, Use.CODE, scope);
        }
        return program;
    }

    private void unwrap(String wrapper, List<String> arguments) {
        if (wrapper.equals("command") && arguments.contains("-v")) {
            return;
        }
        List<String> options = new ArrayList<>();
        int at = 0;
        for (; at < arguments.size(); at++) {
            String word = arguments.get(at);
            // Open MPI's --mca takes two values.
            String previous =
                    at == 0 ? "" : arguments.get(at > 1 && arguments.get(at - 2).endsWith("-mca") ? at - 2 : at - 1);
            String variable = MentionedVariables.assignedBy(word);
            if (!variable.isEmpty()) {
                String value = word.substring(word.indexOf('=') + 1);
                scope = scope.copy();
                scope.set(variable, List.of(value));
                Arguments.variable(variable, value, Use.READ, reading, scope);
            } else if (wrapper.equals("env") && (previous.equals("-C") || word.startsWith("--chdir="))) {
                scope = scope.copy();
                ShellBuiltins.run("cd", List.of(word.substring(word.indexOf('=') + 1)), reading, scope);
            } else if (word.contains(" ") && !word.startsWith("-") && !isProgram(word)) {
                new ShellWalk(reading, scope.copy()).text(word.replace("{}", WordMarks.UNKNOWN));
            } else if (isCommand(
                    word,
                    previous,
                    wrapper.equals("flock") && options.stream().allMatch(each -> each.startsWith("-")))) {
                break;
            } else {
                options.add(word);
            }
        }
        Arguments.of(wrapper, options, reading, scope);
        List<String> command = new ArrayList<>(arguments.subList(at, arguments.size()));
        if (wrapper.equals("xargs") || wrapper.equals("parallel")) {
            List<String> fed = List.of(input.get().strip().split("\\s+", -1));
            if (command.isEmpty()) {
                Arguments.of("", fed, reading, scope);
            } else {
                String chosen = placeholderIn(arguments.subList(0, at));
                command.replaceAll(
                        word -> PLACEHOLDER.matcher(word.replace(chosen, "{}")).replaceAll(WordMarks.UNKNOWN));
                command.addAll(fed);
            }
        }
        reading.step(() -> run(command));
    }

    private static String placeholderIn(List<String> options) {
        for (int at = 0; at < options.size(); at++) {
            String chosen = options.get(at).equals("-I") && at + 1 < options.size()
                    ? options.get(at + 1)
                    : options.get(at).replaceFirst("^(?:-[Ii]|--replace=|(?s:.*))", "");
            if (!chosen.isEmpty()) {
                return chosen;
            }
        }
        return "{}";
    }

    /** Whether the word is what a wrapper runs, and not the value of one of its options. */
    private boolean isCommand(String word, String previous, boolean isLock) {
        if (word.isEmpty() || word.startsWith("-") || isLock) {
            return false;
        }
        if (isProgram(word)
                || scope.function(word) != null
                || !scope.exported(word).isEmpty()) {
            return true;
        }
        if (Character.isDigit(word.charAt(0)) || word.startsWith("{") || word.startsWith(":")) {
            return false;
        }
        boolean afterOption = previous.startsWith("-") && !previous.equals("--");
        if (afterOption && reading.view.isBlind()) {
            reading.findings.started.putIfAbsent(word, "");
        }
        return Language.ofProgram(FilePaths.nameOf(word)) != null
                || (!afterOption && !reading.view.exists(reading.pathOf(word, scope)));
    }

    private boolean isProgram(String word) {
        return word.contains("/")
                ? reading.view.isProgram(reading.pathOf(word, scope))
                : !reading.scripts.searchProgram(word, scope).isEmpty();
    }
}
