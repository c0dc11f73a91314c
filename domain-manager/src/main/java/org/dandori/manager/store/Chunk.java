package org.dandori.manager.store;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.dandori.internal.packing.AlikeTasks;
import org.dandori.internal.packing.TaskPages;
import org.dandori.table.Task;

/**
 * Some of a job's tasks, as one row. The first release cannot read a task with a field that it does not know, so
 * {@code found}, which tables of that release get too, is kept beside the tasks. That release can then open the store.
 *
 * @param found by the task's place in {@code tasks}
 * @param packed if there are any, they are all the chunk's tasks. {@code tasks} then repeats the first, whose swept
 *     values make the first release refuse the chunk, where it would otherwise miss the rest
 */
record Chunk(List<Task> tasks, Map<Integer, List<String>> found, List<AlikeTasks> packed) {
    static Chunk of(List<Task> whole) {
        List<AlikeTasks> packed = TaskPages.packedIn(whole);
        if (!packed.isEmpty()) {
            return new Chunk(List.of(packed.get(0).first()), Map.of(), packed);
        }
        List<Task> tasks = new ArrayList<>(whole);
        Map<Integer, List<String>> found = new TreeMap<>();
        for (int place = 0; place < tasks.size(); place++) {
            Task task = tasks.get(place);
            if (!task.found().isEmpty()) {
                found.put(place, task.found());
                tasks.set(place, task.toBuilder().found(List.of()).build());
            }
        }
        return new Chunk(tasks, found, List.of());
    }

    void addTo(TaskPages all) {
        if (packed.isEmpty()) {
            all.addAll(wholeTasks());
        }
        packed.forEach(all::addPacked);
    }

    private List<Task> wholeTasks() {
        List<Task> whole = new ArrayList<>(tasks);
        found.forEach((place, paths) ->
                whole.set(place, whole.get(place).toBuilder().found(paths).build()));
        return whole;
    }
}
