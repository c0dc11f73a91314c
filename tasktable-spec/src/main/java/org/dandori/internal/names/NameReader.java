package org.dandori.internal.names;

import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.dandori.internal.command.CommandText;
import org.dandori.internal.names.syntax.Language;
import org.dandori.internal.names.syntax.MentionedVariables;
import org.dandori.internal.names.syntax.WordMarks;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.text.Printable;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * Finds what tasks name, without running them. One reader serves one look at the folder, on one thread: it opens each
 * script and lists each folder once.
 */
public final class NameReader {
    /** A named folder with more in it is not checksummed. */
    private static final int MOST_INSIDE = 200_000;

    private static final int MOST_OUTSIDE = 20_000;

    private final FolderView view;
    private final FollowedScripts scripts;
    private final NamingFiles naming;
    private final Map<String, String> environment;
    private @Nullable Map<String, String> imageEnvironment;

    public NameReader(Path folder, Map<String, String> jobEnvironment) {
        this(new FolderView(folder), jobEnvironment);
    }

    private NameReader(FolderView view, Map<String, String> environment) {
        this.view = view;
        this.environment = environment;
        scripts = new FollowedScripts(view);
        naming = new NamingFiles(view);
    }

    /** The disk as this reader has seen it. */
    public FolderView view() {
        return view;
    }

    public Named read(Task task) {
        return named(task, find(task));
    }

    /** Every path that the task names, with what it does to it. */
    public Findings find(Task task) {
        TaskReading reading = new TaskReading(
                view, scripts, !task.outputs().isEmpty() || !task.inputs().isEmpty());
        boolean inImage = !task.image().isEmpty();
        if (inImage && imageEnvironment == null) {
            imageEnvironment = ImageFindings.variables(environment);
        }
        Scope scope = new Scope(
                inImage ? Objects.requireNonNull(imageEnvironment) : environment, task.env(), WordMarks.FOLDER);
        if (!task.dir().isEmpty()) {
            scope.enter(task.dir());
        }
        if (reading.exact) {
            scope.set("DANDORI_TASK", List.of(task.id()));
            task.env().forEach((name, value) -> Arguments.variable(name, value, Reference.Use.GUESSED, reading, scope));
        }
        ShellWalk walk = new ShellWalk(reading, scope);
        walk.text(task.setup());
        CommandCall call = new CommandCall(reading, scope, Printed::unknown);
        if (task.run() instanceof Command.Argv argv) {
            call.run(argv.words());
        } else if (task.run() instanceof Command.Shell shell) {
            Language language = Language.ofProgram(FilePaths.nameOf(task.shell()));
            if (language == null || language == Language.SHELL) {
                walk.text(shell.text());
            } else {
                call.run(List.of(task.shell(), language == Language.PYTHON ? "-c" : "-e", shell.text()));
            }
        }
        if (reading.exact && !reading.findings.scripts.isEmpty()) {
            nameValuesOfVariables(reading, scope);
        }
        if (reading.exact) {
            nameNeighboursOfArguments(reading, scope);
            nameEditedArguments(reading, scope);
            naming.follow(task, reading, scope);
        }
        if (inImage) {
            ImageFindings.correct(task, reading, environment.getOrDefault("HOME", ""));
        }
        return reading.findings;
    }

    /** A script that is given {@code a_R1.fq}, and replaces {@code _R1} in something, may read {@code a_R2.fq}. */
    private static void nameEditedArguments(TaskReading reading, Scope scope) {
        if (reading.findings.replacements.isEmpty()) {
            return;
        }
        for (Reference word : List.copyOf(reading.findings.references)) {
            if (word.use() == Reference.Use.READ && !word.glob() && !word.inScript()) {
                String start = word.path().startsWith("/") ? "" : WordMarks.FOLDER + "/";
                reading.findings.replacements.stream()
                        .filter(edit -> word.path().contains(edit.old()))
                        .map(edit -> start + word.path().replace(edit.old(), edit.replacement()))
                        .filter(edited -> reading.view.isFile(reading.pathOf(edited, scope)))
                        .forEach(edited -> reading.name(edited, Reference.Use.GUESSED, scope));
            }
        }
    }

