package org.dandori.cli.job;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.dandori.cli.Context;
import org.dandori.cli.TextTable;
import org.dandori.cli.output.Words;
import org.dandori.internal.command.CommandText;
import org.dandori.internal.folder.FolderChoice;
import org.dandori.internal.gpu.GpuWords;
import org.dandori.internal.paths.RequiredPaths;
import org.dandori.internal.text.Choices;
import org.dandori.internal.text.Sizes;
import org.dandori.table.FolderUse;
import org.dandori.table.Requirements;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;

/** A table as it was understood, for {@code check} and {@code --dry-run}. */
public final class TableReport {
    private static final int LISTED_IN_FULL = 40;
    private static final int FIRST = 15;
    private static final int LAST = 5;

    private TableReport() {}

    /** Commands are never cut short: seeing them as they will run is the point. */
    public static void print(Context context, TaskTable table, boolean all) {
        List<Task> tasks = table.tasks();
        boolean whole = all || tasks.size() <= LISTED_IN_FULL;
        TextTable listing = new TextTable("TASK", ">WORK?", "NEEDS?", "AFTER?", "COMMAND");
        boolean equalWork = tasks.stream().allMatch(task -> task.work() == 1);
        for (int i = 0; i < tasks.size(); i++) {
            if (whole || i < FIRST || i >= tasks.size() - LAST) {
                Task task = tasks.get(i);
                String work = equalWork ? "" : Words.rounded(task.work());
                listing.row(task.id(), work, needs(task), Words.some(task.after(), 2), command(task));
            } else if (i == FIRST) {
                listing.row(
                        "...",
                        "",
                        "",
                        "",
                        Words.number(tasks.size() - FIRST - LAST) + " more; 'check --all' lists them");
            }
        }
        listing.lines(context.outStyle(), Integer.MAX_VALUE).forEach(context.out()::println);
    }

    /** Such as "align: 65 tasks, 64 dependencies, 120 units of work". */
    public static String summary(TaskTable table) {
        long edges =
                table.tasks().stream().mapToLong(task -> task.after().size()).sum();
        double work = table.tasks().stream().mapToDouble(Task::work).sum();
        String dependencies =
                edges == 0 ? "" : ", " + Words.number(edges) + (edges == 1 ? " dependency" : " dependencies");
        return table.name() + ": " + Words.count(table.tasks().size(), "task") + dependencies + ", work "
                + Words.rounded(work);
    }

    public static String command(Task task) {
        return CommandText.of(task.run()).strip();
    }

    /** What it asks beyond one CPU anywhere. */
    static String needs(Task task) {
        List<String> parts = new ArrayList<>();
        if (task.ranks() > 1) {
            parts.add(Words.count(task.ranks(), "rank"));
        }
        if (task.exclusive()) {
            parts.add("a whole node");
        } else if (task.cpus() > 1) {
            parts.add(Words.count(task.cpus(), "CPU"));
        }
        if (task.gpus() > 0) {
            parts.add(GpuWords.needs(task));
        }
        if (task.memory() > 0) {
            parts.add(Sizes.format(task.memory())
                    + (task.memoryMax() > task.memory() ? " to " + Sizes.format(task.memoryMax()) : ""));
        }
        Requirements requires = task.requires();
        for (List<String> choices : List.of(requires.arch(), requires.os(), requires.group(), requires.node())) {
            if (!choices.isEmpty()) {
                parts.add(Choices.describe(choices, " or "));
            }
        }
        if (!requires.labels().isEmpty()) {
            parts.add(Choices.describe(requires.labels(), ", "));
        }
        task.uses().forEach((resource, count) -> parts.add(count + " " + resource));
        if (!task.image().isEmpty()) {
            parts.add("image " + task.image().replaceFirst("(@sha256:.{12}).+", "$1..."));
        }
        parts.addAll(RequiredPaths.of(task));
        if (task.folder() == FolderUse.PRIVATE) {
            parts.add("a private folder");
        } else if (!FolderChoice.causeOfStaying(task).isEmpty()) {
            parts.add("the job's folder");
        }
        return String.join(", ", parts);
    }

    /** The outputs that no task reads: what the job is for. */
    public static List<String> results(TaskTable table) {
        Set<String> outputs = new LinkedHashSet<>();
        Set<String> needed = new HashSet<>();
        for (Task task : table.tasks()) {
            needed.addAll(task.after());
        }
        for (Task task : table.tasks()) {
            if (!needed.contains(task.id())) {
                outputs.addAll(task.outputs());
            }
        }
        return List.copyOf(outputs);
    }
}
