package org.dandori.internal.files;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.dandori.internal.names.CommandWords;
import org.dandori.internal.protocol.FileEntry;
import org.dandori.internal.protocol.Origin;
import org.dandori.internal.text.Printable;
import org.dandori.internal.wire.Json;
import org.dandori.table.Command;
import org.dandori.table.Task;

/**
 * How a task's outputs were made. It is kept in the job's folder, so that it outlives any domain.
 *
 * @param command the digest of the command, with its folder, shell, set-up and ranks
 * @param env the digest of the task's own variables
 * @param programs checksums of the programs outside the folder, by name
 * @param inputs checksums by path
 */
public record Made(
        String command, String env, Map<String, String> programs, Map<String, String> inputs, List<FileEntry> outputs) {
    /** What the task would be made from now. It has no outputs yet. */
    public static Made from(Task task, Origin origin, Collection<FileEntry> inputs) {
        List<String> command = new ArrayList<>(List.of(task.dir(), task.shell(), task.setup(), "" + task.ranks()));
        command.addAll(
                task.run() instanceof Command.Argv argv
                        ? argv.words()
                        : List.of("", ((Command.Shell) task.run()).text()));
        Map<String, String> programs = new TreeMap<>();
        for (CommandWords.Word word : CommandWords.of(task)) {
            Origin.Program program = origin.programs().get(word.text());
            if (word.use() == CommandWords.Use.PROGRAM && program != null) {
                programs.put(word.text(), program.digest());
            }
        }
        Map<String, String> digests = new TreeMap<>();
        for (FileEntry input : inputs) {
            if (!input.isFolder() && counts(task, input.path())) {
                digests.put(input.path(), input.digest());
            }
        }
        return new Made(Digests.of(String.join("\0", command)), digestOf(task.env()), programs, digests, List.of());
    }

    /** A folder or glob that takes in the task's own outputs would otherwise change with every run. */
    private static boolean counts(Task task, String path) {
        return !FilePaths.isOwn(path)
                && (!FilePaths.anyCovers(task.outputs(), path) || task.inputs().contains(path));
    }

    public static String pathOf(Task task) {
        return FilePaths.MADE + FilePaths.keyOf(task.outputs());
    }

    /** Empty also if the record is damaged: the task then runs again. */
    public static Optional<Made> read(Folder folder, Task task) {
        try (InputStream in = Channels.newInputStream(folder.open(pathOf(task)))) {
            return Optional.of(Json.read(in.readAllBytes(), Made.class));
        } catch (IOException none) {
            return Optional.empty();
        }
    }

    public byte[] bytesWith(List<FileEntry> made) {
        List<FileEntry> plain =
                made.stream().map(file -> file.withHolders(List.of())).toList();
        return Json.bytes(new Made(command, env, programs, inputs, plain));
    }

    /** Equal for two runs that had the same to go on. */
    public String fingerprint() {
        return Digests.of(command + env + digestOf(programs) + digestOf(inputs));
    }

    /** How the task itself differs from when this was recorded; empty if it does not. */
    String taskChange(Made now) {
        if (!command.equals(now.command)) {
            return "its command changed";
        }
        return env.equals(now.env) ? change("program", programs, now.programs) : "its env changed";
    }

    static String change(String what, Map<String, String> before, Map<String, String> now) {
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
}
