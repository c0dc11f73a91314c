package org.dandori.internal.folder;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.paths.PathMap;
import org.dandori.internal.paths.PatternSearch;

/** Which of a job's tasks write a path, by their places in the table. */
public final class Writers {
    private final NavigableMap<String, List<Integer>> byOutput = new PathMap<>();
    private final Set<String> globs = new LinkedHashSet<>();
    private final PatternSearch patterns = new PatternSearch();

    public void add(int task, List<String> outputs) {
        for (String output : outputs) {
            byOutput.computeIfAbsent(output, unused -> new ArrayList<>(1)).add(task);
            if (output.indexOf('*') >= 0 && Globs.isGlob(output) && globs.add(output)) {
                patterns.add(output);
            }
        }
    }

    public boolean isEmpty() {
        return byOutput.isEmpty();
    }

    /** Those that declare the file, or a folder that it lies in. */
    public List<Integer> of(String path) {
        List<Integer> found = new ArrayList<>();
        for (String part = path; !part.isEmpty() && !byOutput.isEmpty(); part = FilePaths.parent(part)) {
            found.addAll(byOutput.getOrDefault(part, List.of()));
        }
        if (found.isEmpty()) {
            patterns.covering(path).forEach(glob -> found.addAll(byOutput.getOrDefault(glob, List.of())));
        }
        return found;
    }

    /** Those that declare exactly this output. */
    public List<Integer> declaring(String output) {
        return byOutput.getOrDefault(output, List.of());
    }

    /** The other outputs that lie in a declared folder, or match a declared glob. */
    public List<String> nestedIn(String output) {
        Collection<String> near = globs.contains(output)
                ? FilePaths.candidates(byOutput, output)
                : byOutput.subMap(output + "/", output + "0").keySet();
        return near.stream()
                .filter(other -> !other.equals(output) && FilePaths.covers(output, other))
                .toList();
    }

    /** Those that write any of what a declared file, folder or glob stands for. */
    public Set<Integer> within(String declared) {
        Set<Integer> found = new LinkedHashSet<>(of(declared));
        FilePaths.select(byOutput, declared).forEach(found::addAll);
        return found;
    }
}
