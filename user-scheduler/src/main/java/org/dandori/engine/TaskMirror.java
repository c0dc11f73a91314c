package org.dandori.engine;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.TreeSet;
import org.dandori.policy.Changes;
import org.dandori.policy.TaskView;
import org.dandori.table.DataFile;
import org.jspecify.annotations.Nullable;

/** A job's tasks and files, kept up to date at the cost of each change, and what a policy has yet to hear of. */
public final class TaskMirror {
    private static final DataFile UNKNOWN = new DataFile(0, List.of(), false);

    private final List<TaskView> tasks = new ArrayList<>();
    private final Map<String, Integer> places = new HashMap<>();
    private final BitSet ready = new BitSet();
    private final Set<Integer> running = new TreeSet<>();
    private final Map<String, DataFile> files = new HashMap<>();
    private final Set<Integer> changed = new TreeSet<>();
    private int told;
    private int unfinished;

    /** Adds the next task, or replaces the view at its index. */
    public void put(TaskView task) {
        int index = task.index();
        if (index == tasks.size()) {
            tasks.add(task);
            places.put(task.id(), index);
        } else {
            TaskView old = tasks.set(index, task);
            unfinished -= old.ended() ? 0 : 1;
            if (index < told && !old.equals(task)) {
                changed.add(index);
            }
        }
        unfinished += task.ended() ? 0 : 1;
        ready.set(index, task.phase() == TaskView.Phase.READY);
        if (!task.ended() && !task.runs().isEmpty()) {
            running.add(index);
        } else if (!running.isEmpty()) {
            running.remove(index);
        }
    }

    public void put(String path, DataFile file) {
        files.put(path, file);
    }

    public List<TaskView> tasks() {
        return Collections.unmodifiableList(tasks);
    }

    public @Nullable TaskView find(String id) {
        Integer place = places.get(id);
        return place == null ? null : tasks.get(place);
    }

    public TaskView task(String id) {
        TaskView task = find(id);
        if (task == null) {
            throw new NoSuchElementException("the job has no task " + id);
        }
        return task;
    }

    public List<TaskView> ready() {
        return ready.stream().mapToObj(tasks::get).toList();
    }

    public List<TaskView> running() {
        return running.stream().map(tasks::get).toList();
    }

    public DataFile file(String path) {
        return files.getOrDefault(path, UNKNOWN);
    }

    int unfinished() {
        return unfinished;
    }

    /** Whether tasks could start, and none is on a node. */
    boolean standsStill() {
        return running.isEmpty() && !ready.isEmpty();
    }

    /** What has changed since the last time that this was asked. */
    public Changes takeChanges(boolean first, boolean nodes, boolean estimates) {
        Changes changes = first
                ? Changes.first(tasks)
                : new Changes(
                        false,
                        tasks.subList(told, tasks.size()),
                        changed.stream().map(tasks::get).toList(),
                        nodes,
                        estimates);
        told = tasks.size();
        changed.clear();
        return changes;
    }

    TaskMirror copy() {
        TaskMirror copy = new TaskMirror();
        tasks.forEach(copy::put);
        copy.files.putAll(files);
        return copy;
    }
}
