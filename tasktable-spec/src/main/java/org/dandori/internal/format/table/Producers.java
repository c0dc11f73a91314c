package org.dandori.internal.format.table;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import org.dandori.internal.packing.TaskPages;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Printable;
import org.dandori.table.Task;

/** Knows which tasks write an input: the file itself, a folder it lies in, or what lies in it or matches it. */
final class Producers {
    private final String folder;
    private final Map<String, Integer> first = new LinkedHashMap<>();
    private int deepest;
    private final Map<String, List<Integer>> further = new HashMap<>();
    private final NameIndex index = new NameIndex(first.keySet());
    private final Map<String, List<String>> matched = new HashMap<>();

    Producers(List<Task> tasks, List<Location> locations, TableDraft draft) {
        folder = draft.folder() + "/";
        for (int i = 0; i < tasks.size(); i++) {
            for (String output : TaskPages.likeOf(tasks, i).outputs()) {
                String path = normalize(output);
                deepest = Math.max(deepest, depth(path));
                Integer earlier = first.putIfAbsent(path, i);
                if (earlier == null || earlier == i) {
                    continue;
                }
                if (!further.containsKey(path)) {
                    draft.warn(
                            locations.get(i),
                            "tasks " + Printable.quote(tasks.get(earlier).id()) + " and "
                                    + Printable.quote(tasks.get(i).id()) + " both output " + Printable.quote(output));
                }
                further.computeIfAbsent(path, unused -> new ArrayList<>()).add(i);
            }
        }
    }

    /** Tells the indexes of the tasks that {@code reader} must wait for to have this input. */
    void of(String input, int reader, IntConsumer producer) {
        if (first.isEmpty()) {
            return;
        }
        String path = normalize(input);
        for (int slash = path.indexOf('/', 1); slash > 0; slash = path.indexOf('/', slash + 1)) {
            writers(path.substring(0, slash), reader, producer);
        }
        writers(path, reader, producer);
        List<String> within = Globs.isGlob(path) && !first.containsKey(path)
                ? matched.computeIfAbsent(path, this::matching)
                : depth(path) < deepest ? index.startingWith(path + "/") : List.of();
        for (String output : within) {
            writers(output, reader, producer);
        }
    }

    private static int depth(String path) {
        int depth = 0;
        for (int slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1)) {
            depth++;
        }
        return depth;
    }

    private List<String> matching(String pattern) {
        return index.candidates(pattern).stream()
                .filter(output -> Globs.matchesPath(pattern, output))
                .toList();
    }

    /** A task that updates a file in place waits only for the writers above it in the table. */
    private void writers(String path, int reader, IntConsumer producer) {
        Integer writer = first.get(path);
        if (writer == null || writer == reader) {
            return;
        }
        producer.accept(writer);
        for (int other : further.getOrDefault(path, List.of())) {
            if (other == reader) {
                return;
            }
            producer.accept(other);
        }
    }

    /** One spelling for each path: relative where it lies in the table's folder, with no dots or spare slashes. */
    private String normalize(String typed) {
        String path = typed.startsWith(folder) ? typed.substring(folder.length()) : typed;
        if (!path.contains("./") && !path.contains("//") && !path.endsWith("/") && !path.endsWith(".")) {
            return path;
        }
        Deque<String> parts = new ArrayDeque<>();
        for (String part : path.split("/", -1)) {
            if (part.equals("..") && !parts.isEmpty() && !parts.getLast().equals("..")) {
                parts.removeLast();
            } else if (!part.isEmpty() && !part.equals(".")) {
                parts.add(part);
            }
        }
        return (path.startsWith("/") ? "/" : parts.isEmpty() ? "." : "") + String.join("/", parts);
    }
}
