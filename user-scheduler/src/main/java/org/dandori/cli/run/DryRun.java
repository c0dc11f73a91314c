package org.dandori.cli.run;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.dandori.cli.Context;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.TextTable;
import org.dandori.cli.output.Words;
import org.dandori.internal.command.CommandText;
import org.dandori.internal.folder.submission.JobFiles;
import org.dandori.internal.folder.submission.Reuse;
import org.dandori.table.Command;
import org.dandori.table.Task;

/** Shows what a table would run, and why. */
final class DryRun {
    private DryRun() {}

    static void print(Context context, JobFiles jobFiles, FolderSurvey folders, boolean json) throws IOException {
        List<Map<String, Object>> rows = new ArrayList<>();
        TextTable table = new TextTable("TASK", "WOULD", "BECAUSE", "WHERE?", "COMMAND");
        Map<Reuse.Fate, Integer> counts = new HashMap<>();
        for (int i = 0; i < jobFiles.tasks().size(); i++) {
            Task task = jobFiles.tasks().get(i);
            Reuse.Verdict verdict = jobFiles.verdict(i);
            counts.merge(verdict.fate(), 1, Integer::sum);
            String action = verdict.fate().name().toLowerCase(Locale.ROOT);
            String command = CommandText.of(task.run());
            if (json) {
                Map<String, Object> row = new LinkedHashMap<>();
                row.put("id", task.id());
                row.put("action", action);
                row.put("reused", verdict.fate() == Reuse.Fate.REUSE);
                row.put("reason", verdict.reason());
                row.put("where", folders.describe(task));
                row.put("run", task.run() instanceof Command.Argv argv ? argv.words() : command);
                rows.add(row);
            } else {
                table.row(
                        task.id(),
                        verdict.fate() == Reuse.Fate.MAYBE ? "maybe run" : action,
                        verdict.reason(),
                        folders.describe(task),
                        command);
            }
        }
        if (json) {
            JsonOutput.print(context, Map.of("tasks", rows));
            return;
        }
        table.print(context);
        int maybe = counts.getOrDefault(Reuse.Fate.MAYBE, 0);
        context.say(Words.count(counts.getOrDefault(Reuse.Fate.RUN, 0), "task") + " would run, "
                + (maybe > 0 ? maybe + " more might, " : "") + "and " + counts.getOrDefault(Reuse.Fate.REUSE, 0)
                + " would be reused. Nothing was started.");
    }
}
