package org.dandori.table;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.dandori.internal.text.Compact;
import org.jspecify.annotations.Nullable;

/**
 * A program's tasks, as understood: defaults applied, {@code each} expanded, every dependency spelt out.
 *
 * @param policy the policy that the table asks for, if any
 * @param files by path, relative to the table's folder
 */
public record TaskTable(String name, @Nullable String policy, List<Task> tasks, Map<String, DataFile> files) {
    public TaskTable {
        tasks = Compact.copyOf(tasks);
        files = Collections.unmodifiableMap(new LinkedHashMap<>(files));
    }

    public static TaskTable of(String name, List<Task> tasks) {
        return new TaskTable(name, null, tasks, Map.of());
    }
}
