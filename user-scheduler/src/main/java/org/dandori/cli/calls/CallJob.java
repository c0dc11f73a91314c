package org.dandori.cli.calls;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.dandori.cli.Context;
import org.dandori.cli.Session;
import org.dandori.cli.job.JobRef;
import org.dandori.cli.job.Phrases;
import org.dandori.cli.job.TaskLogs;
import org.dandori.cli.run.FinishedOutputs;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.outputs.OutputDelivery;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.files.ValueRequest;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.Logs;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.text.Sizes;
import org.dandori.table.Task;

/** Follows one job of calls, and brings each task's value, files and printed text to the caller as the task ends. */
final class CallJob {
    private static final List<State> PAST_WAITING =
            List.of(State.RUNNING, State.DONE, State.FAILED, State.SKIPPED, State.CANCELLED);
    private static final int MOST_PRINTED_BYTES = 1 << 20;

    private final Context context;
    private final Session session;
    private final String job;
    private final Path spool;
    private final Consumer<ToCaller> tell;
    private final Map<String, Task> tasks = new HashMap<>();
    /** The tasks of whose end the caller has not been told. */
    private final Set<String> open;

    private String cursor = "";
    private boolean ended;

    CallJob(Context context, Session session, String job, List<Task> table, Path spool, Consumer<ToCaller> tell) {
        this.context = context;
        this.session = session;
        this.job = job;
        this.spool = spool;
        this.tell = tell;
        table.forEach(task -> tasks.put(task.id(), task));
        open = new HashSet<>(tasks.keySet());
    }

    Set<String> tasks() {
        return tasks.keySet();
    }

    boolean hasEnded() {
        return ended;
    }

    /** Tells whether the task was cancelled. */
    boolean cancel(String task, boolean evenIfStarted) throws IOException, InterruptedException {
        if (!open.contains(task) || (!evenIfStarted && hasStarted(task))) {
            return false;
        }
        return session.call(new JobRequest.Cancel(job, task)).count() > 0 && open.remove(task);
    }

    private boolean hasStarted(String id) throws IOException, InterruptedException {
        TaskStatus task = session.call(new JobRequest.GetStatus(job, id, List.of(), 0, 1))
                .tasks()
                .get(0);
        return task.state() == State.RUNNING
                || (task.state() == State.WAITING
                        ? task.attempts().stream().anyMatch(CallJob::ran)
                        : task.attemptCount() > 0);
    }

    private static boolean ran(Attempt attempt) {
        Ending ending = attempt.ending();
        return ending != null && !ending.kind().unfit() && ending.kind() != Ending.Kind.RECALLED;
    }

    void abandon() throws IOException, InterruptedException {
        session.call(new JobRequest.Cancel(job, ""));
        session.call(new ValueRequest.DropValues(job, List.of()));
    }

    /** Tells whether there was news. */
    boolean look() throws IOException, InterruptedException {
        JobRequest.Progress progress = session.call(new JobRequest.Watch(job, cursor, PAST_WAITING, 0));
        cursor = progress.cursor();
        ended = progress.summary().state().ended() && !progress.more();
        if (ended) {
            // Before the last results, after which the caller may leave.
            FinishedOutputs.complete(context, session, new JobRef(job, ""));
        }
        report(progress.tasks());
        if (ended && !open.isEmpty()) {
            new JobRef(job, "").forEachPage(session, List.of(), page -> report(page.tasks()));
        }
        if (ended) {
            session.call(new ValueRequest.DropValues(job, List.of()));
        }
        return !progress.tasks().isEmpty();
    }

    private void report(List<TaskStatus> changed) throws IOException, InterruptedException {
        List<TaskStatus> finished = new ArrayList<>();
        for (TaskStatus task : changed) {
            if (task.state().ended() && open.remove(task.id())) {
                finished.add(task);
            } else if (task.state() == State.RUNNING && open.contains(task.id())) {
                tell.accept(new ToCaller.CallStarted(task.id()));
            }
        }
        if (finished.isEmpty()) {
            return;
        }
        List<String> ids = finished.stream().map(TaskStatus::id).toList();
        Map<Long, FileRequest.Content> byRun = new HashMap<>();
        session.call(new ValueRequest.ListValues(job, ids))
                .values()
                .forEach(value -> byRun.put(value.run(), value.content()));
        for (TaskStatus task : finished) {
            tell.accept(end(task, byRun));
        }
        if (!ended) {
            session.call(new ValueRequest.DropValues(job, ids));
        }
    }

    private ToCaller.CallEnded end(TaskStatus task, Map<Long, FileRequest.Content> byRun)
            throws IOException, InterruptedException {
        Attempt attempt = task.lastAttempt();
        Ending ending = attempt == null ? null : attempt.ending();
        if (attempt == null || ending == null || !ran(attempt)) {
            return new ToCaller.CallEnded(task.id(), task.state(), "", Phrases.note(task), "", "", "");
        }
        Attempt.Placement place = attempt.placements().get(0);
        FileRequest.Content content = byRun.get(place.run());
        State state = task.state();
        String reason = Phrases.note(task);
        String value = "";
        try {
            value = content == null ? "" : download(task.id(), content);
            List<String> problems = state == State.DONE ? bringOutputs(task.id()) : List.of();
            if (!problems.isEmpty()) {
                state = State.FAILED;
                reason = String.join("; ", problems);
            }
        } catch (RefusedException lost) {
            reason = reason.isEmpty() ? "its result did not arrive: " + lost.getMessage() : reason;
        }
        return new ToCaller.CallEnded(
                task.id(),
                state,
                place.node(),
                reason,
                value,
                printed(place, Logs.Stream.OUT, ending.outBytes()),
                printed(place, Logs.Stream.ERR, ending.errorBytes()));
    }

    private List<String> bringOutputs(String task) throws IOException, InterruptedException {
        return Objects.requireNonNull(tasks.get(task)).outputs().isEmpty()
                ? List.of()
                : session.exchange(client -> new OutputDelivery(client, job).deliver(context.home(), task))
                        .problems();
    }

    private String download(String task, FileRequest.Content content) throws IOException, InterruptedException {
        String name = "value-" + task;
        FileEntry entry = new FileEntry(name, content.digest(), content.size(), 0600, List.of(FileEntry.MANAGER));
        String digest = session.exchange(client -> {
            client.call(new FileRequest.GetContents(job, List.of(entry)));
            try (InputStream in = client.bytes();
                    OutputStream out = Files.newOutputStream(spool.resolve(name))) {
                String sum = Digests.copy(in, out, content.size());
                in.transferTo(OutputStream.nullOutputStream());
                return sum;
            }
        });
        if (!digest.equals(content.digest())) {
            throw new RefusedException(Refusal.Code.CONFLICT, "the manager's copy is damaged");
        }
        return name;
    }

    private String printed(Attempt.Placement place, Logs.Stream stream, long size)
            throws IOException, InterruptedException {
        if (size == 0) {
            return "";
        }
        long from = Math.max(0, size - MOST_PRINTED_BYTES);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            new TaskLogs(session, job).copy(place, stream, from, 0, bytes);
        } catch (RefusedException nodeIsGone) {
            return "(" + nodeIsGone.getMessage() + ")\n";
        }
        return (from == 0 ? "" : "('dandori logs " + job + "' has the earlier " + Sizes.format(from) + ")\n")
                + bytes.toString(StandardCharsets.UTF_8);
    }
}
