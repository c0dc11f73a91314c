package org.dandori.cli.slurm.steps;

import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.dandori.cli.Exit;
import org.dandori.cli.ProcessBytes;
import org.dandori.internal.command.Shells;
import org.dandori.internal.command.TaskVariables;
import org.dandori.internal.protocol.slurm.StepMessage;
import org.dandori.internal.slurm.FilePatterns;
import org.dandori.internal.slurm.SlurmVariables;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Utf8;
import org.dandori.internal.threads.Threads;

/** The tasks of one step on this node. They are this process's children, and so within the limits of its rank. */
final class NodeTasks {
    static final int SIGKILL = 9;
    static final int SIGTERM = 15;

    /** As in Slurm, a program may also lie in the current folder, and one that is missing gives the status 2. */
    private static final String LAUNCH = """
            export SLURM_TASK_PID=$$ SLURM_JOB_UID=${UID-$(id -u)} SLURM_JOB_GID=${GROUPS-$(id -g)}
            [ -z "$SLURM_UMASK" ] || umask "$SLURM_UMASK"
            [ -z "$SLURM_RLIMIT_STACK" ] || ulimit -Ss "$SLURM_RLIMIT_STACK" 2>/dev/null
            unset SLURM_RLIMIT_STACK
            program=$1
            shift
            command -v -- "$program" >/dev/null && exec "$program" "$@"
            [ -f "./$program" ] && exec "./$program" "$@"
            [ -e "$program" ] && exec "$program" "$@"
            echo "slurmstepd: error: execve(): $program: No such file or directory" >&2
            exit 2
            """;

    private final StepMessage.StartTasks order;
    private final Map<String, String> own;
    private final Listener listener;
    private final List<Process> processes = new CopyOnWriteArrayList<>();
    private final List<OutputStream> fed = new CopyOnWriteArrayList<>();
    private final Map<Path, OutputStream> files = new HashMap<>();
    private final AtomicInteger running;

    /** Hears output and exits, from many threads. */
    interface Listener {
        void hear(StepMessage message) throws IOException, InterruptedException;
    }

    /** @param own this process's variables */
    NodeTasks(StepMessage.StartTasks order, Map<String, String> own, Listener listener) {
        this.order = order;
        this.own = own;
        this.listener = listener;
        running = new AtomicInteger(order.tasks().size());
    }

    void start() throws InterruptedException {
        for (StepMessage.StepTask task : order.tasks()) {
            try {
                start(task);
            } catch (IOException | InputException | InvalidPathException failed) {
                String line = "slurmstepd: error: " + order.names().node() + ": " + failed.getMessage() + "\n";
                tell(new StepMessage.TaskOutput(true, Utf8.encode(line)));
                exited(task, Exit.FAILED);
            }
        }
    }

    private void start(StepMessage.StepTask task) throws IOException {
        Path folder = Path.of(order.folder());
        if (!Files.isDirectory(folder)) {
            throw new IOException(
                    "couldn't chdir to " + Printable.quote(order.folder()) + ": No such file or directory");
        }
        List<String> words = new ArrayList<>(Shells.keepingFunctions());
        words.addAll(List.of("-c", LAUNCH, "slurmstepd"));
        words.addAll(order.command());
        ProcessBuilder builder = new ProcessBuilder(words).directory(folder.toFile());
        ProcessBytes.setEnvironment(builder, TaskEnvironment.of(order, task, own));
        FilePatterns names = order.names().forTask(task.number());
        if (order.terminal()) {
            Process process = builder.inheritIO().start();
            follow(task, process, List.of());
            return;
        }
        TaskStream.Destination output = destination(folder, names, order.output(), false);
        TaskStream.Destination errors = destination(folder, names, order.error(), true);
        if (!task.fed()) {
            builder.redirectInput(folder.resolve(order.input().isEmpty() ? "/dev/null" : names.fill(order.input()))
                    .toFile());
        }
        Process process = builder.start();
        if (task.fed()) {
            fed.add(process.getOutputStream());
        }
        String label = order.label() == 0 ? "" : String.format(Locale.ROOT, "%" + order.label() + "d: ", task.number());
        follow(
                task,
                process,
                List.of(
                        new TaskStream(process.getInputStream(), output, label, order.unbuffered()),
                        new TaskStream(process.getErrorStream(), errors, label, order.unbuffered())));
    }

