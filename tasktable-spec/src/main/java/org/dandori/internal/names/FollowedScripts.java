package org.dandori.internal.names;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.dandori.internal.names.Reference.Use;
import org.dandori.internal.names.syntax.Language;
import org.dandori.internal.names.syntax.MentionedVariables;
import org.dandori.internal.names.syntax.SourceText;
import org.dandori.internal.names.syntax.WordMarks;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.shell.ShellNode;
import org.dandori.internal.shell.ShellParser;
import org.jspecify.annotations.Nullable;

/** Finds programs and follows scripts for all of a job's tasks, and opens each file once. */
final class FollowedScripts {
    private static final int LONGEST = 4 << 20;
    private static final int FIRST_LINE = 256;

    /** What lies there comes with the system, and is not read. */
    private static final List<String> SYSTEM =
            List.of("/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/share/", "/usr/lib/", "/etc/");

    private final FolderView view;
    private final Map<String, String> texts = new HashMap<>();
    private final Map<String, String> heads = new HashMap<>();
    private final Map<String, List<ShellNode>> parsed = new HashMap<>();
    private final Map<String, SourceText> sources = new HashMap<>();
    private final Map<String, Set<String>> variables = new HashMap<>();

    private final Map<String, Boolean> computing = new HashMap<>();
    private final Map<List<String>, String> searched = new HashMap<>();
    private final Map<List<Object>, Findings> followed = new HashMap<>();

    FollowedScripts(FolderView view) {
        this.view = view;
    }

    /** The absolute spelling of the program that the {@code PATH} leads to; empty if there is none. */
    String searchProgram(String name, Scope scope) {
        return searched.computeIfAbsent(
                List.of(name, scope.value("PATH"), scope.dir), unused -> search(name, scope, view::isProgram));
    }

    String search(String name, Scope scope, Predicate<String> fits) {
        for (String entry : scope.value("PATH").split(":", -1)) {
            String spelling = scope.absolute((entry.isEmpty() ? "." : entry) + "/" + name);
            if (fits.test(view.normalize(spelling))) {
                return spelling;
            }
        }
        return "";
    }

    /** Of a file that is started as a program; null for a binary one. Without a first line, a shell runs it. */
    @Nullable
    Language languageOf(String path) {
        if (head(path).isEmpty()) {
            return null;
        }
        List<String> interpreter = interpreter(path);
        return interpreter.isEmpty()
                ? Language.SHELL
                : Optional.ofNullable(Language.ofProgram(FilePaths.nameOf(interpreter.get(0))))
                        .or(() -> Optional.ofNullable(Language.ofFile(path)))
                        .orElse(Language.OTHER);
    }

    private String head(String path) {
        return isSystem(path) ? "" : heads.computeIfAbsent(path, unused -> view.text(path, FIRST_LINE));
    }

    private static boolean isSystem(String path) {
        return path.startsWith("/") && SYSTEM.stream().anyMatch(path::startsWith);
    }

    /** The words of the first line, from the interpreter on. */
    private List<String> interpreter(String path) {
        String head = head(path);
        if (!head.startsWith("#!")) {
            return List.of();
        }
        List<String> words = List.of(
                head.substring(2).split("\n", 2)[0].strip().replace('\t', ' ').split(" ", -1));
        return words.stream()
                .dropWhile(
                        word -> word.endsWith("/env") || word.isEmpty() || word.startsWith("-") || word.contains("="))
                .toList();
    }

    /** Follows a program if it is a script. Returns the interpreter that it takes from the {@code PATH}, if any. */
    String execute(String program, List<String> arguments, TaskReading reading, Scope scope) {
        String path = reading.pathOf(program, scope);
        Language language = languageOf(path);
        if (language == null || reading.isOwn(path) || reading.open.contains(path)) {
            return "";
        }
        List<String> line = interpreter(path);
        reading.open.add(path);
        String interpreter = line.isEmpty() ? "" : new CommandCall(reading, scope, () -> "").locate(line.get(0));
        reading.open.remove(reading.open.size() - 1);
        if (Environments.rootOf(program, reading, scope).isEmpty()) {
            run(language, interpreter, program, arguments, reading, scope);
        }
        String found = reading.pathOf(interpreter, scope);
        return found.startsWith("/") && !line.get(0).contains("/") ? found : "";
    }

