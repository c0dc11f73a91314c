package org.dandori.internal.folder;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.Predicate;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.PathMap;
import org.dandori.internal.paths.PathSet;
import org.dandori.table.DataFile;

/** The files, folders and globs that a table calls {@code temporary}, or those that it says to {@code keep}. */
public final class MarkedFiles {
    private final NavigableMap<String, String> names = new PathMap<>();
    private final PathSet marked = new PathSet(List.of());

    public static MarkedFiles temporary(Map<String, DataFile> files) {
        return new MarkedFiles(files, DataFile::temporary);
    }

    public static MarkedFiles kept(Map<String, DataFile> files) {
        return new MarkedFiles(files, DataFile::keep);
    }

    /** The marked names that lie in an output folder or match an output glob. */
    public List<String> within(String output) {
        return FilePaths.select(names, output);
    }

    private MarkedFiles(Map<String, DataFile> files, Predicate<DataFile> isMarked) {
        files.forEach((path, file) -> {
            if (isMarked.test(file)) {
                names.put(path, path);
                marked.add(path);
            }
        });
    }

    public boolean isEmpty() {
        return names.isEmpty();
    }

    public boolean covers(String path) {
        return !FilePaths.isOwn(path) && marked.covers(path);
    }
}
