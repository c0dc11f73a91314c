package org.dandori.internal.files;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.dandori.internal.text.Globs;
import org.dandori.table.DataFile;

/** The files, folders and globs that a table calls {@code temporary}, or those that it says to {@code keep}. */
public final class MarkedFiles {
    private final Set<String> names = new HashSet<>();
    private final List<String> globs = new ArrayList<>();

    public static MarkedFiles temporary(Map<String, DataFile> files) {
        return new MarkedFiles(files, DataFile::temporary);
    }

    public static MarkedFiles kept(Map<String, DataFile> files) {
        return new MarkedFiles(files, DataFile::keep);
    }

    /** The marked names that lie in an output folder or match an output glob. */
    public List<String> within(String output) {
        return names.stream().filter(name -> FilePaths.covers(output, name)).toList();
    }

    private MarkedFiles(Map<String, DataFile> files, Predicate<DataFile> marked) {
        files.forEach((path, file) -> {
            if (marked.test(file)) {
                names.add(path);
                if (Globs.isGlob(path)) {
                    globs.add(path);
                }
            }
        });
    }

    public boolean isEmpty() {
        return names.isEmpty();
    }

    public boolean covers(String path) {
        if (isEmpty() || FilePaths.isOwn(path)) {
            return false;
        }
        for (String part = path; !part.isEmpty(); part = FilePaths.parent(part)) {
            if (names.contains(part)) {
                return true;
            }
        }
        return FilePaths.anyCovers(globs, path);
    }
}
