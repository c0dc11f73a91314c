package org.dandori.manager.core.state;

import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.dandori.internal.packing.AlikeTasks;
import org.dandori.internal.packing.IdIndex;
import org.dandori.internal.packing.TaskPages;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** A job's tasks with their dependencies resolved. Making one takes time, so drivers do it off the core's thread. */
public final class JobGraph {
    public static final int MOST_TASKS = 5_000_000;

    public final List<TaskEntry> tasks;
    public final Map<String, TaskEntry> byId = new ById();
    private final IdIndex ids;

    private JobGraph(int size) {
        tasks = new ArrayList<>(size);
        ids = new IdIndex(place -> tasks.get(place).id(), size);
    }

    private final class ById extends AbstractMap<String, TaskEntry> {
        @Override
        public @Nullable TaskEntry get(Object id) {
            int place = ids.placeOf((String) id);
            return place < 0 ? null : tasks.get(place);
        }

        @Override
        public boolean containsKey(Object id) {
            return get(id) != null;
        }

        @Override
        public Set<Entry<String, TaskEntry>> entrySet() {
            return tasks.stream()
                    .map(task -> Map.entry(task.id(), task))
                    .collect(Collectors.toCollection(LinkedHashSet::new));
        }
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
        graph.add(tasks);
        return graph;
    }

    public int size() {
        return tasks.size();
    }

    /** Adds all of them or, if it throws, none. They may depend on earlier tasks and on each other. */
    public List<TaskEntry> append(List<Task> specs) {
        return List.copyOf(add(specs));
    }

    private List<TaskEntry> add(List<Task> specs) {
        int first = tasks.size();
        if (specs.size() > MOST_TASKS - first) {
            throw new InputException("a job may have at most " + MOST_TASKS + " tasks");
        }
        try {
            boolean linked = false;
            for (int place = 0; place < specs.size(); place++) {
                AlikeTasks page = first % AlikeTasks.SIZE == 0 ? TaskPages.packedAt(specs, place) : null;
                TaskEntry task = page == null
                        ? new TaskEntry(first + place, specs.get(place))
                        : new TaskEntry(first + place, page);
                if (ids.add(task.id()) >= 0) {
                    throw new InputException("the id " + task.quoted() + " is used twice");
                }
                tasks.add(task);
                linked |= !task.like().after().isEmpty();
            }
            List<TaskEntry> added = tasks.subList(first, tasks.size());
            if (linked) {
                added.forEach(task -> link(task, first, true));
                requireNoCycle(added);
                added.forEach(task -> link(task, first, false));
            }
            return added;
        } catch (InputException e) {
            ids.truncate(first);
            tasks.subList(first, tasks.size()).clear();
            throw e;
        }
    }

    public List<TaskEntry> dependencies(TaskEntry task) {
        return task.like().after().stream()
                .map(id -> Objects.requireNonNull(byId.get(id)))
                .toList();
    }

    // Earlier tasks are linked last, so that a refusal leaves them untouched.
    private void link(TaskEntry task, int first, boolean amongNew) {
        if (amongNew && !task.like().afterAny().isEmpty()) {
            task.tolerated = task.like().afterAny().stream()
                    .map(byId::get)
                    .filter(Objects::nonNull)
                    .collect(Collectors.toCollection(LinkedHashSet::new));
        }
        for (String id : task.like().after()) {
            TaskEntry dependency = byId.get(id);
            if (dependency == null) {
                throw new InputException(
                        "task " + Printable.quote(task.id()) + " comes after the unknown " + Printable.quote(id));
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
                        "task " + Printable.quote(task.id()) + " is in, or comes after, a cycle of dependencies");
            }
        }
    }

    /** The packed pages from this place on that make one message; none unless one starts here. */
    public List<AlikeTasks> packedPages(int from) {
        return TaskPages.packedRun(from, this::packedFrom);
    }

    /** How many tasks from this place on, up to the limit, come before a packed page. */
    public int untilPacked(int from, int limit) {
        int next = (from / AlikeTasks.SIZE + 1) * AlikeTasks.SIZE;
        while (next - from < limit && next < size() && packedFrom(next) == null) {
            next += AlikeTasks.SIZE;
        }
        return Math.min(limit, next - from);
    }

    /** Null once one of its tasks has been changed. */
    private @Nullable AlikeTasks packedFrom(int from) {
        AlikeTasks page = from < size() ? tasks.get(from).page() : null;
        for (int place = from; page != null && place < from + AlikeTasks.SIZE; place++) {
            page = tasks.get(place).page();
        }
        return page;
    }

    /** The rows that are wanted, less those that differ from the one before only in their texts. */
    public List<Task> examples(Predicate<TaskEntry> wanted) {
        List<Task> examples = new ArrayList<>();
        AlikeTasks last = null;
        for (TaskEntry task : tasks) {
            AlikeTasks page = task.page();
            if ((page == null || !page.equals(last)) && wanted.test(task)) {
                examples.add(task.specOnce());
                last = page;
            }
        }
        return examples;
    }

    /** The next rows of the table. A long row counts as several, so that a page stays a small message. */
    public List<Task> page(int from, int limit) {
        List<Task> page = new ArrayList<>();
        long weight = 0;
        for (int index = from; index < size() && page.size() < limit && weight < JobRequest.PAGE; index++) {
            Task task = tasks.get(index).specOnce();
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
