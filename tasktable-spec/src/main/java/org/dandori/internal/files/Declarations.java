package org.dandori.internal.files;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.internal.names.CommandWords;
import org.dandori.internal.names.NameReader;
import org.dandori.internal.names.Named;
import org.dandori.internal.protocol.FileEntry;
import org.dandori.internal.protocol.Origin;
import org.dandori.internal.text.Globs;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.table.Command;
import org.dandori.table.FolderUse;
import org.dandori.table.Requirements;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * Spells out what a table's tasks need of their folder, so that a result does not depend on where they run. A program
 * in the folder becomes an input; a task that declares no inputs gets the outputs of those that it comes after; and one
 * that names other files of the folder is kept where the folder is shared.
 */
public final class Declarations {
    /** Each distinct cause costs a refusal by every node that lacks the folder, so only the first few are named. */
    private static final int MOST_CAUSES = 50;

    /** From this many tasks on, one listing of the folder is cheaper than asking about every word. */
    private static final int MANY_TASKS = 2000;

    private static final Pattern ENV_LINE = Pattern.compile("#! *\\S*/env +(?:-S +)?([\\w.+]+)");

    private final Path folder;
    private final String searchPath;
    private final NameReader reader;
    private final List<Task> tasks;
    private final Writers writers = new Writers();
    private final Map<String, List<String>> outputsById = new HashMap<>();
    private final Map<String, Optional<String>> located = new HashMap<>();
    private final Set<String> summed = new HashSet<>();
    private final Set<String> causes = new HashSet<>();
    private final Map<String, String> staying = new LinkedHashMap<>();
    /** What commands redirect into without declaring it: files of the folder, though not there yet. */
    private final Map<String, Set<String>> written = new HashMap<>();

    private final Set<String> passedOn = new LinkedHashSet<>();

    private final NavigableMap<String, String> writtenPaths = new TreeMap<>();
    private @Nullable Set<String> topNames;

    /** @param environment the job's variables */
    public Declarations(Path folder, Map<String, String> environment, List<Task> table) throws IOException {
        this.folder = folder;
        searchPath = environment.getOrDefault("PATH", "");
        reader = new NameReader(folder, environment);
        tasks = new ArrayList<>(table);
        if (tasks.size() >= MANY_TASKS) {
            topNames = Disk.children(folder).stream()
                    .map(path -> String.valueOf(path.getFileName()))
                    .collect(Collectors.toSet());
        }
        boolean ordered = tasks.stream().anyMatch(task -> !task.after().isEmpty());
        for (int i = 0; i < tasks.size(); i++) {
            Task task = normalized(tasks.get(i));
            tasks.set(i, task);
            if (!task.outputs().isEmpty()) {
                writers.add(i, task.outputs());
                outputsById.put(task.id(), task.outputs());
            }
            if (ordered) {
                noteWritten(task);
            }
        }
        tasks.replaceAll(this::completed);
        Map<String, String> feeders = new HashMap<>();
        passedOn.forEach(path -> written.getOrDefault(path, Set.of()).forEach(id -> feeders.put(id, path)));
        if (!feeders.isEmpty()) {
            tasks.replaceAll(task -> feeders.containsKey(task.id())
                            && !staying.containsKey(task.id())
                            && !FilePaths.anyCovers(task.outputs(), feeders.get(task.id()))
                    ? kept(task, undeclared(feeders.get(task.id())))
                    : task);
        }
        tasks.replaceAll(this::asChosen);
    }

    private Task asChosen(Task task) {
        if (task.folder() == FolderUse.AUTO) {
            return task;
        }
        Task chosen = FolderChoice.applied(folder.toString(), task);
        String cause = FolderChoice.causeOfStaying(chosen);
        staying.compute(task.id(), (id, guessed) -> cause.isEmpty() ? null : cause);
        return chosen;
    }

    public List<Task> tasks() {
        return tasks;
    }

    /** What the task at that place in the table names; nothing for one without outputs. */
    public Named named(int task) {
        return tasks.get(task).outputs().isEmpty() ? Named.NOTHING : reader.read(tasks.get(task));
    }

    public Writers writers() {
        return writers;
    }

    /** Why a task stays where the folder is shared, by id. */
    public Map<String, String> staying() {
        return staying;
    }

    /** The programs outside the folder, with checksums where reuse depends on them. */
    public Map<String, Origin.Program> programs(Folder sums) {
        Map<String, Origin.Program> programs = new TreeMap<>();
        located.forEach((name, path) -> path.ifPresent(found ->
                programs.put(name, new Origin.Program(found, summed.contains(name) ? digest(sums, found) : ""))));
        return programs;
    }

