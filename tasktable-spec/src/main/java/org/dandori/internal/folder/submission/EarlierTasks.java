package org.dandori.internal.folder.submission;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.stream.IntStream;
import org.dandori.internal.folder.Writers;
import org.dandori.internal.names.Reference;
import org.dandori.internal.packing.TaskPages;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.PathMap;
import org.dandori.table.Task;

/** Goes through a table in the order of a plain sequential run, and knows what the tasks so far will have written. */
final class EarlierTasks {
    /** Beyond this, names order no more tasks: every task would seem to read what every other writes. */
    private static final int MOST_IMPLIED = 2_000_000;

    private final List<Task> tasks;
    private final boolean ordered;
    private final Writers writers = new Writers();
    private final Map<String, List<String>> outputsById = new HashMap<>();
    /** What commands write without declaring it: files of the folder, though not there yet. */
    private final NavigableMap<String, List<Undeclared>> undeclared = new PathMap<>();

    private long implied;

    /** A file that the task at that place in the table writes. */
    record Undeclared(int task, String path) {}

    EarlierTasks(List<Task> tasks) {
        this.tasks = tasks;
        ordered = TaskPages.examples(tasks).stream()
                .anyMatch(task -> !task.after().isEmpty());
    }

    /** Whether any task has a dependency. */
    boolean isOrdered() {
        return ordered;
    }

    /** The table's own order, but with each task's dependencies before it. */
    int[] order() {
        if (!ordered) {
            return IntStream.range(0, tasks.size()).toArray();
        }
        Map<String, Integer> places = new HashMap<>();
        IntStream.range(0, tasks.size()).forEach(i -> places.put(TaskPages.idAt(tasks, i), i));
        IntStream.Builder order = IntStream.builder();
        int[] followed = new int[tasks.size()];
        boolean[] seen = new boolean[tasks.size()];
        Deque<Integer> path = new ArrayDeque<>();
        for (int first = 0; first < tasks.size(); first++) {
            if (!seen[first]) {
                seen[first] = true;
                path.push(first);
            }
            while (!path.isEmpty()) {
                int task = path.element();
                List<String> after = TaskPages.likeOf(tasks, task).after();
                if (followed[task] == after.size()) {
                    order.add(path.pop());
                    continue;
                }
                int next = places.getOrDefault(after.get(followed[task]++), task);
                if (!seen[next]) {
                    seen[next] = true;
                    path.push(next);
                }
            }
        }
        return order.build().toArray();
    }

    /** The task at that place is now one of them. */
    void add(int place, Collection<Reference> references) {
        Task task = TaskPages.likeOf(tasks, place);
        if (!task.outputs().isEmpty()) {
            writers.add(place, task.outputs());
            outputsById.put(idOf(place), task.outputs());
        }
        for (Reference reference : ordered ? references : List.<Reference>of()) {
            String path = reference.path();
            if (reference.use().writes()
                    && !path.startsWith("/")
                    && !path.equals(".")
                    && writers.within(path).isEmpty()) {
                undeclared.computeIfAbsent(path, unused -> new ArrayList<>(1)).add(new Undeclared(place, path));
            }
        }
    }

    List<String> outputsOf(String id) {
        return outputsById.getOrDefault(id, List.of());
    }

    /** The places of those that output any of what the file, folder or glob stands for. */
    Collection<Integer> makersOf(String path) {
        if (outputsById.isEmpty() || implied > MOST_IMPLIED) {
            return writers.of(path);
        }
        Collection<Integer> makers = writers.within(path);
        implied += Math.max(0, makers.size() - 1);
        return makers;
    }

    /** Whether the task at that place in the table lists the path as an input, and so comes after its maker. */
    boolean reads(int task, String path) {
        return tasks.get(task).inputs().contains(path);
    }

    String idOf(int place) {
        return TaskPages.idAt(tasks, place);
    }

    /** What they write there without declaring it, a list for each path. */
    List<List<Undeclared>> undeclaredAt(String path) {
        return undeclared.isEmpty() ? List.of() : FilePaths.select(undeclared, path);
    }
}
