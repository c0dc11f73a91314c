package org.dandori.internal.format.table;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.dandori.internal.format.value.Limits;
import org.dandori.internal.packing.IdIndex;
import org.dandori.internal.packing.TaskPages;
import org.dandori.internal.paths.FileNames;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Printable;
import org.dandori.table.Command;
import org.dandori.table.DataFile;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;
import org.jspecify.annotations.Nullable;

/** A table while it is being read: tasks whose dependencies are still as typed, and where each came from. */
public final class TableDraft {
    private static final int MOST_WARNINGS = 200;

    private final String file;
    private final Path folder;
    private final Parameters parameters;
    private final TaskPages tasks = new TaskPages();
    private final List<Location> locations = new ArrayList<>();
    private final IdIndex indexes = new IdIndex(place -> TaskPages.idAt(tasks, place), 0);
    private final Map<String, DataFile> files = new LinkedHashMap<>();
    private final Set<String> warnings = new LinkedHashSet<>();
    private final Set<String> warnedOf = new HashSet<>();
    private final List<DiskSweep> sweeps = new ArrayList<>(0);
    private String name;
    private @Nullable String policy;
    private long unshownWarnings;
    private long characters;
    private long dependencies;
    private boolean inputsImplyAfter = true;

    /** @param settings values for parameters, from the command line */
    public TableDraft(String file, String name, Path folder, Map<String, String> settings) {
        parameters = new Parameters(settings);
        this.file = file;
        this.name = name;
        this.folder = folder;
    }

    public Path folder() {
        return folder;
    }

    public Parameters parameters() {
        return parameters;
    }

    public int size() {
        return tasks.size();
    }

    public void name(String value) {
        name = value;
    }

    public void policy(String value) {
        policy = value;
    }

    public void file(String path, DataFile data) {
        files.put(path, data);
    }

    /** The tasks that are added next take their values from the paths that the glob matched. */
    void sweepsGlob(Location where, String name, String glob, List<String> matches) {
        sweeps.add(new DiskSweep(where, name, glob, matches, tasks.size()));
    }

    /** The tasks that are added next take their values from what the file says. */
    void sweepsFile(Location where, String name, String file) {
        sweeps.add(new DiskSweep(where, name, file, List.of(), tasks.size()));
    }

    /** Refuses now, before they are made, tasks that would take the table past its limits. */
    void reserve(int count, long charactersEach, Location where) {
        if ((long) tasks.size() + count > Limits.TASKS) {
            throw Limits.exceeded(where, "too many tasks", Limits.TASKS);
        }
        grow(count * charactersEach, where);
        indexes.expect(count);
    }

    public void reserveDependencies(long more, Location where) {
        dependencies += more;
        checkDependencies(dependencies, where);
    }

    public static void checkDependencies(long count, Location where) {
        if (count > Limits.DEPENDENCIES) {
            throw Limits.exceeded(
                    where,
                    "too many dependencies (between two large groups, put one task that the second waits for)",
                    Limits.DEPENDENCIES);
        }
    }

    /** For a format that states every dependency itself: inputs then imply none. */
    public void dependenciesAreComplete() {
        inputsImplyAfter = false;
    }

    public void grow(long more, Location where) {
        characters += more;
        if (characters > Limits.BYTES) {
            throw Limits.exceeded(where, "the tasks expand to too many characters", Limits.BYTES);
        }
    }

    public void add(Task task, Location where) {
        enter(task.id(), where);
        tasks.add(task);
    }

    /** As {@link TaskPages#addLike}. */
    void addLike(Task model, String id, Command run, List<String> values, Location where) {
        enter(id, where);
        tasks.addLike(model, id, run, values);
    }

    private void enter(String id, Location where) {
        int earlier = indexes.add(id);
        if (earlier >= 0) {
            Location first = locations.get(earlier);
            String other = first.equals(where)
                    ? "each task made here needs its own, so put every placeholder in it and repeat no value"
                    : "it is first " + (first.file().equals(where.file()) ? "on line " + first.line() : "in " + first);
            throw new InputException(where, "the id " + Printable.quote(id) + " is repeated; " + other);
        }
        locations.add(where);
    }

    public void warn(Location where, String warning) {
        if (warnings.size() < MOST_WARNINGS) {
            warnings.add(where + ": " + warning);
        } else {
            unshownWarnings++;
        }
    }

    /** Only the first warning of a kind is given. */
    void warnOnce(String kind, Location where, String warning) {
        if (warnedOf.add(kind)) {
            warn(where, warning);
        }
    }

    boolean hasWarnedOf(String kind) {
        return warnedOf.contains(kind);
    }

    /** The table, with every dependency spelt out and checked. */
    public LoadedTable finish() {
        if (tasks.isEmpty()) {
            throw new InputException(Location.of(file), "there are no tasks in it");
        }
        if (!FileNames.isUtf8(folder)) {
            throw new InputException(
                    Location.of(file),
                    "the name of the job's folder, " + FileNames.shown(folder)
                            + ", is not UTF-8; rename it (convmv does that)");
        }
        parameters.requireUsed(Location.of(file), this::warn);
        Producers producers = new Producers(inputsImplyAfter ? tasks : List.of(), locations, this);
        if (TaskPages.examples(tasks).stream()
                .anyMatch(task -> !task.after().isEmpty() || !task.inputs().isEmpty())) {
            new Dependencies(tasks, locations, indexes, producers).resolve();
        }
        List<SweptFiles> sweptOutputs = DiskSweep.overOutputs(sweeps, tasks, files, folder, this::warn);
        List<String> shown = new ArrayList<>(warnings);
        if (unshownWarnings > 0) {
            shown.add(Location.of(file) + ": " + unshownWarnings + " more warnings");
        }
        return new LoadedTable(new TaskTable(name, policy, tasks, files), folder, shown, locations, sweptOutputs);
    }
}