    private static String digest(Folder sums, String program) {
        try {
            return sums.summed(new FileEntry(program, "", 0, 0, List.of())).digest();
        } catch (IOException executeOnly) {
            return Digests.of(sums.stamp(program));
        }
    }

    private Task normalized(Task task) {
        if (task.inputs().isEmpty() && task.outputs().isEmpty() && task.dir().isEmpty()) {
            return task;
        }
        String dir = normalize(task.dir());
        return task.toBuilder()
                .inputs(normalize(task, task.inputs()))
                .outputs(normalize(task, task.outputs()))
                .dir(dir.equals(".") ? "" : dir)
                .build();
    }

    private List<String> normalize(Task task, List<String> paths) {
        List<String> plain = new ArrayList<>(paths.size());
        for (String typed : paths) {
            if (typed.isEmpty() || typed.indexOf('\0') >= 0 || FilePaths.isOwn(normalize(typed))) {
                throw new InputException("task " + Printable.quote(task.id()) + ": " + Printable.quote(typed)
                        + " cannot be an input or an output");
            }
            plain.add(normalize(typed));
        }
        return plain;
    }

    private String normalize(String path) {
        return path.indexOf('\0') >= 0 ? path : FilePaths.normalize(folder.toString(), path);
    }

    private void noteWritten(Task task) {
        if (task.run() instanceof Command.Shell shell && shell.text().indexOf('>') < 0) {
            return;
        }
        for (CommandWords.Word word : CommandWords.of(task)) {
            if (word.use() == CommandWords.Use.OVERWRITTEN || word.use() == CommandWords.Use.APPENDED) {
                written.computeIfAbsent(normalize(word.path()), unused -> new HashSet<>())
                        .add(task.id());
            }
        }
    }

    private Task completed(Task task) {
        Set<String> inputs = new LinkedHashSet<>(task.inputs());
        if (inputs.isEmpty() && !outputsById.isEmpty()) {
            task.after().forEach(id -> inputs.addAll(outputsById.getOrDefault(id, List.of())));
        }
        String cause = outside(task, inputs);
        Set<String> own = new HashSet<>();
        for (CommandWords.Word word : CommandWords.of(task)) {
            String found = consider(task, word, inputs, own);
            cause = cause.isEmpty() ? found : cause;
        }
        Task whole = inputs.size() == task.inputs().size()
                ? task
                : task.toBuilder()
                        .inputs(List.copyOf(inputs))
                        .found(inputs.stream()
                                .filter(input -> !task.inputs().contains(input))
                                .toList())
                        .build();
        return cause.isEmpty() ? whole : kept(whole, cause);
    }

    private Task kept(Task task, String cause) {
        staying.put(task.id(), cause);
        if (causes.size() < MOST_CAUSES) {
            causes.add(cause);
        }
        Requirements was = task.requires();
        List<String> paths = new ArrayList<>(was.paths());
        paths.add(FilePaths.STAYS + (causes.contains(cause) ? cause : "names files there without declaring them"));
        return task.toBuilder()
                .requires(new Requirements(was.arch(), was.os(), was.group(), was.node(), was.labels(), paths))
                .build();
    }

    private static String undeclared(String path) {
        return "names " + Printable.quote(path) + " without declaring it";
    }

    /** A private folder has no surroundings. An absolute input is taken to be on every node that has its path. */
    private static String outside(Task task, Set<String> inputs) {
        if (!FilePaths.isInside(task.dir())
                && !(task.dir().startsWith("/")
                        && inputs.isEmpty()
                        && task.outputs().isEmpty())) {
            return "runs outside it, in " + Printable.quote(task.dir());
        }
        return Stream.concat(inputs.stream().filter(path -> !path.startsWith("/")), task.outputs().stream())
                .filter(path -> !FilePaths.isInside(path)
                        || (path.equals(".") && task.outputs().contains(path)))
                .findFirst()
                .map(path -> "declares " + Printable.quote(path) + ", which does not lie inside it")
                .orElse("");
    }

