package org.dandori.internal.spawning;

import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.dandori.internal.command.TaskVariables;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.NetworkCache;
import org.dandori.internal.folder.Rights;
import org.dandori.internal.folder.Uploads;
import org.dandori.internal.folder.outputs.OutputDelivery;
import org.dandori.internal.folder.outputs.ReceivedOutputs;
import org.dandori.internal.folder.outputs.SpawnNotes;
import org.dandori.internal.format.table.LoadedTable;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.Logs;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;

/** A running task that adds tasks to its job, hands them its files, waits for them and takes theirs. */
public final class Parent implements Closeable {
    private static final double POLL_SECONDS = 45;

    private final Map<String, String> environment;
    private final Consumer<String> notices;
    private final JobConnection line;
    private final Folder folder;
    private final boolean staged;

    /**
     * @param notices hears what the user should know
     * @throws InputException outside a task
     */
    public Parent(Map<String, String> environment, Consumer<String> notices) {
        this.environment = environment;
        this.notices = notices;
        line = new JobConnection(environment, notices);
        folder = new Folder(
                Path.of(environment.getOrDefault(TaskVariables.FOLDER, "")).toAbsolutePath(), Rights.OWN);
        staged = environment.containsKey(TaskVariables.STAGED);
    }

    public String job() {
        return line.job();
    }

    /**
     * Returns the ids that the tasks have in the job.
     *
     * @param after tasks that the job has already, which all of these come after
     */
    public List<String> spawn(LoadedTable loaded, List<String> after, List<String> afterAny)
            throws IOException, InterruptedException {
        ChildTasks children = new ChildTasks(loaded, after, afterAny, folder, environment);
        if (staged) {
            children.staying().entrySet().stream()
                    .findFirst()
                    .ifPresent(
                            stays -> notices.accept(
                                    "Task " + Printable.quote(stays.getKey()) + " " + stays.getValue()
                                            + ", so it will run in the job's own"
                                            + " folder. This task runs in a private one: of what it wrote, children get only their inputs."));
        }
        List<String> holders = staged
                ? List.of(FileEntry.MANAGER)
                : List.of(FileEntry.HOME, environment.getOrDefault("DANDORI_NODE", ""));
        Predicate<FileEntry> untouched = staged ? BroughtInputs.untouchedIn(folder) : file -> false;
        boolean retried = !environment.getOrDefault("DANDORI_ATTEMPT", "1").equals("1");
        ThreadLocalRandom random = ThreadLocalRandom.current();
        JobRequest.Spawn request = new JobRequest.Spawn(
                job(),
                children.fingerprint(),
                new UUID(random.nextLong(), random.nextLong()).toString(),
                children.tasks(),
                children.inputs().stream()
                        .map(file -> file.withHolders(
                                untouched.test(file) ? List.of(FileEntry.MANAGER, FileEntry.HOME) : holders))
                        .toList(),
                retried && !staged ? children.absentOutputs() : List.of());
        new SpawnNotes(
                        folder.root(),
                        job(),
                        environment.getOrDefault("DANDORI_TASK", ""),
                        environment.getOrDefault("DANDORI_ATTEMPT", "1"))
                .add(request.fingerprint(), children.tasks());
        try {
            return line.exchange(client -> {
                if (staged) {
                    Uploads.send(client, job(), FileRequest.FOR_JOB, children.inputs(), folder);
                }
                return client.call(request).tasks();
            });
        } catch (RefusedException refused) {
            String task = refused.refusal().task();
            if (refused.code() == Refusal.Code.BAD_INPUT && !task.isEmpty()) {
                String prefix = environment.getOrDefault("DANDORI_TASK", "") + ".";
                throw new InputException(
                        loaded.locationOf(task.startsWith(prefix) ? task.substring(prefix.length()) : task),
                        refused.refusal().message());
            }
            throw refused;
        }
    }

