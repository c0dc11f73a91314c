package org.dandori.internal.folder.outputs;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.stream.Collectors;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.Rights;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.PathMap;
import org.dandori.internal.protocol.files.FileEntry;

/** The files that a task's record in the job's folder says it made. It is read once, however many outputs it has. */
public final class RecordedOutputs {
    private final Folder folder;
    private final NavigableMap<String, FileEntry> reusable = new PathMap<>();
    private final NavigableMap<String, FileEntry> unreusable = new PathMap<>();

    /** @param key as {@link OutputRecord#keyOf} gives it */
    public RecordedOutputs(Path root, String key) {
        folder = new Folder(root, Rights.OWN);
        if (key.matches("[0-9a-f]+")) {
            read(FilePaths.MADE + key, reusable);
            read(FilePaths.ORIGINS + key, unreusable);
        }
    }

    private void read(String path, Map<String, FileEntry> into) {
        OutputRecord.readAt(folder, path)
                .ifPresent(made -> made.outputs().forEach(file -> into.put(file.path(), file)));
    }

    /** The first release left no lists, and recorded whatever lay in an output folder. */
    Set<String> pathsUnder(String output) {
        return under(output).stream().map(FileEntry::path).collect(Collectors.toSet());
    }

    List<FileEntry> under(String output) {
        Map<String, FileEntry> files = new LinkedHashMap<>();
        FilePaths.select(reusable, output).forEach(file -> files.put(file.path(), file));
        FilePaths.select(unreusable, output).stream().filter(folder::has).forEach(file -> files.put(file.path(), file));
        return files.values().stream().filter(file -> !file.isFolder()).toList();
    }
}
