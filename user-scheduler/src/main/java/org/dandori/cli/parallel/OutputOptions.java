package org.dandori.cli.parallel;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.dandori.cli.Context;
import org.dandori.internal.command.CommandText;
import org.dandori.internal.text.InputException;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** GNU parallel's options for what {@code run} shows of a job as it goes. */
public final class OutputOptions {
    @Option(
            names = {"-k", "--keep-order"},
            order = 20,
            description = "Print the tasks' output in their order, not as they end.")
    boolean keepOrder;

    @Option(names = "--tag", order = 21, description = "Start each line of output with its task's values and a tab.")
    boolean tag;

    @Option(
            names = "--joblog",
            order = 22,
            paramLabel = "FILE",
            description = "Write a line for each task that ends, as GNU parallel does. +FILE appends.")
    @Nullable
    String joblog;

    /** Whether the tasks' output is wanted, even if they come from a table. */
    public boolean asksForOutput() {
        return keepOrder || tag;
    }

    /**
     * @param typed whether the tasks come from the command line
     * @param parameters names among the tasks' values that are the same for all
     * @param json whether standard output is taken
     */
    public EndedTasks open(Context context, List<Task> tasks, boolean typed, Set<String> parameters, boolean json)
            throws IOException {
        if (json && (asksForOutput() || "-".equals(joblog))) {
            throw new InputException(
                    "--json leaves no room for the tasks' output, so -k, --tag and '--joblog -' cannot go with it");
        }
        return new EndedTasks(
                keepOrder,
                tag ? tags(tasks, typed, parameters) : Map.of(),
                joblog == null ? null : new JobLog(context, joblog, tasks));
    }

    private static Map<String, String> tags(List<Task> tasks, boolean typed, Set<String> parameters) {
        Map<String, String> tags = new HashMap<>();
        for (Task task : tasks) {
            List<String> values = task.values().entrySet().stream()
                    .filter(value -> !parameters.contains(value.getKey()))
                    .map(Map.Entry::getValue)
                    .toList();
            tags.put(
                    task.id(),
                    !typed ? task.id() : values.isEmpty() ? CommandText.of(task.run()) : String.join(" ", values));
        }
        return tags;
    }
}
