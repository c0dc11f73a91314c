package org.dandori.cli.job;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.dandori.cli.Context;
import org.dandori.cli.Fields;
import org.dandori.cli.Session;
import org.dandori.cli.TextTable;
import org.dandori.cli.output.Style;
import org.dandori.cli.output.Words;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Sizes;
import org.dandori.table.Task;

/** One task in full: its command, its attempts and, if it failed, its last words. */
final class TaskReport {
    private TaskReport() {}

    static void print(Context context, Session session, JobSummary job, TaskStatus status, double now)
            throws IOException, InterruptedException {
        Style style = context.outStyle();
        String title = Printable.line("Task " + job.id() + "/" + status.id());
        context.out()
                .println(style.bold(title) + ": " + style.state(status.state().word()));
        for (Task task : session.call(new JobRequest.GetTable(job.id(), status.index(), 1))
                .tasks()) {
            Fields.print(context, "Command", TableReport.command(task));
            Fields.print(
                    context, "Folder", Path.of(job.folder()).resolve(task.dir()).toString());
            Fields.print(context, "Needs", TableReport.needs(task));
            Fields.print(context, "After", Words.some(task.afterSuccess(), 8));
            Fields.print(context, "After any", Words.some(task.afterAny(), 8));
            Fields.print(context, "Outputs", Words.some(task.outputs(), 8));
        }
        Fields.print(context, "Added by", status.parent());
        Fields.print(context, "Note", Phrases.note(status));
        if (!status.attempts().isEmpty()) {
            context.out().println();
            attempts(status, now).print(context);
        }
        if (status.state() == State.FAILED) {
            List<String> lines = new TaskLogs(session, job.id()).lastErrors(status);
            if (!lines.isEmpty()) {
                context.out().println();
                lines.forEach(line -> context.out().println(style.dim("  | ") + line));
            }
        }
    }

    private static TextTable attempts(TaskStatus status, double now) {
        TextTable table = new TextTable(">ATTEMPT", "NODE", "STARTED", ">TIME", ">CPU?", ">MEMORY?", "RESULT");
        for (Attempt attempt : status.attempts()) {
            Ending ending = attempt.ending();
            table.row(
                    attempt.number(),
                    Words.some(attempt.nodes().stream().distinct().toList(), 3),
                    Words.ago(now - attempt.start()),
                    Durations.format(attempt.seconds(now)),
                    ending == null || ending.cpuSeconds() == 0 ? "" : Durations.format(ending.cpuSeconds()),
                    ending == null || ending.peakMemory() == 0 ? "" : Sizes.format(ending.peakMemory()),
                    (attempt.copy() ? "second copy, " : "") + result(attempt, status.state()) + lostWork(attempt));
        }
        return table;
    }

    private static String lostWork(Attempt attempt) {
        return attempt.lostSeconds() == 0
                ? ""
                : "; started afresh and lost " + Durations.format(attempt.lostSeconds())
                        + " of work, as the snapshot cannot be restored there";
    }

    private static String result(Attempt attempt, State state) {
        Ending ending = attempt.ending();
        if (ending == null) {
            return state.word();
        }
        String word = switch (ending.kind()) {
            case UNFIT, UNFIT_ALIKE, UNFIT_JOB -> "could not run there";
            default -> ending.kind().name().toLowerCase(Locale.ROOT).replace('_', ' ');
        };
        String why = attempt.eviction().isEmpty() ? Phrases.ending(ending) : attempt.eviction();
        return why.isEmpty() ? word : word + ": " + why;
    }
}
