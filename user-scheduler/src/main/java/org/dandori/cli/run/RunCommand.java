package org.dandori.cli.run;

import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.job.JobJson;
import org.dandori.cli.job.JobRef;
import org.dandori.cli.job.TableReport;
import org.dandori.cli.parallel.EndedTasks;
import org.dandori.cli.parallel.OutputOptions;
import org.dandori.cli.terminal.Attachment;
import org.dandori.internal.packing.TaskPages;
import org.dandori.table.DataFile;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        customSynopsis = {
            "dandori run [OPTIONS] TABLE|PROGRAM|-",
            "       dandori run [OPTIONS] -- COMMAND [::: VALUE...] [:::: FILE...]"
        },
        description = {
            "Run a table, a command or a sweep, and wait for it.",
            "Ctrl-C cancels the job. If the terminal is lost, the job goes on.",
            "In a sweep {} is the value, {.} the value less its extension, {/} less its folder, {#} the task's number, {%%} its"
                    + " slot among those running, and {1}, {2} the values of several lists or columns."
        },
        footer = {
            "dandori run table.yaml",
            "dandori run --cpus 8 --memory 16G -- ./train.py --epochs 10",
            "dandori run --tty --gpus 1 -- bash",
            "dandori run -- gzip -9 {} ::: *.log",
            "dandori run table.yaml --set q=30",
            "dandori run -j 4 --joblog run.log commands.txt",
            "dandori run -k --colsep , --header -- ./align {sample} {reads} :::: samples.csv",
            "dandori run --array 1-100 -- './simulate --seed {} > out/{}.txt'"
        })
public final class RunCommand extends StartingCommand {
    @Mixin
    OutputOptions output = new OutputOptions();

    @Override
    int start(Context context, Session session, Submitter submitter, boolean typed)
            throws IOException, InterruptedException {
        EndedTasks ended = output.open(
                context,
                submitter.table().tasks(),
                typed,
                source.parameters.settings().keySet(),
                json);
        submitter.prepare(session);
        context.signals().listen();
        String job = submitWhateverTheSignal(submitter, session);
        TaskTable table = submitter.table();
        if (table.tasks().size() == 1 && table.tasks().get(0).tty()) {
            return onTerminal(
                    context, session, new JobRef(job, ""), table.tasks().get(0));
        }
        if (!options.quiet && TaskPages.examples(table.tasks()).stream().anyMatch(Task::tty)) {
            context.say("'dandori attach " + job + "/TASK' in another window shows a task's terminal.");
        }
        Follower follower = new Follower(context, session, job)
                .quiet(options.quiet)
                .through(ended)
                .ownStatus(options.shellProgram);
        if (typed) {
            follower.terse();
        }
        if ((typed || output.asksForOutput()) && !json) {
            follower.showOutput();
        }
        if (!typed || json) {
            follower.announce(TableReport.results(table));
        }
        int status = follower.followAsOwner();
        if (status <= Exit.FAILED && table.files().values().stream().anyMatch(DataFile::temporary)) {
            FinishedOutputs.sweep(session, job);
        }
        if (status == Exit.DONE) {
            source.discardInput();
        }
        if (json && status <= Exit.FAILED) {
            JobJson.print(context, session, new JobRef(job, ""), List.of());
        }
        return status;
    }

    private int onTerminal(Context context, Session session, JobRef job, Task task)
            throws IOException, InterruptedException {
        Attachment.Options wanted =
                new Attachment.Options(task.ports(), true, options.shellProgram, options.quiet || options.shellProgram);
        int status = new TerminalFollower(json ? context.withOutputOnErr() : context, session, job, wanted).follow();
        if (status == Exit.DONE) {
            source.discardInput();
        }
        if (json) {
            JobJson.print(context, session, job, List.of());
        }
        return status;
    }

    /** After a signal the job may or may not exist; only by finishing can we know what to cancel. */
    static String submitWhateverTheSignal(Submitter submitter, Session session)
            throws IOException, InterruptedException {
        try {
            return submitter.submit(session);
        } catch (InterruptedException | ClosedByInterruptException signal) {
            Thread.interrupted();
            String job = submitter.submit(session);
            Thread.currentThread().interrupt();
            return job;
        }
    }
}
