package org.dandori.internal.folder.outputs;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.dandori.internal.command.CommandText;
import org.dandori.internal.command.TaskVariables;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.json.Json;
import org.dandori.internal.names.Named;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.Making;
import org.dandori.internal.text.Printable;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * How a task's outputs were made. It is kept in the job's folder, so that it outlives any domain.
 *
 * @param command the digest of the command, with its folder, shell, set-up and ranks
 * @param env the digest of the task's own variables
 * @param programs checksums of the programs outside the folder, by name
 * @param inputs checksums by path; an empty folder has words in place of one
 * @param variables digests of the inherited variables that the task mentions, by name
 * @param sideEffects checksums of the files that the command names and that it wrote without declaring them, such as a
 *     log. They are no inputs while they stay as it left them
 * @param children the tasks that it added to its job; it is up to date only while they are
 * @param run the command as text, for people to read
 * @param made null until the run has ended, and in a record of the first release
 */
public record OutputRecord(
        String command,
        String env,
        Map<String, String> programs,
        Map<String, String> inputs,
        List<FileEntry> outputs,
        Map<String, String> variables,
        Map<String, String> sideEffects,
        List<Task> children,
        String run,
        @Nullable Making made) {
    /** What the task would be made from now, by its own text and these files. It has no outputs yet. */
    public static OutputRecord from(Task task, Collection<FileEntry> inputs) {
        List<String> command = new ArrayList<>(List.of(
                task.dir(),
                task.shell(),
                task.setup(),
                task.ranks()
                        + (task.strict() ? " strict" : "")
                        + (task.tty() ? " tty" : "")
                        + (task.image().isEmpty() ? "" : " in " + task.image())));
        command.addAll(
                task.run() instanceof Command.Argv argv
                        ? argv.words()
                        : List.of("", ((Command.Shell) task.run()).text()));
        Map<String, String> digests = new TreeMap<>();
        for (FileEntry input : inputs) {
            if (Reads.counts(task, input)) {
                digests.put(input.path(), input.digest());
            }
        }
        EmptyFolders.among(task, inputs).forEach(folder -> digests.put(folder, EmptyFolders.MARK));
        return new OutputRecord(
                Digests.of(String.join("\0", command)),
                digestOf(withoutSlot(task.env())),
                Map.of(),
                digests,
                List.of(),
                Map.of(),
                Map.of(),
                List.of(),
                "",
                null);
    }

    /** Its inputs, less the empty folders. */
    public Map<String, String> inputFiles() {
        Map<String, String> files = new TreeMap<>(inputs);
        files.values().removeIf(EmptyFolders.MARK::equals);
        return files;
    }

    private static Map<String, String> withoutSlot(Map<String, String> variables) {
        Map<String, String> lasting = new TreeMap<>(variables);
        lasting.remove(TaskVariables.SLOT);
        return lasting;
    }

    /**
     * Adds what the task takes from its surroundings.
     *
     * @param environment the job's variables
     * @param programSums checksums by name
     */
    public OutputRecord using(Named named, Map<String, String> environment, Map<String, String> programSums) {
        Map<String, String> values = new TreeMap<>();
        for (String name : named.variables()) {
            String value = environment.get(name);
            if (value != null) {
                values.put(name, Digests.of(name + "=" + value));
            }
        }
        return new OutputRecord(command, env, programSums, inputs, outputs, values, sideEffects, children, run, made);
    }

    public OutputRecord withOutputs(List<FileEntry> files) {
        List<FileEntry> own = files.stream()
                .filter(file -> !file.isForeign())
                .map(file -> file.withHolders(List.of()))
                .toList();
        return new OutputRecord(command, env, programs, inputs, own, variables, sideEffects, children, run, made);
    }

    public OutputRecord madeBy(Task task, @Nullable Making making) {
        return new OutputRecord(
                command,
                env,
                programs,
                inputs,
                outputs,
                variables,
                sideEffects,
                children,
                CommandText.of(task.run()) + (task.image().isEmpty() ? "" : " # in the image " + task.image()),
                making);
    }

    public OutputRecord withChildren(List<Task> added) {
        // Values have no bearing on reuse, and an older release could not read a record that had them.
        List<Task> unlabelled = added.stream()
                .map(child -> child.toBuilder().values(Map.of()).build())
                .toList();
        return new OutputRecord(command, env, programs, inputs, outputs, variables, sideEffects, unlabelled, run, made);
    }

    /** Whether one of the tasks that it added makes the file. A parent names such files, but they are not its inputs. */
    public Predicate<String> madeByChildren(Task task) {
        Set<String> theirs =
                children.stream().flatMap(child -> child.outputs().stream()).collect(Collectors.toSet());
        return path -> FilePaths.liesIn(theirs, path) && !Reads.isDeclared(task, path);
    }

    public OutputRecord withoutInputs(Predicate<String> unread) {
        Map<String, String> read = new TreeMap<>(inputs);
        read.keySet().removeIf(unread);
        return new OutputRecord(command, env, programs, read, outputs, variables, sideEffects, children, run, made);
    }

    public OutputRecord withSideEffects(Map<String, String> written) {
        Map<String, String> read = new TreeMap<>(inputs);
        read.keySet().removeAll(written.keySet());
        return new OutputRecord(command, env, programs, read, outputs, variables, written, children, run, made);
    }

    /** Takes those of the inputs that lie as an earlier run left them for side effects. */
    public OutputRecord knowing(Task task, OutputRecord earlier) {
        Map<String, String> untouched = new TreeMap<>(earlier.sideEffects);
        untouched
                .entrySet()
                .removeIf(file ->
                        !file.getValue().equals(inputs.get(file.getKey())) || Reads.isDeclared(task, file.getKey()));
        return withSideEffects(untouched).withoutInputs(earlier.madeByChildren(task));
    }

    public static String pathOf(Task task) {
        return FilePaths.MADE + keyOf(task.outputs());
    }

    /** Where a record goes that only says where the outputs came from, because they must not be reused. */
    public static String originOf(Task task) {
        return FilePaths.ORIGINS + keyOf(task.outputs());
    }

    public static List<String> placesOf(Task task) {
        String key = keyOf(task.outputs());
        return List.of(FilePaths.MADE + key, FilePaths.ORIGINS + key);
    }

    /** The entry of a job's list of files that holds the {@link #fingerprint} with which the task need not run. */
    public static String expectationOf(Task task) {
        return FilePaths.EXPECTED + keyOf(task.outputs());
    }

    /** Empty also if the record is damaged: the task then runs again. */
    public static Optional<OutputRecord> read(Folder folder, Task task) {
        return readAt(folder, pathOf(task));
    }

    static Optional<OutputRecord> readAt(Folder folder, String path) {
        try (InputStream in = Channels.newInputStream(folder.open(path))) {
            return Optional.of(Json.read(in.readAllBytes(), OutputRecord.class));
        } catch (IOException none) {
            return Optional.empty();
        }
    }

    /**
     * Covers what may change between a job's submission and its task's start, and can be told on any node: the files
     * read and made. The job's variables stay as they are, and its programs are compared by those who can see them.
     */
    public String fingerprint() {
        Map<String, String> written = new TreeMap<>();
        outputs.forEach(file -> written.put(file.path(), file.digest()));
        return Digests.of(command + env + digestOf(inputs) + digestOf(written));
    }

    /** What lets a node pass the task over. There is none for a parent, whose children only the submitter can check. */
    public Optional<FileEntry> expectation(Task task) {
        return children.isEmpty()
                ? Optional.of(new FileEntry(expectationOf(task), fingerprint(), 0, 0, List.of(), made))
                : Optional.empty();
    }

    /** How the task itself differs from when this was recorded; empty if it does not. */
    public String taskChange(Task task, OutputRecord now) {
        if (!command.equals(now.command)) {
            return task.image().isEmpty() ? "its command changed" : "its command or its image changed";
        }
        if (!env.equals(now.env)) {
            return "its env changed";
        }
        String variable = change("variable", variables, now.variables);
        return variable.isEmpty() ? change("program", programs, now.programs) : variable;
    }

    public static String change(String what, Map<String, String> before, Map<String, String> now) {
        for (Map.Entry<String, String> each : now.entrySet()) {
            String earlier = before.get(each.getKey());
            if (!each.getValue().equals(earlier)) {
                return "the " + what + " " + Printable.quote(each.getKey())
                        + (earlier == null ? " is new" : " changed");
            }
        }
        return before.keySet().stream()
                .filter(path -> !now.containsKey(path))
                .findFirst()
                .map(path -> "the " + what + " " + Printable.quote(path) + " is gone")
                .orElse("");
    }

    private static String digestOf(Map<String, String> map) {
        StringBuilder text = new StringBuilder();
        new TreeMap<>(map)
                .forEach((key, value) ->
                        text.append(key).append('\0').append(value).append('\0'));
        return Digests.of(text.toString());
    }

    /** Names a task's records by its outputs, so that renaming or moving the task in its table changes nothing. */
    public static String keyOf(List<String> outputs) {
        return Digests.of(String.join("\0", new TreeSet<>(outputs))).substring(0, 32);
    }
}
