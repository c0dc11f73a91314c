package org.dandori.cli.job;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.Session;
import org.dandori.cli.Values;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.Logs;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Numbers;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Print what a job's tasks have printed.",
            "Their output goes to standard output; their errors, and the headings between tasks, to standard error. For a task that was reused, it is the output of the run that made its files."
        },
        footer = {"dandori logs 12/align-3", "dandori logs -f 12", "dandori logs 12 --stderr --tail 5"})
public final class LogsCommand extends ReportingCommand {
    private static final double POLL_SECONDS = 0.3;

    @Mixin
    JobArgument.ManyTasks target = new JobArgument.ManyTasks();

    @Option(
            names = {"-f", "--follow"},
            description = "Go on until the tasks have ended.")
    boolean follow;

    @Option(
            names = {"-n", "--tail"},
            paramLabel = "N",
            description = "Only the last N lines of each log.")
    @Nullable
    String tail;

    @Option(names = "--stdout", description = "Only their output.")
    boolean onlyOut;

    @Option(names = "--stderr", description = "Only their errors, on standard output.")
    boolean onlyErr;

    @Option(
            names = "--attempt",
            paramLabel = "N",
            description = "That attempt alone, instead of the last and those that it resumed.")
    @Nullable
    Integer attempt;

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        if (follow && (json || attempt != null)) {
            throw new InputException("--follow goes with neither --json nor --attempt");
        }
        int lastLines = tail == null ? 0 : Values.parse("--tail", tail, typed -> Numbers.parseWhole(typed, 1));
        List<Logs.Stream> streams = onlyOut == onlyErr
                ? List.of(Logs.Stream.values())
                : List.of(onlyOut ? Logs.Stream.OUT : Logs.Stream.ERR);
        try (Session session = context.connect()) {
            JobRef ref = JobRef.orLatest(session, target.typed);
            TaskLogs logs = new TaskLogs(session, ref.job());
            if (json) {
                printJson(context, session, ref, streams, lastLines);
                return Exit.DONE;
            }
            TaskOutput output = new TaskOutput(context, logs, () -> {});
            output.select(
                    streams,
                    lastLines,
                    ref.firstPage(session, List.of(), 2).tasks().size() > 1);
            if (follow) {
                follow(context, session, ref, output);
            } else {
                print(context, session, ref, output);
            }
            output.finishLine();
            return output.isIncomplete() ? Exit.DOMAIN : Exit.DONE;
        }
    }

    private void print(Context context, Session session, JobRef ref, TaskOutput output)
            throws IOException, InterruptedException {
        int[] found = {0};
        EarlierRuns earlier = new EarlierRuns(session);
        ref.forEachPage(session, List.of(), page -> {
            for (TaskStatus task : page.tasks()) {
                if (task.reused() && attempt == null && !context.out().checkError()) {
                    found[0]++;
                    printEarlier(session, task, earlier, output);
                    continue;
                }
                List<Attempt> chosen = choose(task);
                if (chosen.isEmpty() || context.out().checkError()) {
                    continue;
                }
                found[0]++;
                if (attempt == null) {
                    output.printWhole(task);
                } else {
                    output.printWhole(task.id(), chosen.get(0));
                }
            }
        });
        if (found[0] == 0 && attempt != null) {
            throw new InputException(ref + " has no attempt " + attempt + " on record");
        }
        if (found[0] == 0) {
            context.say("Nothing has run in " + ref + "; 'dandori why " + ref + "' says why.");
        }
    }

    private static void printEarlier(Session session, TaskStatus reused, EarlierRuns earlier, TaskOutput output)
            throws IOException, InterruptedException {
        EarlierRuns.Run run = earlier.of(reused);
        for (Attempt each : run.attempts()) {
            output.printWhole(reused.id(), each, new TaskLogs(session, run.job()));
        }
    }

    private static void follow(Context context, Session session, JobRef ref, TaskOutput output)
            throws IOException, InterruptedException {
        session.rideOutRestarts(context::say);
        List<State> unfinished = List.of(State.WAITING, State.RUNNING, State.SUSPENDED);
        String cursor = "";
        boolean ended = false;
        EarlierRuns earlier = new EarlierRuns(session);
        Set<String> reused = new HashSet<>();
        while (!context.out().checkError()) {
            // Asked before the news is fetched, so that the last round has everything.
            ended = ended || ref.firstPage(session, unfinished, 1).tasks().isEmpty();
            double wait = ended || cursor.isEmpty() ? 0 : POLL_SECONDS;
            JobRequest.Progress news =
                    session.call(new JobRequest.Watch(ref.job(), cursor, List.of(State.values()), wait));
            cursor = news.cursor();
            for (TaskStatus task : news.tasks()) {
                if (ref.isWholeJob() || task.id().equals(ref.task()) || Globs.matches(ref.task(), task.id())) {
                    output.track(task);
                    if (task.reused() && reused.add(task.id())) {
                        printEarlier(session, task, earlier, output);
                    }
                }
            }
            output.pump();
            if (ended && !news.more()) {
                return;
            }
        }
    }

    private void printJson(Context context, Session session, JobRef ref, List<Logs.Stream> streams, int lastLines)
            throws IOException, InterruptedException {
        EarlierRuns earlier = new EarlierRuns(session);
        ref.firstPage(session, List.of(), 1);
        try (JsonGenerator out = JsonOutput.open(context)) {
            out.writeStartArray();
            ref.forEachPage(session, List.of(), page -> {
                for (TaskStatus task : page.tasks()) {
                    EarlierRuns.Run run = task.reused() && attempt == null
                            ? earlier.of(task)
                            : new EarlierRuns.Run(ref.job(), choose(task));
                    TaskLogs logs = new TaskLogs(session, run.job());
                    for (Attempt chosen : run.attempts()) {
                        for (Attempt.Placement place : chosen.placements()) {
                            out.writeStartObject();
                            out.writeStringField("task", task.id());
                            out.writeStringField("job", run.job());
                            out.writeNumberField("attempt", chosen.number());
                            out.writeStringField("node", place.node());
                            for (Logs.Stream stream : streams) {
                                out.writeFieldName(stream == Logs.Stream.OUT ? "stdout" : "stderr");
                                if (TaskLogs.mayHaveOutput(chosen, stream)) {
                                    logs.write(place, stream, lastLines, out);
                                } else {
                                    out.writeString("");
                                }
                            }
                            out.writeEndObject();
                        }
                    }
                }
            });
            out.writeEndArray();
            out.writeRaw('\n');
        }
    }

    private List<Attempt> choose(TaskStatus task) {
        return attempt == null
                ? task.outputAttempts()
                : task.attempts().stream()
                        .filter(each -> Objects.equals(each.number(), attempt))
                        .toList();
    }
}