    /** A script that is given {@code data/ref}, and adds {@code .txt} to something, may read {@code data/ref.txt}. */
    private static void nameNeighboursOfArguments(TaskReading reading, Scope scope) {
        if (reading.findings.references.stream().noneMatch(Reference::glob)) {
            return;
        }
        List<Reference> all = List.copyOf(reading.findings.references);
        String anyHere = FilePaths.parent(reading.pathOf("name", scope));
        List<String> endings = all.stream()
                .filter(each -> each.glob() && each.use() == Reference.Use.GUESSED)
                .filter(each -> FilePaths.parent(each.path()).equals(anyHere))
                .map(each -> FilePaths.nameOf(each.path()))
                .filter(name -> name.length() > 1 && name.lastIndexOf('*') == 0)
                .toList();
        for (Reference word : endings.isEmpty() ? List.<Reference>of() : all) {
            String folder = FilePaths.parent(word.path());
            if (word.use() == Reference.Use.READ && !word.glob() && !word.inScript() && !folder.equals(anyHere)) {
                String stem = FilePaths.nameOf(word.path()).split("[._]", 2)[0];
                String start = (folder.startsWith("/") ? "" : WordMarks.FOLDER + "/") + folder + "/" + stem;
                endings.forEach(ending ->
                        reading.name(start + WordMarks.UNKNOWN + ending.substring(1), Reference.Use.GUESSED, scope));
            }
        }
    }

    /** A script that takes a path from a variable, as with {@code open(os.environ["DATA"])}, names that file. */
    private void nameValuesOfVariables(TaskReading reading, Scope scope) {
        for (String script : List.copyOf(reading.findings.scripts)) {
            if (scripts.isSource(script)) {
                scripts.variablesOf(script).stream()
                        .map(scope::value)
                        .filter(value -> view.isFile(reading.pathOf(value, scope)))
                        .forEach(value -> reading.name(value, Reference.Use.GUESSED, scope));
            }
        }
    }

    /** Those of the findings that exist and count. */
    public Named named(Task task, Findings findings) {
        Relevance relevance = new Relevance(task, findings);
        Set<String> files = new TreeSet<>();
        // An image's checksum covers whatever is installed in it.
        String doubt = findings.doubt.isEmpty() && task.image().isEmpty() ? findings.unseenPrograms : findings.doubt;
        for (Reference reference : findings.references) {
            if (relevance.searchesAll(reference)) {
                doubt = "it looks through the whole folder, and declares no inputs";
            } else if (relevance.isUndeclaredRepository(reference)) {
                doubt = "it reads the repository " + Printable.quote(reference.path());
            } else if (relevance.counts(reference) && isThere(reference, relevance)) {
                String path = FilePaths.isInside(reference.path()) ? reference.path() : view.absolute(reference.path());
                if (isWithinReach(reference)) {
                    files.add(path);
                } else if (reference.use() != Reference.Use.GUESSED) {
                    doubt = "it names " + Printable.quote(path) + ", which is too large to checksum or cannot be read";
                }
            }
        }
        Set<String> variables = variablesOf(task, findings);
        findings.scripts.forEach(script -> variables.addAll(scripts.variablesOf(script)));
        if (findings.scripts.stream().anyMatch(scripts::computesVariableNames)) {
            // The name may be one of the script's arguments.
            variables.addAll(MentionedVariables.possibleNames(CommandText.unquoted(task)));
        }
        return new Named(
                List.copyOf(files),
                List.copyOf(variables),
                Collections.unmodifiableMap(new TreeMap<>(findings.programs)),
                doubt);
    }

    /** Whether it stands for a file or folder that is not the task's own output. */
    public boolean isThere(Reference reference, Relevance relevance) {
        List<String> matches = view.matches(reference);
        return view.isUnlistable(reference.path())
                || matches.stream()
                        .anyMatch(match -> !relevance.isOutput(match)
                                && (view.isFile(match)
                                        || (view.isFolder(match) && !view.containsFolder(view.absolute(match)))));
    }

    /** Whether all that it stands for can be read and checksummed. */
    public boolean isWithinReach(Reference reference) {
        int most = FilePaths.isInside(reference.path()) ? MOST_INSIDE : MOST_OUTSIDE;
        List<String> matches = view.matches(reference);
        return !view.isUnlistable(reference.path())
                && matches.size() < most
                && matches.stream()
                        .allMatch(
                                match -> view.isFolder(match) ? view.isListable(match, most) : view.isReadable(match));
    }

    /** The relative paths and patterns that would be among the task's files if they existed. No disk is asked. */
    public static List<String> candidates(Task task) {
        Findings findings = blindly(task, Map.of());
        Relevance relevance = new Relevance(task, findings);
        return findings.references.stream()
                .filter(reference -> relevance.counts(reference) && FilePaths.isInside(reference.path()))
                .map(Reference::path)
                .distinct()
                .sorted()
                .toList();
    }

    /** The words of the task's own text that it may run through the job's {@code PATH}. No disk is asked. */
    public static Set<String> programWords(Task task, Map<String, String> jobEnvironment) {
        return blindly(task, jobEnvironment).started.keySet();
    }

    private static Findings blindly(Task task, Map<String, String> environment) {
        return new NameReader(FolderView.blind(), environment).find(task);
    }

    private static Set<String> variablesOf(Task task, Findings findings) {
        Set<String> variables = MentionedVariables.in(task.setup() + "\n" + CommandText.unquoted(task));
        variables.addAll(findings.variables);
        return variables;
    }
}
