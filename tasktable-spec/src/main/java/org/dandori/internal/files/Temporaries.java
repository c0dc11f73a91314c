package org.dandori.internal.files;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.dandori.internal.text.Globs;
import org.dandori.table.DataFile;

/** The files, folders and globs that a table calls {@code temporary}. */
public final class Temporaries {
    private final Set<String> names = new HashSet<>();
    private final List<String> globs = new ArrayList<>();

    public Temporaries(Map<String, DataFile> files) {
        files.forEach((path, file) -> {
            if (file.temporary()) {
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
