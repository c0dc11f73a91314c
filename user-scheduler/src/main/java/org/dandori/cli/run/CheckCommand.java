package org.dandori.cli.run;

import java.io.IOException;
import java.io.OutputStreamWriter;
import java.nio.charset.StandardCharsets;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.job.TableReport;
import org.dandori.internal.folder.FolderChoice;
import org.dandori.internal.format.TableWriter;
import org.dandori.internal.format.table.LoadedTable;
import org.dandori.internal.text.InputException;
import org.dandori.table.TaskTable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

@Command(
        customSynopsis = {
            "dandori check [OPTIONS] TABLE|PROGRAM|-",
            "       dandori check [OPTIONS] -- COMMAND [::: VALUE...]"
        },
        description = {
            "Read a table and show its tasks as they would run.",
            "It needs no domain and runs nothing. With --json it prints the table as understood, itself a table."
        },
        footer = {"dandori check table.yaml", "dandori check -- convert {} {.}.png ::: *.jpg"})
public final class CheckCommand extends ReportingCommand {
    @Mixin
    TableOptions source = new TableOptions();

    @Option(names = "--all", order = 1, description = "List every task of a large table.")
    boolean all;

    @Override
    protected void extend(CommandSpec spec) {
        source.extend(spec);
    }

    @Override
    protected int run(Context context) throws IOException {
        if (!source.afterJobs().isEmpty()) {
            throw new InputException("--after goes with 'run' and 'submit'");
        }
        LoadedTable loaded = source.read(context).loaded();
        FolderChoice.requireConsistent(
                loaded.folder().toString(), loaded.table().tasks());
        print(context, loaded.table(), json, all);
        source.discardInput();
        return Exit.DONE;
    }

    static void print(Context context, TaskTable table, boolean json, boolean all) throws IOException {
        if (json) {
            TableWriter.write(table, new OutputStreamWriter(context.out(), StandardCharsets.UTF_8));
        } else {
            TableReport.print(context, table, all);
            context.say(TableReport.summary(table) + ".");
        }
    }
}