    /**
     * Waits, lending this task's CPUs, and then brings the outputs of those that are done into its folder.
     *
     * @param children empty for all that it has added
     */
    public JobRequest.Awaited await(List<String> children) throws IOException, InterruptedException {
        JobRequest.Awaited outcome;
        do {
            outcome = line.call(new JobRequest.Await(job(), children, POLL_SECONDS));
        } while (!outcome.finished());
        int from = 0;
        do {
            JobRequest.ChildOutputs page = line.call(new JobRequest.ListChildOutputs(job(), children, from));
            take(page.tasks());
            from = page.next();
        } while (from > 0);
        return outcome;
    }

    private void take(List<FileRequest.Left> made) throws IOException, InterruptedException {
        ReceivedOutputs received = new ReceivedOutputs(folder);
        List<FileRequest.Left> wanted = new ArrayList<>();
        for (FileRequest.Left child : made) {
            // What was taken once is the parent's to change or delete.
            List<FileEntry> files = child.files().stream()
                    .filter(file -> staged ? !received.has(child.task(), file) : !file.isHome())
                    .toList();
            if (!files.isEmpty()) {
                wanted.add(new FileRequest.Left(child.task(), files));
            }
        }
        if (!staged) {
            NetworkCache.refresh(
                    folder.root(),
                    made.stream().flatMap(child -> child.files().stream()).map(FileEntry::path));
        }
        if (wanted.isEmpty()) {
            return;
        }
        List<String> problems = line.exchange(client ->
                new OutputDelivery(client, job()).copy(folder.root(), wanted).problems());
        if (!problems.isEmpty()) {
            throw new IOException(String.join("\n", problems));
        }
        if (staged) {
            for (FileRequest.Left child : wanted) {
                received.note(child);
            }
        } else {
            line.call(new FileRequest.Delivered(
                    job(),
                    wanted.stream().flatMap(child -> child.files().stream()).toList()));
        }
    }

    /** Copies what a task of this job printed in its last attempt, rank by rank. */
    public void copyOutput(String task, OutputStream out) throws IOException, InterruptedException {
        TaskStatus status =
                line.call(new JobRequest.GetStatus(job(), task, List.of(), 0, JobRequest.PAGE)).tasks().stream()
                        .filter(each -> each.id().equals(task))
                        .findFirst()
                        .orElseThrow(
                                () -> new InputException("job " + job() + " has no task " + Printable.quote(task)));
        for (Attempt.Placement place : placements(status)) {
            copyLog(place, Logs.Stream.OUT, 0, out);
        }
    }

    /** The last lines of a task's errors. */
    public List<String> lastErrors(TaskStatus task, int lines) throws IOException, InterruptedException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (Attempt.Placement place : placements(task)) {
            try {
                copyLog(place, Logs.Stream.ERR, 4096, bytes);
            } catch (RefusedException unavailable) {
                return List.of("(" + unavailable.getMessage() + ")");
            }
        }
        List<String> all = bytes.toString(StandardCharsets.UTF_8).lines().toList();
        return all.subList(Math.max(0, all.size() - lines), all.size());
    }

    private static List<Attempt.Placement> placements(TaskStatus task) {
        return task.outputAttempts().stream()
                .flatMap(attempt -> attempt.placements().stream())
                .toList();
    }

    /** A copy that a lost connection cuts short goes on where it stopped. */
    private void copyLog(Attempt.Placement place, Logs.Stream stream, long lastBytes, OutputStream out)
            throws IOException, InterruptedException {
        long[] position = {0};
        line.exchange(client -> {
            position[0] = client.call(new Logs.ReadLog(
                            job(), place.node(), place.run(), stream, position[0], 0, lastBytes, false, 0))
                    .offset();
            try (InputStream in = client.bytes()) {
                byte[] buffer = new byte[1 << 16];
                for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                    out.write(buffer, 0, count);
                    position[0] += count;
                }
            }
            return position[0];
        });
    }

    @Override
    public void close() {
        line.close();
    }
}
