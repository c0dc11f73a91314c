package org.dandori.cli.run;

import java.io.IOException;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.job.Phrases;
import org.dandori.cli.job.TaskLogs;
import org.dandori.cli.output.Style;
import org.dandori.cli.output.Words;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.text.Printable;

/** Reports failed tasks as they come: the first few with their last error lines, some more by a line, then no more. */
final class Failures {
    static final int SHOWN = 20;
    private static final int SHOWN_IN_FULL = 5;

    private final Context context;
    private final TaskLogs logs;
    private final String job;
    private int reported;
    private String first = "";

    Failures(Context context, TaskLogs logs, String job) {
        this.context = context;
        this.logs = logs;
        this.job = job;
    }

    /** @param withErrors false where its errors have been printed already */
    void report(TaskStatus task, boolean withErrors) throws IOException, InterruptedException {
        if (++reported > SHOWN) {
            if (reported == SHOWN + 1) {
                context.say("More tasks have failed; 'dandori status " + job + " --state failed' lists them.");
            }
            return;
        }
        if (first.isEmpty()) {
            first = task.id();
        }
        List<String> errors = withErrors && reported <= SHOWN_IN_FULL ? logs.lastErrors(task) : List.of();
        List<String> nodes = Phrases.nodes(task).stream().distinct().toList();
        String note = Phrases.note(task);
        String verb = task.state() == State.FAILED
                ? " failed"
                : " was " + task.state().word();
        String rest = (nodes.isEmpty() || couldNotRun(task) ? "" : " on " + Words.some(nodes, 3))
                + (task.attemptCount() > 1 ? " at attempt " + task.attemptCount() : "")
                + (note.isEmpty() ? "" : ": " + note);
        Style style = context.errStyle();
        context.out().flush();
        context.err()
                .println(style.red(Printable.line("Task " + job + "/" + task.id()) + verb) + Printable.lines(rest));
        errors.forEach(line -> context.err().println(style.dim("  | ") + line));
    }

    /** Then its note names each node that it tried. */
    private static boolean couldNotRun(TaskStatus task) {
        Attempt last = task.lastAttempt();
        Ending ending = last == null ? null : last.ending();
        return ending != null && ending.kind().unfit();
    }

    /** The id of the first task reported; empty if none was. */
    String first() {
        return first;
    }
}
