package org.dandori.internal.spawning;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.submission.Declarations;
import org.dandori.internal.format.table.LoadedTable;
import org.dandori.internal.image.ImageName;
import org.dandori.internal.json.Json;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.table.Task;

/** Tasks to be added, made ready as a submitter's are: paths start at the job's folder, and inputs are summed. */
final class ChildTasks {
    private final Folder folder;
    private final Declarations declared;
    private final List<FileEntry> inputs;

    /**
     * @param after tasks of the job that all of these come after
     * @param afterAny likewise, however they end
     */
    ChildTasks(
            LoadedTable loaded,
            List<String> after,
            List<String> afterAny,
            Folder folder,
            Map<String, String> environment) {
        this.folder = folder;
        if (loaded.table().policy() != null) {
            throw new InputException("added tasks follow their job's policy; take 'policy' out of their table");
        }
        if (!loaded.table().files().isEmpty()) {
            throw new InputException("'files' belongs in the job's own table, not in that of added tasks");
        }
        try {
            Path root = folder.root().toRealPath();
            Path own = loaded.folder().toRealPath();
            String base = (own.startsWith(root) ? root.relativize(own) : own).toString();
            declared = new Declarations(
                    folder.root(),
                    environment,
                    loaded.table().tasks().stream()
                            .map(task -> moved(task, base, after, afterAny))
                            .toList());
            inputs = folder.summed(listInputs());
        } catch (IOException e) {
            throw new InputException("cannot read the tasks' files: " + Printable.line(Disk.explain(e)), e);
        }
    }

    private static Task moved(Task task, String base, List<String> after, List<String> afterAny) {
        if (base.isEmpty() && after.isEmpty() && afterAny.isEmpty()) {
            return task;
        }
        UnaryOperator<String> move = path -> base.isEmpty() || path.startsWith("/") ? path : base + "/" + path;
        return task.toBuilder()
                .dir(move.apply(task.dir()))
                .image(
                        !task.image().isEmpty()
                                        && ImageName.parse(task.image()) instanceof ImageName.InFile file
                                        && !file.path().startsWith("/")
                                        && !base.isEmpty()
                                ? (base.startsWith("/") ? "" : "./") + move.apply(file.path())
                                : task.image())
                .inputs(task.inputs().stream().map(move).toList())
                .outputs(task.outputs().stream().map(move).toList())
                .after(Stream.concat(task.after().stream(), after.stream())
                        .distinct()
                        .toList())
                .afterAny(Stream.concat(task.afterAny().stream(), afterAny.stream())
                        .filter(id -> !after.contains(id))
                        .distinct()
                        .toList())
                .build();
    }

    private List<FileEntry> listInputs() throws IOException {
        Map<String, FileEntry> found = new TreeMap<>();
        Set<String> seen = new HashSet<>();
        for (Task task : tasks()) {
            for (String input : task.inputs()) {
                if (!FilePaths.isInside(input) || !seen.add(input)) {
                    continue;
                }
                List<FileEntry> files = folder.list(input);
                files.stream().filter(file -> !isReplaced(file.path())).forEach(file -> found.put(file.path(), file));
            }
        }
        return List.copyOf(found.values());
    }

    /** What lies at a path that one of these tasks writes afresh is nobody's input. */
    private boolean isReplaced(String path) {
        List<Integer> writers = declared.writers().of(path);
        return !writers.isEmpty()
                && !FilePaths.anyCovers(tasks().get(writers.get(0)).inputs(), path);
    }

    List<Task> tasks() {
        return declared.tasks();
    }

    /** The inputs that lie in the parent's folder. */
    List<FileEntry> inputs() {
        return inputs;
    }

    /** Why a task must run where the job's folder is shared, by id. */
    Map<String, String> staying() {
        return declared.staying();
    }

    /** The declared outputs that are not in the folder. */
    List<String> absentOutputs() {
        return tasks().stream()
                .flatMap(task -> task.outputs().stream())
                .filter(output -> !Files.exists(folder.root().resolve(output)))
                .toList();
    }

    /** The same for the same tasks on the same inputs, on whichever node the parent runs. */
    String fingerprint() {
        StringBuilder all = new StringBuilder();
        tasks().forEach(task -> all.append(Digests.of(Json.bytes(task))));
        inputs.forEach(file -> all.append('\0').append(file.path()).append('\0').append(file.digest()));
        return Digests.of(all.toString());
    }
}
