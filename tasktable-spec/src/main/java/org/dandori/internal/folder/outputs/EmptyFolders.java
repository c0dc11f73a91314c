package org.dandori.internal.folder.outputs;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.table.Task;

/** Finds the empty folders among a task's inputs. A listing shows them, though no file's checksum does. */
final class EmptyFolders {
    /** Stands in a record where a file would have its checksum. */
    static final String MARK = "empty folder";

    private EmptyFolders() {}

    /** One that the task names by itself is left out: that is a place to write to, and is often made by the task. */
    static List<String> among(Task task, Collection<FileEntry> inputs) {
        Set<String> folders = new HashSet<>();
        inputs.stream().filter(file -> isCandidate(task, file)).forEach(file -> folders.add(file.path()));
        if (folders.isEmpty()) {
            return List.of();
        }
        Set<String> filled = new HashSet<>();
        for (FileEntry file : inputs) {
            if (file.isFolder() ? folders.contains(file.path()) : Reads.counts(task, file)) {
                String above = FilePaths.parent(file.path());
                while (!above.isEmpty() && filled.add(above)) {
                    above = FilePaths.parent(above);
                }
            }
        }
        Set<String> names = new HashSet<>(Reads.of(task));
        List<String> patterns = names.stream()
                .filter(name -> name.equals(".") || Globs.isGlob(name))
                .toList();
        return folders.stream()
                .filter(path -> !filled.contains(path))
                .filter(path -> folders.contains(FilePaths.parent(path))
                        || FilePaths.liesIn(names, FilePaths.parent(path))
                        || FilePaths.anyCovers(patterns, path))
                .toList();
    }

    /** The folders on the way to its outputs are made for the task. */
    private static boolean isCandidate(Task task, FileEntry file) {
        return file.isFolder()
                && !Reads.isIgnored(file.path() + "/")
                && task.outputs().stream().noneMatch(output -> Reads.overlap(output, file.path()));
    }
}
