package org.dandori.manager.core.state;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.table.Command;
import org.dandori.table.Task;

/** A job's tasks with their dependencies resolved. Making one takes time, so drivers do it off the core's thread. */
public final class JobGraph {
    public static final int MOST_TASKS = 5_000_000;

    public final List<TaskEntry> tasks;
    public final Map<String, TaskEntry> byId;

    private JobGraph(int size) {
        tasks = new ArrayList<>(size);
        byId = new HashMap<>(size * 4 / 3 + 1);
    }

    /**
     * The result belongs to the one job that it is given to.
     *
     * @throws InputException for no tasks, too many, a repeated id, an unknown dependency or a cycle
     */
    public static JobGraph of(List<Task> tasks) {
        if (tasks.isEmpty()) {
            throw new InputException("a job needs at least one task");
        }
        JobGraph graph = new JobGraph(tasks.size());
        graph.append(tasks);
        return graph;
    }

    public int size() {
        return tasks.size();
    }

    /** Adds all of them or, if it throws, none. They may depend on earlier tasks and on each other. */
    public List<TaskEntry> append(List<Task> specs) {
        int first = tasks.size();
        if (specs.size() > MOST_TASKS - first) {
            throw new InputException("a job may have at most " + MOST_TASKS + " tasks");
        }
        try {
            for (Task spec : specs) {
                TaskEntry task = new TaskEntry(tasks.size(), spec);
                if (byId.putIfAbsent(spec.id(), task) != null) {
                    throw new InputException("the id " + Printable.quote(spec.id()) + " is used twice");
                }
                tasks.add(task);
            }
            List<TaskEntry> added = tasks.subList(first, tasks.size());
            added.forEach(task -> link(task, first, true));
            requireNoCycle(added);
            added.forEach(task -> link(task, first, false));
            return List.copyOf(added);
        } catch (InputException e) {
            List<TaskEntry> added = tasks.subList(first, tasks.size());
            added.forEach(task -> byId.remove(task.spec.id()));
            added.clear();
            throw e;
        }
    }

    public List<TaskEntry> dependencies(TaskEntry task) {
        return task.spec.after().stream()
                .map(id -> Objects.requireNonNull(byId.get(id)))
                .toList();
    }

    // Earlier tasks are linked last, so that a refusal leaves them untouched.
    private void link(TaskEntry task, int first, boolean amongNew) {
        if (amongNew && !task.spec.afterAny().isEmpty()) {
            task.tolerated = task.spec.afterAny().stream()
                    .map(byId::get)
                    .filter(Objects::nonNull)
                    .collect(Collectors.toCollection(LinkedHashSet::new));
        }
        for (String id : task.spec.after()) {
            TaskEntry dependency = byId.get(id);
            if (dependency == null) {
                throw new InputException(
                        "task " + Printable.quote(task.spec.id()) + " comes after the unknown " + Printable.quote(id));
            }
            if (dependency.index >= first == amongNew) {
                if (dependency.dependents.isEmpty()) {
                    dependency.dependents = new ArrayList<>(2);
                }
                dependency.dependents.add(task);
                if (task.waitsFor(dependency, dependency.state())) {
                    task.unmet++;
                }
            }
        }
    }

    private static void requireNoCycle(List<TaskEntry> added) {
        if (added.isEmpty()) {
            return;
        }
        int first = added.get(0).index;
        int[] unmet = added.stream().mapToInt(task -> task.unmet).toArray();
        ArrayDeque<TaskEntry> free = new ArrayDeque<>();
        added.stream().filter(task -> task.unmet == 0).forEach(free::add);
        while (!free.isEmpty()) {
            for (TaskEntry dependent : free.remove().dependents) {
                if (--unmet[dependent.index - first] == 0) {
                    free.add(dependent);
                }
            }
        }
        for (TaskEntry task : added) {
            if (unmet[task.index - first] > 0) {
                throw new InputException(
                        "task " + Printable.quote(task.spec.id()) + " is in, or comes after, a cycle of dependencies");
            }
        }
    }

    /** The next rows of the table. A long row counts as several, so that a page stays a small message. */
    public List<Task> page(int from, int limit) {
        List<Task> page = new ArrayList<>();
        long weight = 0;
        for (int index = from; index < size() && page.size() < limit && weight < JobRequest.PAGE; index++) {
            Task task = tasks.get(index).spec;
            int text = task.setup().length()
                    + (task.run() instanceof Command.Shell shell
                            ? shell.text().length()
                            : ((Command.Argv) task.run())
                                    .words().stream().mapToInt(String::length).sum());
            int entries = task.after().size()
                    + task.secondsOn().size()
                    + task.inputs().size()
                    + task.outputs().size()
                    + task.env().size();
            weight += 1 + entries / 8 + text / 256;
            page.add(task);
        }
        return page;
    }
}
