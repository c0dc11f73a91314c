package org.dandori.cli.parallel;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.dandori.cli.Context;
import org.dandori.internal.command.CommandText;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.text.InputException;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** The file that GNU parallel's {@code --joblog} writes, with a line for each task that is done or has failed. */
final class JobLog {
    private static final String HEADER = "Seq\tHost\tStarttime\tJobRuntime\tSend\tReceive\tExitval\tSignal\tCommand\n";

    /** What GNU parallel writes for a task that failed without a status or a signal to show for it. */
    private static final int OTHER_FAILURE = -1;

    private final Context context;
    private final List<Task> tasks;

    /** Null for standard output. */
    private final @Nullable Path file;

    /** Starts the file now, so that a bad name is refused before there is a job. */
    JobLog(Context context, String typed, List<Task> tasks) {
        this.context = context;
        this.tasks = tasks;
        boolean appends = typed.startsWith("+");
        file = typed.equals("-") ? null : context.resolve(typed.substring(appends ? 1 : 0));
        try {
            if (file == null) {
                context.out().print(HEADER);
            } else if (!appends || Files.notExists(file) || Files.size(file) == 0) {
                Files.writeString(file, HEADER);
            }
        } catch (IOException e) {
            throw new InputException("--joblog cannot be written: " + Disk.explain(e), e);
        }
    }

    void add(List<TaskStatus> ended) {
        StringBuilder lines = new StringBuilder();
        for (TaskStatus task : ended) {
            if (task.parent().isEmpty() && (task.state() == State.DONE || task.state() == State.FAILED)) {
                lines.append(line(task));
            }
        }
        try {
            if (file == null) {
                context.out().print(lines);
            } else if (!lines.isEmpty()) {
                Files.writeString(file, lines, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            }
        } catch (IOException e) {
            throw new InputException("the job goes on, but --joblog cannot be written: " + Disk.explain(e), e);
        }
    }

    private String line(TaskStatus task) {
        Attempt attempt = task.lastAttempt();
        Ending ending =
                attempt == null || attempt.ending() == null ? Ending.of(Ending.Kind.REUSED, "", 0) : attempt.ending();
        int exit = Objects.requireNonNullElse(ending.exit(), 0);
        int signal = Objects.requireNonNullElse(ending.signal(), 0);
        return String.format(
                Locale.ROOT,
                "%d\t%s\t%.3f\t%10.3f\t0\t%d\t%d\t%d\t%s\n",
                task.index() + 1,
                attempt == null ? ":" : String.join(",", attempt.nodes()),
                attempt == null ? System.currentTimeMillis() / 1000.0 : attempt.start(),
                ending.seconds(),
                ending.outBytes(),
                task.state() == State.FAILED && exit == 0 && signal == 0 ? OTHER_FAILURE : exit,
                signal,
                CommandText.of(tasks.get(task.index()).run()).replace('\n', '\0'));
    }
}
