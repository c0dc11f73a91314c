package org.dandori.engine.custom;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.exec.CommandLine;
import org.apache.commons.exec.launcher.CommandLauncherFactory;
import org.dandori.engine.PolicyFailure;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.Sizes;
import org.dandori.internal.threads.Threads;
import org.jspecify.annotations.Nullable;

/** A program that is spoken to in lines, and is killed when it takes too long. Any thread may close it. */
final class ChildProcess {
    private static final int LONGEST_LINE = 128 << 20;
    private static final int LONGEST_ERROR_LINE = 2000;
    private static final int ERROR_LINES_KEPT = 12;
    private static final int ERROR_LINES_PASSED_ON = 10_000;
    /** Each may be a JVM, and a script can submit a thousand jobs in a moment. */
    private static final int MOST_AT_ONCE = 64;

    private static final Set<ChildProcess> RUNNING = new HashSet<>();
    private static final ScheduledThreadPoolExecutor ALARMS =
            new ScheduledThreadPoolExecutor(1, Threads.named("policy-alarm"));

    static {
        ALARMS.setRemoveOnCancelPolicy(true);
    }

    private final List<String> command;
    private final Consumer<String> errors;
    /** An empty line stands for the end. */
    private final BlockingQueue<byte[]> lines = new ArrayBlockingQueue<>(4);

    private final Deque<String> lastErrors = new ArrayDeque<>();
    private final Thread outputReader = Threads.create("policy-output", this::readOutput);
    private final Thread errorReader = Threads.create("policy-errors", this::readErrors);
    private volatile @Nullable Process process;
    private volatile @Nullable String verdict;

    ChildProcess(List<String> command, Consumer<String> errors) {
        this.command = command;
        this.errors = errors;
    }

    synchronized void start() {
        if (verdict != null) {
            throw new PolicyFailure(verdict);
        }
        synchronized (RUNNING) {
            if (RUNNING.size() >= MOST_AT_ONCE) {
                throw new PolicyFailure(
                        MOST_AT_ONCE + " of your jobs have a custom policy at work already, which is the"
                                + " most; put their tasks in one table, or write a scheduler for them all");
            }
            RUNNING.add(this);
        }
        CommandLine line = new CommandLine(command.get(0));
        command.stream().skip(1).forEach(word -> line.addArgument(word, false));
        Map<String, String> environment = new HashMap<>(System.getenv());
        // Python holds back what it prints into a pipe, which would look like a hang.
        environment.put("PYTHONUNBUFFERED", "1");
        try {
            process = CommandLauncherFactory.createVMLauncher().exec(line, environment);
        } catch (IOException e) {
            throw new PolicyFailure("it cannot be started: " + e.getMessage(), e);
        }
        outputReader.start();
        errorReader.start();
    }

    /** Holds a conversation, during which the process has so long in all. */
    <T> T within(double seconds, Supplier<T> conversation) {
        Future<?> alarm = ALARMS.schedule(
                () -> kill("it gave no answer within " + Durations.format(seconds)),
                (long) (seconds * 1000),
                TimeUnit.MILLISECONDS);
        try {
            return conversation.get();
        } finally {
            alarm.cancel(false);
        }
    }

    void send(byte[] line) {
        try {
            OutputStream in = requireNonNull(process).getOutputStream();
            in.write(line);
            in.write('\n');
            in.flush();
        } catch (IOException e) {
            throw failure();
        }
    }

    byte[] receive() {
        try {
            while (true) {
                // A child of the program may keep the pipe open after the program itself has gone.
                boolean alive = requireNonNull(process).isAlive();
                byte[] line = lines.poll(200, TimeUnit.MILLISECONDS);
                if (line != null && line.length > 0) {
                    return line;
                }
                if (line != null || !alive) {
                    throw failure();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PolicyFailure("it was interrupted", e);
        }
    }

    private PolicyFailure failure() {
        Process child = requireNonNull(process);
        String cause;
        try {
            boolean ended = child.waitFor(1, TimeUnit.SECONDS);
            cause = ended ? "it exited with status " + child.exitValue() : "it closed its input or output";
            errorReader.join(500);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            cause = "it was interrupted";
        }
        kill(cause);
        synchronized (lastErrors) {
            return new PolicyFailure(verdict + (lastErrors.isEmpty() ? "" : ":\n" + String.join("\n", lastErrors)));
        }
    }

    synchronized void kill(String cause) {
        if (verdict == null) {
            verdict = cause;
        }
        synchronized (RUNNING) {
            RUNNING.remove(this);
        }
        Process child = process;
        if (child != null) {
            List<ProcessHandle> family = child.descendants().toList();
            // By its handle, since the process would close the pipes, and its last words with them.
            child.toHandle().destroyForcibly();
            family.forEach(ProcessHandle::destroyForcibly);
            outputReader.interrupt();
        }
    }

    private void readOutput() {
        try (InputStream out = requireNonNull(process).getInputStream()) {
            for (byte[] line = line(out, LONGEST_LINE); line != null; line = line(out, LONGEST_LINE)) {
                if (line.length == LONGEST_LINE) {
                    kill("it printed a line of more than " + Sizes.format(LONGEST_LINE));
                }
                if (line.length > 0) {
                    lines.put(line);
                }
            }
            lines.put(new byte[0]);
        } catch (IOException | InterruptedException e) {
            // It was killed, which the receiver finds out for itself.
        }
    }

    private void readErrors() {
        try (InputStream err = requireNonNull(process).getErrorStream()) {
            int count = 0;
            for (byte[] line = line(err, LONGEST_ERROR_LINE); line != null; line = line(err, LONGEST_ERROR_LINE)) {
                String text = new String(line, UTF_8);
                synchronized (lastErrors) {
                    lastErrors.add(text);
                    if (lastErrors.size() > ERROR_LINES_KEPT) {
                        lastErrors.remove();
                    }
                }
                if (count <= ERROR_LINES_PASSED_ON) {
                    errors.accept(count++ < ERROR_LINES_PASSED_ON ? text : "(further lines are left out)");
                }
            }
        } catch (IOException e) {
            // As above.
        }
    }

    /** The next line, cut at {@code limit} bytes; null at the end. */
    private static byte @Nullable [] line(InputStream in, int limit) throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        int next = 0;
        while (line.size() < limit && (next = in.read()) >= 0 && next != '\n') {
            line.write(next);
        }
        return next < 0 && line.size() == 0 ? null : line.toByteArray();
    }
}
