package org.dandori.engine;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.stream.Stream;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.paths.PathMap;
import org.dandori.internal.paths.PatternSearch;
import org.dandori.internal.protocol.files.FileEntry;

/** Turns the manager's news of single files into what policies ask about: the names in tasks' inputs and outputs. */
final class FileTotals {
    private final List<String> sharing;
    private final NavigableMap<String, FileEntry> files = new PathMap<>();
    private final Set<String> names = new HashSet<>();
    private final PatternSearch globs = new PatternSearch();
    private final Set<String> changed = new LinkedHashSet<>();

    /** @param sharing the nodes that see the job's folder */
    FileTotals(List<String> sharing) {
        this.sharing = sharing;
    }

    void declare(List<String> declared) {
        for (String name : declared) {
            if (names.add(name)) {
                if (Globs.isGlob(name)) {
                    globs.add(name);
                }
                if (!files.isEmpty()) {
                    changed.add(name);
                }
            }
        }
    }

    void put(FileEntry file) {
        String path = file.path();
        files.put(path, file);
        changed.add(path);
        for (String above = FilePaths.parent(path); !above.isEmpty(); above = FilePaths.parent(above)) {
            if (names.contains(above)) {
                changed.add(above);
            }
        }
        changed.addAll(globs.covering(path));
        if (names.contains(".")) {
            changed.add(".");
        }
    }

    /** The names whose files have changed since the last call. A node holds one if it holds most of its bytes. */
    List<FileEntry> drain() {
        List<FileEntry> totals = new ArrayList<>();
        for (String name : changed) {
            List<FileEntry> parts = FilePaths.select(files, name);
            long size = parts.stream().mapToLong(FileEntry::size).sum();
            Map<String, Long> held = new LinkedHashMap<>();
            parts.forEach(part -> nodesOf(part).forEach(node -> held.merge(node, part.size(), Long::sum)));
            held.values().removeIf(bytes -> 2 * bytes < size);
            if (!parts.isEmpty()) {
                totals.add(new FileEntry(name, "", size, 0, List.copyOf(held.keySet())));
            }
        }
        changed.clear();
        return totals;
    }

    private Stream<String> nodesOf(FileEntry file) {
        return Stream.concat(file.holders().stream(), file.isHome() ? sharing.stream() : Stream.empty())
                .filter(holder -> !holder.equals(FileEntry.MANAGER) && !holder.equals(FileEntry.HOME))
                .distinct();
    }
}