    private TaskStream.Destination destination(Path folder, FilePatterns names, String pattern, boolean errors)
            throws IOException {
        if (pattern.isEmpty()) {
            return bytes -> listener.hear(new StepMessage.TaskOutput(errors, bytes));
        }
        Path path = folder.resolve(names.fill(pattern));
        if (!files.containsKey(path)) {
            files.put(path, open(path, order.append()));
        }
        return Objects.requireNonNull(files.get(path))::write;
    }

    /** Always for appending, as others may write to the same file. */
    static OutputStream open(Path file, boolean append) throws IOException {
        if (!append) {
            new FileOutputStream(file.toFile()).close();
        }
        return new FileOutputStream(file.toFile(), true);
    }

    private void follow(StepMessage.StepTask task, Process process, List<TaskStream> streams) {
        processes.add(process);
        Threads.start("step-task", () -> {
            try {
                int status = process.waitFor();
                for (TaskStream stream : streams) {
                    // Output that was lost must not pass for success.
                    status = stream.finish() ? status : Math.max(status, Exit.FAILED);
                }
                exited(task, status);
            } catch (InterruptedException never) {
                Thread.currentThread().interrupt();
            }
        });
    }

    private void exited(StepMessage.StepTask task, int status) throws InterruptedException {
        if (running.decrementAndGet() == 0) {
            signal(SIGKILL);
            files.values().forEach(NodeTasks::close);
        }
        tell(new StepMessage.TaskExited(task.number(), order.names().node(), status));
    }

    private void tell(StepMessage message) throws InterruptedException {
        try {
            listener.hear(message);
        } catch (IOException unwritable) {
            // The exit status still says that something went wrong.
        }
    }

    /** Waits for each task that reads it. No bytes end the input. */
    void feed(byte[] bytes) {
        for (OutputStream input : List.copyOf(fed)) {
            try {
                input.write(bytes);
                input.flush();
            } catch (IOException ended) {
                fed.remove(input);
            }
            if (bytes.length == 0) {
                close(input);
            }
        }
    }

    private static void close(OutputStream stream) {
        try {
            stream.close();
        } catch (IOException ended) {
            // Nothing is buffered, so nothing is lost.
        }
    }

    /** Reaches every process of the step, also one whose parent has gone. */
    void signal(int number) throws InterruptedException {
        List<ProcessHandle> targets = Stream.concat(
                        processes.stream()
                                .filter(Process::isAlive)
                                .flatMap(
                                        process -> Stream.concat(Stream.of(process.toHandle()), process.descendants())),
                        ProcessHandle.allProcesses().filter(this::isMarked))
                .distinct()
                .toList();
        if (number == SIGKILL || number == SIGTERM) {
            targets.forEach(number == SIGKILL ? ProcessHandle::destroyForcibly : ProcessHandle::destroy);
        } else if (!targets.isEmpty()) {
            List<String> words = new ArrayList<>(List.of("/bin/sh", "-c", "kill -" + number + " \"$@\"", "sh"));
            targets.forEach(target -> words.add(Long.toString(target.pid())));
            try {
                new ProcessBuilder(words).start().waitFor();
            } catch (IOException noShell) {
                throw new UncheckedIOException(noShell);
            }
        }
    }

    private boolean isMarked(ProcessHandle process) {
        try (InputStream in = new FileInputStream("/proc/" + process.pid() + "/environ")) {
            String variables =
                    "\0" + new String(new BufferedInputStream(in).readAllBytes(), StandardCharsets.ISO_8859_1);
            return variables.contains("\0" + SlurmVariables.STEP + "=" + order.step() + "\0")
                    && variables.contains("\0" + TaskVariables.TOKEN + "=" + own.get(TaskVariables.TOKEN) + "\0");
        } catch (IOException anothersOrGone) {
            return false;
        }
    }
}
