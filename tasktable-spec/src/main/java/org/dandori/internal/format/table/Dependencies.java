package org.dandori.internal.format.table;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.dandori.internal.format.encoding.Interner;
import org.dandori.internal.packing.IdIndex;
import org.dandori.internal.packing.TaskPages;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;
import org.dandori.table.Task;

/** Spells out every task's {@code after}, from names, patterns and inputs, and refuses a cycle. */
final class Dependencies {
    private static final int SHOWN_OF_CYCLE = 20;
    private static final int[] NONE = {};

    private final List<Task> tasks;
    private final List<Location> locations;
    private final IdIndex indexes;
    private final Producers producers;
    private final NameIndex ids;
    private final Map<String, int[]> matched = new HashMap<>();
    private final Interner pool = new Interner();
    private final int[][] needs;
    /** By task: the ids of those that it needs only to have ended. */
    private final Map<Integer, List<String>> tolerated = new HashMap<>();

    // The dependencies of the task in hand; lastTakenBy[i] is one more than the last task that took i.
    private final int[] found;
    private final int[] lastTakenBy;
    private int count;
    private long total;

    Dependencies(List<Task> tasks, List<Location> locations, IdIndex indexes, Producers producers) {
        this.tasks = tasks;
        this.locations = locations;
        this.indexes = indexes;
        this.producers = producers;
        ids = new NameIndex(indexes.ids());
        needs = new int[tasks.size()][];
        found = new int[tasks.size()];
        lastTakenBy = new int[tasks.size()];
    }

    /** Replaces the tasks in their list. */
    void resolve() {
        for (int index = 0; index < tasks.size(); index++) {
            try {
                needs[index] = collect(index);
            } catch (InputException e) {
                throw e.at(
                        locations.get(index),
                        "task " + Printable.quote(tasks.get(index).id()));
            }
        }
        refuseCycles();
        for (int index = 0; index < tasks.size(); index++) {
            if (needs[index].length > 0
                    || !TaskPages.likeOf(tasks, index).after().isEmpty()) {
                String[] after = new String[needs[index].length];
                for (int i = 0; i < after.length; i++) {
                    after[i] = TaskPages.idAt(tasks, needs[index][i]);
                }
                tasks.set(
                        index,
                        tasks.get(index).toBuilder()
                                .after(pool.share(List.of(after)))
                                .afterAny(tolerated.getOrDefault(index, List.of()))
                                .build());
            }
        }
    }

    private int[] collect(int index) {
        Task task = TaskPages.likeOf(tasks, index);
        count = 0;
        takeNamed(index, task.afterSuccess());
        int strict = count;
        takeNamed(index, task.afterAny());
        if (count > strict) {
            tolerated.put(
                    index,
                    pool.share(List.copyOf(Arrays.stream(found, strict, count)
                            .mapToObj(other -> tasks.get(other).id())
                            .toList())));
        }
        for (String input : task.inputs()) {
            producers.of(input, index, producer -> take(index, producer));
        }
        return count == 0 ? NONE : Arrays.copyOf(found, count);
    }

    private void takeNamed(int index, List<String> names) {
        for (String name : names) {
            int exact = indexes.placeOf(name);
            if (exact < 0) {
                exact = indexes.placeOf(Globs.unescape(name));
            }
            if (exact >= 0) {
                take(index, exact);
                continue;
            }
            for (int match : matched.computeIfAbsent(name, this::matching)) {
                if (match != index) {
                    take(index, match);
                }
            }
        }
    }

    private void take(int index, int needed) {
        if (lastTakenBy[needed] == index + 1) {
            return;
        }
        TableDraft.checkDependencies(++total, locations.get(index));
        lastTakenBy[needed] = index + 1;
        found[count++] = needed;
    }

    private int[] matching(String name) {
        if (!Globs.isGlob(name)) {
            String hint = Nearest.hint(name, () -> tasks.stream().map(Task::id).iterator());
            if (Arrays.stream(name.split("[,;\\s]+")).allMatch(part -> indexes.placeOf(part) >= 0)) {
                hint = "; write several as a list, [a, b], or in a cell with spaces between them";
            }
            throw new InputException("unknown dependency " + Printable.quote(name) + hint);
        }
        int[] matches = ids.candidates(name).stream()
                .filter(id -> Globs.matches(name, id))
                .mapToInt(indexes::placeOf)
                .sorted()
                .toArray();
        if (matches.length == 0) {
            throw new InputException("the dependency " + Printable.quote(name) + " matches no task");
        }
        return matches;
    }

    /** Depth first, on a stack of its own: a chain may be a million tasks long. */
    private void refuseCycles() {
        int[] path = new int[needs.length];
        int[] followed = new int[needs.length];
        boolean[] onPath = new boolean[needs.length];
        for (int root = 0; root < needs.length; root++) {
            int depth = 0;
            path[0] = root;
            while (depth >= 0) {
                int task = path[depth];
                onPath[task] = followed[task] < needs[task].length;
                if (!onPath[task]) {
                    depth--;
                    continue;
                }
                int next = needs[task][followed[task]++];
                if (onPath[next]) {
                    throw cycle(Arrays.stream(path, 0, depth + 1)
                            .dropWhile(step -> step != next)
                            .toArray());
                }
                path[++depth] = next;
            }
        }
    }

    private InputException cycle(int[] cycle) {
        List<String> steps = new ArrayList<>();
        List<String> implied = new ArrayList<>();
        for (int i = 0; i < Math.min(cycle.length, SHOWN_OF_CYCLE); i++) {
            Task task = tasks.get(cycle[i]);
            int next = cycle[(i + 1) % cycle.length];
            steps.add(Printable.shorten(task.id(), 80));
            for (String input : task.inputs()) {
                producers.of(input, cycle[i], producer -> {
                    if (producer == next && implied.size() < SHOWN_OF_CYCLE) {
                        implied.add("; " + Printable.quote(task.id()) + " reads " + Printable.quote(input) + " from "
                                + Printable.quote(tasks.get(next).id()));
                    }
                });
            }
        }
        if (cycle.length > SHOWN_OF_CYCLE) {
            steps.add("(" + (cycle.length - SHOWN_OF_CYCLE) + " more)");
        }
        steps.add(steps.get(0));
        return new InputException(
                locations.get(cycle[0]),
                "a cycle, in which each task waits for the next: " + String.join(" -> ", steps)
                        + String.join("", implied));
    }
}
