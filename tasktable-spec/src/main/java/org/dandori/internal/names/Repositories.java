package org.dandori.internal.names;

import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.internal.names.Reference.Use;
import org.dandori.internal.names.syntax.SourceText;
import org.dandori.internal.names.syntax.WordMarks;
import org.dandori.internal.text.Vocabulary;

/** Programs of version control, which look for a repository in their working folder and in every folder above it. */
final class Repositories {
    private static final Set<String> PROGRAMS = Vocabulary.of("git hg svn");
    private static final Set<String> WITHOUT_REPOSITORY =
            Vocabulary.of("clone init ls-remote version --version help --help");
    private static final Set<String> CHOOSING_FOLDER = Vocabulary.of("-C -R --cwd");

    private static final Pattern COMMAND = Pattern.compile("(?:/[\\w/.-]*/)?(git|hg|svn)(?: +(.*))?");
    private static final Pattern LIBRARY =
            Pattern.compile("\\b(?:import|from) +(?:git|pygit2|dulwich)\\b|\\b(?:git2r|gert)(?:::|\\))");

    private Repositories() {}

    /** A program may run any of its strings, by way of a variable or a function of its own. */
    static void noteIn(SourceText source, TaskReading reading, Scope scope) {
        for (SourceText.Literal literal : source.literals()) {
            Matcher command = COMMAND.matcher(literal.text());
            if (command.matches()) {
                // The folder may be left open in the string, so only a plain subcommand is taken from it.
                String first = Objects.requireNonNullElse(command.group(2), "").split(" ", 2)[0];
                note(command.group(1), List.of(first), reading, scope);
            }
        }
        if (LIBRARY.matcher(source.code()).find()) {
            note("git", List.of(), reading, scope);
        }
    }

    static void note(String program, List<String> arguments, TaskReading reading, Scope scope) {
        if (!PROGRAMS.contains(program)) {
            return;
        }
        String folder = ".";
        int at = 0;
        for (; at + 1 < arguments.size() && arguments.get(at).startsWith("-"); at++) {
            if (CHOOSING_FOLDER.contains(arguments.get(at))) {
                folder = arguments.get(++at);
            } else if (arguments.get(at).equals("-c")) {
                at++;
            }
        }
        // A script may keep the arguments apart from the program's name.
        if (at == arguments.size() || !WITHOUT_REPOSITORY.contains(arguments.get(at))) {
            noteNearest(
                    "." + program,
                    WordMarks.isKnown(scope.absolute(folder)) ? folder : WordMarks.FOLDER,
                    reading,
                    scope);
        }
    }

    private static void noteNearest(String name, String word, TaskReading reading, Scope scope) {
        String start = reading.pathOf(word, scope);
        // A folder that is not there yet is one that the task clones.
        if (!reading.view.isFolder(start)) {
            return;
        }
        String above = word;
        for (Path folder = Path.of(reading.view.absolute(start)); folder != null; folder = folder.getParent()) {
            if (reading.view.exists(folder.resolve(name).toString())) {
                reading.name(above + "/" + name, Use.REPOSITORY, scope);
                return;
            }
            above += "/..";
        }
    }
}
