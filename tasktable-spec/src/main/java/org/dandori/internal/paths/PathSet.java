package org.dandori.internal.paths;

import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/** Normalized files, folders and globs, of which a question costs the same however many they are. */
public final class PathSet {
    private final Set<String> paths = new HashSet<>();
    private final Set<String> above = new HashSet<>();
    private final PatternSearch globs = new PatternSearch();

    public PathSet(Collection<String> declared) {
        declared.forEach(this::add);
    }

    public void add(String declared) {
        if (!paths.add(declared)) {
            return;
        }
        if (Globs.isGlob(declared)) {
            globs.add(declared);
        }
        String folder = FilePaths.parent(declared);
        while (!folder.isEmpty() && above.add(folder)) {
            folder = FilePaths.parent(folder);
        }
    }

    /** Whether one of them stands for the path. */
    public boolean covers(String path) {
        if (paths.isEmpty()) {
            return false;
        }
        for (String part = path; !part.isEmpty(); part = FilePaths.parent(part)) {
            if (paths.contains(part)) {
                return true;
            }
        }
        return (paths.contains(".") && FilePaths.isInside(path))
                || !globs.covering(path).isEmpty();
    }

    /** Whether one of them lies below the folder. */
    public boolean leadsTo(String folder) {
        return above.contains(folder);
    }
}
