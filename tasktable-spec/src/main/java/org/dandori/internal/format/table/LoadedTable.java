package org.dandori.internal.format.table;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.dandori.internal.text.Location;
import org.dandori.table.TaskTable;

/**
 * A table as understood, and what only its source can tell.
 *
 * @param folder absolute; where its tasks run
 * @param warnings for the user, each naming its place and safe to print
 * @param locations where each task was typed, in the order of the tasks
 * @param sweptOutputs the sweeps whose values come from files that other tasks of the table make
 */
public record LoadedTable(
        TaskTable table, Path folder, List<String> warnings, List<Location> locations, List<SweptFiles> sweptOutputs) {
    public LoadedTable(TaskTable table, Path folder, List<String> warnings, List<Location> locations) {
        this(table, folder, warnings, locations, List.of());
    }

    public LoadedTable {
        warnings = List.copyOf(warnings);
        locations = List.copyOf(locations);
    }

    /** Where a task was typed, or just the file for an id that is not in it. Searches the whole table. */
    public Location locationOf(String taskId) {
        return IntStream.range(0, locations.size())
                .filter(index -> table.tasks().get(index).id().equals(taskId))
                .mapToObj(locations::get)
                .findFirst()
                .orElseGet(() -> Location.of(locations.get(0).file()));
    }
}
