package org.dandori.task;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.dandori.internal.command.TaskVariables;
import org.dandori.internal.format.TableReader;
import org.dandori.internal.format.TableWriter;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.spawning.Parent;
import org.dandori.internal.text.InputException;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;

/**
 * The task that this program runs as. Its class path needs {@code $DANDORI_CLASSPATH}. Calls wait out a restart of the
 * manager. Use one from one thread at a time; each thread may have its own.
 *
 * <pre>{@code
 * try (RunningTask self = RunningTask.current()) {
 *     List<String> ids = self.spawn(List.of(Task.builder("count", new Command.Shell("nproc")).build()));
 *     self.await(ids);
 *     System.out.print(self.output(ids.get(0)));
 * }
 * }</pre>
 */
public final class RunningTask implements AutoCloseable {
    private final Map<String, String> environment = System.getenv();
    private final Parent parent = new Parent(environment, System.err::println);

    private RunningTask() {}

    /** @throws IllegalStateException if this program is not running as a task */
    public static RunningTask current() {
        try {
            return new RunningTask();
        } catch (InputException outside) {
            throw new IllegalStateException(outside.getMessage(), outside);
        }
    }

    /**
     * Adds tasks to this task's job, as a table in the current folder would name them. A retry of this task that adds
     * the same tasks gets the first ones back.
     *
     * @return their ids in the job, in the order given
     * @throws IllegalArgumentException if they are not a valid table, or no node could run one of them
     */
    public List<String> spawn(List<Task> tasks) throws IOException, InterruptedException {
        if (tasks.isEmpty()) {
            return List.of();
        }
        // Through the reader, which checks them and finds the dependencies that their files imply.
        StringWriter text = new StringWriter();
        TableWriter.writeUnread(TaskTable.of("added", tasks), text);
        return asking(
                () -> parent.spawn(TableReader.here().parse(text.toString(), "added.json"), List.of(), List.of()));
    }

    /**
     * Waits for tasks that this one added. Others may use its CPUs meanwhile. Their outputs are then in its folder.
     *
     * @throws IllegalArgumentException if this task did not add one of them
     */
    public void await(List<String> ids) throws IOException, InterruptedException, ChildFailedException {
        if (!ids.isEmpty()) {
            check(asking(() -> parent.await(ids)));
        }
    }

    /** As {@link #await}, for all that it has added. */
    public void awaitAll() throws IOException, InterruptedException, ChildFailedException {
        check(asking(() -> parent.await(List.of())));
    }

    /** The standard output of a task of this job. */
    public String output(String id) throws IOException, InterruptedException {
        return asking(() -> {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            parent.copyOutput(id, bytes);
            return bytes.toString(StandardCharsets.UTF_8);
        });
    }

    /** This process's place among the task's {@code ranks}, from 0. */
    public int rank() {
        return Integer.parseInt(environment.getOrDefault(TaskVariables.RANK, "0"));
    }

    /** The address of each rank's machine, this one's included. */
    public List<String> peers() {
        return List.of(environment.getOrDefault(TaskVariables.PEERS, "").split(" ", -1));
    }

    private static void check(JobRequest.Awaited outcome) throws ChildFailedException {
        if (outcome.unsuccessful() > 0) {
            List<String> ids = outcome.examples().stream().map(TaskStatus::id).toList();
            String more = outcome.unsuccessful() > ids.size()
                    ? " and " + (outcome.unsuccessful() - ids.size()) + " more"
                    : "";
            throw new ChildFailedException(
                    "added tasks did not succeed: " + String.join(", ", ids) + more, outcome.unsuccessful(), ids);
        }
    }

    private interface Question<R> {
        R ask() throws IOException, InterruptedException;
    }

    /** Keeps internal exceptions out of the public API. */
    private static <R> R asking(Question<R> question) throws IOException, InterruptedException {
        try {
            return question.ask();
        } catch (InputException bad) {
            throw new IllegalArgumentException(bad.getMessage(), bad);
        } catch (RefusedException refused) {
            if (refused.code() == Refusal.Code.BAD_INPUT || refused.code() == Refusal.Code.NOT_FOUND) {
                throw new IllegalArgumentException(refused.getMessage(), refused);
            }
            throw new IOException(refused.getMessage(), refused);
        }
    }

    /** Tasks that it added run on. */
    @Override
    public void close() {
        parent.close();
    }
}