    /** Returns why the word keeps its task by the folder, if it does. */
    private String consider(Task task, CommandWords.Word word, Set<String> inputs, Set<String> own) {
        boolean program = word.use() == CommandWords.Use.PROGRAM;
        if (word.text().length() > 4096 || word.text().indexOf('\0') >= 0) {
            return "";
        }
        if (program && word.text().indexOf('/') < 0) {
            if (task.setup().isEmpty() && !task.env().containsKey("PATH")) {
                locate(task, word.text());
            }
            return "";
        }
        String path = normalize(word.path());
        if (path.startsWith("/") || (folder.getParent() == null && word.path().startsWith("/"))) {
            if (program && word.text().startsWith("/")) {
                locate(task, word.text());
            }
            return "";
        }
        if (program) {
            locateInterpreter(task, word.text(), path);
        }
        if (word.path().startsWith("/")) {
            if ((program || word.use() == CommandWords.Use.SCRIPT) && isFile(path)) {
                inputs.add(path);
            }
            return "names " + Printable.quote(path) + " by its absolute path";
        }
        if (word.use() == CommandWords.Use.OVERWRITTEN) {
            own.add(path);
        }
        boolean elsewhere = path.equals(".") && !task.inputs().isEmpty();
        if (elsewhere
                || own.contains(path)
                || isDeclared(inputs, path)
                || isDeclared(task.outputs(), path)
                || !isThere(task, word, path, inputs)) {
            return "";
        }
        boolean runs = program
                || word.use() == CommandWords.Use.SCRIPT
                || (word.text().startsWith("./") && Files.isExecutable(folder.resolve(path)));
        if (runs
                && (isFile(path)
                        || (!task.after().isEmpty() && !writers.of(path).isEmpty()))) {
            inputs.add(path);
            if (FilePaths.isInside(path) && FilePaths.isInside(task.dir())) {
                return "";
            }
        }
        return undeclared(path);
    }

    /** Also the folders on the way to a declared file, which a private folder has. */
    private static boolean isDeclared(Collection<String> declared, String path) {
        return (declared.contains(path) || FilePaths.anyCovers(declared, path))
                || declared.stream().anyMatch(each -> FilePaths.isUnder(path, each));
    }

    private boolean isThere(Task task, CommandWords.Word word, String path, Set<String> inputs) {
        if (word.use() == CommandWords.Use.GLOB) {
            if (!task.after().isEmpty()) {
                List<String> fed = FilePaths.select(writtenPaths(), path).stream()
                        .filter(match -> !isDeclared(inputs, match) && !isDeclared(task.outputs(), match))
                        .toList();
                if (!fed.isEmpty()) {
                    passedOn.addAll(fed);
                    return true;
                }
            }
            try {
                return Globs.expand(folder, path).stream()
                        .anyMatch(match -> !isDeclared(inputs, match) && !isDeclared(task.outputs(), match));
            } catch (IOException unreadable) {
                return true;
            }
        }
        if (word.use() != CommandWords.Use.APPENDED && !task.after().isEmpty()) {
            if (!writers.of(path).isEmpty()) {
                return true;
            }
            if (written.getOrDefault(path, Set.of()).stream().anyMatch(id -> !id.equals(task.id()))) {
                passedOn.add(path);
                return true;
            }
        }
        int slash = path.indexOf('/');
        String top = slash < 0 ? path : path.substring(0, slash);
        return (topNames == null || top.startsWith(".") || topNames.contains(top))
                && folder.resolve(path).toFile().exists();
    }

    private NavigableMap<String, String> writtenPaths() {
        if (writtenPaths.isEmpty()) {
            written.keySet().forEach(path -> writtenPaths.put(path, path));
            outputsById.values().forEach(outputs -> outputs.forEach(path -> writtenPaths.put(path, path)));
        }
        return writtenPaths;
    }

    private boolean isFile(String path) {
        return folder.resolve(path).toFile().isFile();
    }

    /** A script that begins with {@code #!/usr/bin/env python} runs whichever one a node's PATH leads to. */
    private void locateInterpreter(Task task, String word, String script) {
        if (!task.setup().isEmpty() || task.env().containsKey("PATH")) {
            return;
        }
        located.computeIfAbsent(word, unused -> {
            try (InputStream in = Channels.newInputStream(new Folder(folder, Rights.OWN).open(script))) {
                Matcher line = ENV_LINE.matcher(new String(in.readNBytes(128), StandardCharsets.UTF_8));
                return line.lookingAt() ? search(line.group(1)) : Optional.empty();
            } catch (IOException notMadeYet) {
                return Optional.empty();
            }
        });
        if (!task.outputs().isEmpty()) {
            summed.add(word);
        }
    }

    private Optional<String> search(String name) {
        return Stream.of(searchPath.split(":", -1))
                .map(entry -> folder.resolve(entry).resolve(name).normalize())
                .filter(path -> path.toFile().isFile() && Files.isExecutable(path))
                .findFirst()
                .map(Path::toString);
    }

    private void locate(Task task, String name) {
        if (name.equals("dandori")) {
            // Every agent gives its tasks its own.
            return;
        }
        located.computeIfAbsent(name, this::search);
        if (!task.outputs().isEmpty()) {
            summed.add(name);
        }
    }
}
