package org.dandori.differential;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * All that is in a folder, but for {@code .dandori}.
 *
 * @param files the text by path. A folder has none, and its path ends in a slash
 */
record Snapshot(Map<String, String> files) {
    static Snapshot of(Path root) throws IOException {
        Map<String, String> files = new TreeMap<>();
        add(root.toFile(), "", files);
        files.remove("");
        return new Snapshot(files);
    }

    /** What vanishes meanwhile is left out: a node may still be deleting temporaries. */
    private static void add(File folder, String prefix, Map<String, String> files) throws IOException {
        File[] children = folder.listFiles();
        if (children == null) {
            return;
        }
        files.put(prefix, "");
        for (File child : children) {
            String path = prefix + child.getName();
            if (child.isFile()) {
                try {
                    files.put(path, Files.readString(child.toPath()));
                } catch (NoSuchFileException deleted) {
                    files.remove(path);
                }
            } else if (!path.equals(".dandori")) {
                add(child, path + "/", files);
            }
        }
    }

    Snapshot only(Predicate<String> paths) {
        Map<String, String> kept = new TreeMap<>(files);
        kept.keySet().removeIf(paths.negate());
        return new Snapshot(kept);
    }

    /** A sentence for each path at which this is not as wanted. */
    List<String> differences(Snapshot wanted) {
        Set<String> paths = new TreeSet<>(files.keySet());
        paths.addAll(wanted.files.keySet());
        List<String> found = new ArrayList<>();
        for (String path : paths) {
            if (!files.containsKey(path)) {
                found.add(path + " is missing");
            } else if (!wanted.files.containsKey(path)) {
                found.add(path + " should not be there");
            } else if (!files.get(path).equals(wanted.files.get(path))) {
                found.add("%s has %s and lacks %s"
                        .formatted(
                                path,
                                linesNotIn(files.get(path), wanted.files.get(path)),
                                linesNotIn(wanted.files.get(path), files.get(path))));
            }
        }
        return found;
    }

    private static List<String> linesNotIn(String text, String other) {
        List<String> lines = new ArrayList<>(text.lines().toList());
        other.lines().forEach(lines::remove);
        return lines.subList(0, Math.min(lines.size(), 3));
    }
}
