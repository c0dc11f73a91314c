package org.dandori.internal.paths;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Expands many patterns over one look at the disk, so that a pattern for each task lists no folder again. */
public final class GlobCache {
    private final Path folder;
    private final Map<String, List<String>> expanded = new HashMap<>();
    /** What lies directly in the folders that a pattern stands for, by that pattern. */
    private final Map<String, NameSearch> children = new HashMap<>();

    /** False once a name has been seen that text cannot hold, which a pattern that matches it must refuse. */
    private boolean listable = true;

    public GlobCache(Path folder) {
        this.folder = folder;
    }

    /** As {@link Globs#expand}. */
    public synchronized List<String> expand(String pattern) throws IOException {
        List<String> matches = expanded.get(pattern);
        if (matches == null) {
            matches = search(pattern);
            expanded.put(pattern, matches);
        }
        return matches;
    }

    private List<String> search(String pattern) throws IOException {
        String above = pattern.substring(0, pattern.lastIndexOf('/') + 1);
        String last = pattern.substring(above.length());
        if (!Globs.isGlob(pattern)
                || List.of("", ".", "..", "**").contains(last)
                || pattern.contains("//")
                || Files.exists(folder.resolve(pattern))) {
            return Globs.expand(folder, pattern);
        }
        NameSearch listed = childrenOf(above);
        if (!listable) {
            return Globs.expand(folder, pattern);
        }
        return listed.candidates(pattern).stream()
                .filter(path -> Globs.matchesFile(last, path.substring(path.lastIndexOf('/') + 1)))
                .filter(path -> Globs.isGlob(last) || Files.exists(folder.resolve(path)))
                .sorted()
                .toList();
    }

    /** @param above empty, or ending in a slash */
    private NameSearch childrenOf(String above) throws IOException {
        NameSearch known = children.get(above);
        if (known != null) {
            return known;
        }
        List<String> parents = new ArrayList<>();
        if (Globs.isGlob(above)) {
            expand(above.substring(0, above.length() - 1)).forEach(parent -> parents.add(parent + "/"));
        }
        if (!Globs.isGlob(above) || above.replace("**/", "").isEmpty()) {
            parents.add(above.replace("**/", ""));
        }
        List<String> paths = new ArrayList<>();
        for (String parent : parents) {
            if (Files.isDirectory(folder.resolve(parent))) {
                for (Path entry : Globs.entries(folder.resolve(parent))) {
                    listable &= FileNames.isUtf8(entry);
                    paths.add(parent + entry.getFileName());
                }
            }
        }
        NameSearch fresh = new NameSearch(paths);
        children.put(above, fresh);
        return fresh;
    }
}
