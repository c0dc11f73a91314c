package org.dandori.cli.job;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Fields;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.Session;
import org.dandori.cli.TextTable;
import org.dandori.cli.output.Style;
import org.dandori.cli.output.Words;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.Printable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Show how far a job or a task has come.",
            "A large job is summarised: only tasks that run, are suspended or have failed are listed."
        },
        footer = {"dandori status 12", "dandori status 12/align-3", "dandori status 12 --state failed,skipped"})
public final class StatusCommand extends ReportingCommand {
    private static final int LISTED_IN_FULL = 40;
    private static final int LISTED_OF_A_LARGE_JOB = 20;

    @Mixin
    JobArgument.ManyTasks target = new JobArgument.ManyTasks();

    @Option(names = "--all", description = "List every task.")
    boolean all;

    @Option(names = "--state", split = ",", paramLabel = "STATE", description = "List the tasks in these states.")
    List<State> states = new ArrayList<>();

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        try (Session session = context.connect()) {
            JobRef ref = JobRef.orLatest(session, target.typed);
            if (json) {
                JobJson.print(context, session, ref, states);
                return Exit.DONE;
            }
            JobRequest.Page first = ref.firstPage(session, states, LISTED_IN_FULL + 1);
            if (!ref.isWholeJob() && first.tasks().size() == 1) {
                TaskReport.print(
                        context, session, first.summary(), first.tasks().get(0), first.now());
                return Exit.DONE;
            }
            printHeading(context, first.summary(), first.now());
            if (first.tasks().size() <= LISTED_IN_FULL) {
                list(context, first.tasks(), first.now());
            } else if (all || !states.isEmpty()) {
                ref.forEachPage(session, states, page -> list(context, page.tasks(), page.now()));
            } else {
                summarise(context, session, ref, first.now());
            }
        }
        return Exit.DONE;
    }

    private static void printHeading(Context context, JobSummary job, double now) {
        Style style = context.outStyle();
        String age = Durations.format(Phrases.age(job, now));
        String left = Phrases.timeLeft(job, now);
        String time = job.state().ended()
                ? (job.state() == State.DONE ? " in " : " after ") + age + ", " + Words.ago(now - job.ended())
                : ", submitted " + Words.ago(now - job.submitted()) + (left.isEmpty() ? "" : ", " + left);
        context.out()
                .println(style.bold(Phrases.title(job)) + ": "
                        + style.state(job.state().word()) + time);
        Fields.print(context, "Tasks", Phrases.counts(job.counts()));
        Fields.print(context, "Policy", job.policyUsed());
        Fields.print(context, "Problem", job.problem());
        Fields.print(context, "Folder", job.folder());
        if (job.lostSeconds() > 0) {
            Fields.print(
                    context, "Lost", Durations.format(job.lostSeconds()) + " of CPU time, to evictions and lost nodes");
        }
    }

    private static void summarise(Context context, Session session, JobRef ref, double now)
            throws IOException, InterruptedException {
        List<TaskStatus> notable = new ArrayList<>();
        for (List<State> kind : List.of(List.of(State.FAILED), List.of(State.RUNNING, State.SUSPENDED))) {
            notable.addAll(ref.firstPage(session, kind, LISTED_OF_A_LARGE_JOB).tasks());
        }
        list(context, notable, now);
        context.out().println();
        context.out()
                .println(
                        context.outStyle().dim(Printable.line("'dandori status " + ref + " --all' lists every task.")));
    }

    private static void list(Context context, List<TaskStatus> tasks, double now) {
        if (tasks.isEmpty()) {
            return;
        }
        TextTable table = new TextTable("TASK", "STATE", "NODE?", ">TIME?", ">ATTEMPTS?", "NOTE?");
        for (TaskStatus task : tasks) {
            Attempt last = task.state() == State.WAITING ? null : task.lastAttempt();
            table.row(
                    task.id(),
                    task.state().word(),
                    Words.some(Phrases.nodes(task).stream().distinct().toList(), 3),
                    last == null ? "" : Durations.format(last.seconds(now)),
                    task.attemptCount() > 1 ? task.attemptCount() : "",
                    Phrases.note(task));
        }
        context.out().println();
        table.print(context);
    }
}