    /** Follows a script in a process of its own. */
    void run(
            Language language,
            String interpreter,
            String word,
            List<String> arguments,
            TaskReading reading,
            Scope scope) {
        for (String script : scriptsFor(word, reading, scope)) {
            String path = view.normalize(script);
            if (language == Language.SHELL && reading.exact) {
                Scope inner = scope.copy();
                inner.name = script;
                inner.arguments = arguments.equals(Scope.UNKNOWN) ? null : arguments;
                walk(script, path, reading, inner);
                continue;
            }
            List<Object> key = List.of(language, interpreter, script, scope.dir, scope.searchPaths());
            Findings found = followed.get(key);
            if (found == null) {
                TaskReading fresh = reading.fresh();
                Scope inner = scope.general();
                inner.name = script;
                fresh.step(() -> {
                    if (language == Language.SHELL) {
                        walk(script, path, fresh, inner);
                    } else {
                        new Imports(language, interpreter, fresh, inner).ofScript(script);
                    }
                });
                found = fresh.findings;
                followed.put(key, found);
            }
            reading.adopt(found);
        }
    }

    /** Follows a script in the shell that is being read. */
    void source(String word, List<String> arguments, TaskReading reading, Scope scope) {
        reading.name(word, Use.CODE, scope);
        List<String> outerArguments = scope.arguments;
        String outerSource = scope.source;
        for (String script : scriptsFor(word, reading, scope)) {
            scope.arguments = arguments.isEmpty() ? outerArguments : arguments;
            walk(script, view.normalize(script), reading, scope);
        }
        scope.arguments = outerArguments;
        scope.source = outerSource;
    }

    /** The absolute spellings of the files that the word may stand for. */
    private List<String> scriptsFor(String word, TaskReading reading, Scope scope) {
        String path = reading.pathOf(word, scope);
        if (!WordMarks.isKnown(word) && path.isEmpty()) {
            // As with `$(git rev-parse --show-toplevel)/lib.sh`: any file of that name may be meant.
            String name = FilePaths.nameOf(word);
            path = WordMarks.isKnown(name) ? "**/" + name.replace(WordMarks.GLOB, "") : "";
            if (path.isEmpty()) {
                reading.doubt("it runs a script by a computed name");
                return List.of();
            }
            reading.add(path, Use.GUESSED, true, WordMarks.FOLDER);
        }
        boolean pattern = !WordMarks.isKnown(word) || word.contains(WordMarks.GLOB);
        List<String> scripts = new ArrayList<>(1);
        for (String match : pattern ? view.expand(path) : List.of(path)) {
            if (view.isFile(match) && !isSystem(match) && !reading.isOwn(match) && !reading.open.contains(match)) {
                scripts.add(
                        !pattern
                                ? scope.absolute(word)
                                : FilePaths.isInside(match) ? WordMarks.FOLDER + "/" + match : view.absolute(match));
            }
        }
        return scripts;
    }

    private void walk(String script, String path, TaskReading reading, Scope scope) {
        scope.source = script;
        within(
                path,
                reading,
                () -> new ShellWalk(reading, scope)
                        .statements(parsed.computeIfAbsent(path, unused -> ShellParser.parse(text(path)))));
    }

    /** What the step finds is put down to the script. */
    void within(String path, TaskReading reading, Runnable step) {
        reading.findings.scripts.add(path);
        reading.open.add(path);
        if (text(path).length() >= LONGEST) {
            reading.doubt("its scripts are too long to follow");
        }
        step.run();
        reading.open.remove(reading.open.size() - 1);
    }

    String text(String path) {
        return texts.computeIfAbsent(path, unused -> view.text(path, LONGEST));
    }

    SourceText sourceOf(String path) {
        return sources.computeIfAbsent(path, unused -> SourceText.of(text(path)));
    }

    Set<String> variablesOf(String path) {
        return variables.computeIfAbsent(path, unused -> MentionedVariables.in(text(path)));
    }

    boolean computesVariableNames(String path) {
        return computing.computeIfAbsent(path, unused -> MentionedVariables.computesNames(text(path)));
    }

    /** Whether it was read as a program in another language than the shell's. */
    boolean isSource(String path) {
        return sources.containsKey(path);
    }
}
