package org.dandori.manager.server.routes;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.agent.FromAgent.LogPart;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Logs;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Sizes;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.server.access.PlainNames;
import org.dandori.manager.server.service.Access;
import org.dandori.manager.server.service.Call;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.server.service.Service;

/** Streams logs a part at a time, from the manager's copy if there is one and else from the node. */
public final class LogService implements Service {
    private static final int ANSWER_SECONDS = 20;
    private static final long FOLLOW_NANOS = 200_000_000;
    /** Copies of logs are the first thing to do without on a filling disk. */
    private static final long SPARE_BYTES = 4 * Logs.LARGEST_KEPT_BYTES;

    private final ManagerContext manager;
    private final Path folder;
    private final Path drafts;
    private final LogSizes sizes;
    private final AtomicLong tickets = new AtomicLong();
    private final Map<Question, CompletableFuture<LogPart>> questions = new ConcurrentHashMap<>();

    /** With the node in it, so that no other can answer. */
    private record Question(String node, long ticket) {}

    public LogService(ManagerContext manager) {
        this.manager = manager;
        folder = manager.folder("logs");
        drafts = manager.folder("arriving-logs");
        sizes = new LogSizes(manager, folder);
        // What a killed manager was receiving.
        Stream.of(Objects.requireNonNullElse(drafts.toFile().listFiles(), new File[0]))
                .forEach(File::delete);
    }

    @Override
    public void install(ManagerContext unused, Routes routes) {
        routes.download(Logs.ReadLog.class, Access.USERS_AND_TASKS, this::read);
        routes.upload(Logs.KeepLog.class, Access.NODES, this::keep);
        manager.onAgent(LogPart.class, (node, part) -> {
            CompletableFuture<LogPart> waiting = questions.get(new Question(node, part.ticket()));
            if (waiting != null) {
                waiting.complete(part);
            }
        });
    }

    /** The node is in the name, so a node can write only what readers take for its own. */
    private Path file(String job, String node, long run, Logs.Stream stream) {
        return folder.resolve(job)
                .resolve(run + "-" + PlainNames.require(node) + "."
                        + stream.name().toLowerCase(Locale.ROOT));
    }

    private boolean exists(String job) {
        return manager.query(domain -> domain.ownerOf(job)).isPresent();
    }

    private Done keep(Call call, Logs.KeepLog request, InputStream bytes) throws IOException {
        if (!exists(request.job())) {
            throw new RefusedException(Code.NOT_FOUND, "there is no job " + Printable.quote(request.job()));
        }
        manager.requireRoom(SPARE_BYTES);
        String user = manager.query(domain -> domain.ownerOf(request.job())).orElse("");
        if (!manager.diskQuotas().leavesHalf(user, 0)) {
            throw new RefusedException(Code.BAD_INPUT, "the log stays on its node, to spare its user's disk quota");
        }
        PrivateFiles.folder(folder.resolve(request.job()));
        PrivateFiles.replace(file(request.job(), call.name(), request.run(), request.stream()), drafts, draft -> {
            try (OutputStream out = Files.newOutputStream(draft)) {
                byte[] buffer = new byte[16 * 1024];
                long size = 0;
                for (int count = bytes.read(buffer); count >= 0; count = bytes.read(buffer)) {
                    size += count;
                    if (size > Logs.LARGEST_KEPT_BYTES) {
                        throw new RefusedException(
                                Code.BAD_INPUT,
                                "a log over " + Sizes.format(Logs.LARGEST_KEPT_BYTES) + " stays on its node");
                    }
                    out.write(buffer, 0, count);
                }
            }
        });
        sizes.added(request.job(), user, Files.size(file(request.job(), call.name(), request.run(), request.stream())));
        return new Done();
    }

    @Override
    public long bytesOf(String user) throws IOException {
        return sizes.of(user);
    }

    private Routes.Streamed<Logs.LogStart> read(Call call, Logs.ReadLog log) throws IOException {
        call.requireJob(log.job());
        if (log.offset() < 0 || log.lastLines() < 0 || log.lastBytes() < 0 || log.length() < 0) {
            throw new RefusedException(Code.BAD_INPUT, "a place in a log cannot be negative");
        }
        long size = part(log, 0, 0).size();
        long earliest = log.lastBytes() > 0 ? Math.max(log.offset(), size - log.lastBytes()) : log.offset();
        long start = log.lastLines() > 0 ? startOfLastLines(log, earliest, size) : earliest;
        return new Routes.Streamed<>(new Logs.LogStart(start, size), out -> {
            if (log.follow()) {
                follow(log, start, out);
            } else {
                copy(log, start, log.length() > 0 && log.length() < size - start ? start + log.length() : size, out);
            }
        });
    }

    private long startOfLastLines(Logs.ReadLog log, long earliest, long size) throws IOException {
        int lines = 0;
        // The last byte either ends the last line or is part of it.
        for (long end = size - 1; end > earliest; ) {
            long from = Math.max(earliest, end - Logs.PART_BYTES);
            byte[] bytes = part(log, from, (int) (end - from)).bytes();
            for (int i = bytes.length - 1; i >= 0; i--) {
                if (bytes[i] == '\n' && ++lines == log.lastLines()) {
                    return from + i + 1;
                }
            }
            end = from;
        }
        return earliest;
    }

    private void follow(Logs.ReadLog log, long start, OutputStream out) throws IOException {
        long position = start;
        while (true) {
            boolean running = manager.query(domain -> domain.isRunning(log.node(), log.job(), log.run()));
            // A run outlasts a short loss of its node, and so does following it.
            if (!running
                    || manager.query(domain -> domain.sessionOf(log.node())).isPresent()) {
                position = copy(log, position, Long.MAX_VALUE, out);
            }
            if (!running) {
                return;
            }
            out.flush();
            LockSupport.parkNanos(FOLLOW_NANOS);
        }
    }

    /** Gives the position reached. */
    private long copy(Logs.ReadLog log, long start, long end, OutputStream out) throws IOException {
        long position = start;
        while (position < end) {
            LogPart part = part(log, position, (int) Math.min(Logs.PART_BYTES, end - position));
            out.write(part.bytes());
            position += part.bytes().length;
            if (part.bytes().length == 0 || position >= part.size()) {
                break;
            }
        }
        return position;
    }

    private LogPart part(Logs.ReadLog log, long offset, int length) throws IOException {
        Path kept = file(log.job(), log.node(), log.run(), log.stream());
        if (!Files.exists(kept)) {
            return partFromNode(log, offset, length);
        }
        try (RandomAccessFile file = new RandomAccessFile(kept.toFile(), "r")) {
            byte[] bytes = new byte[(int) Math.max(0, Math.min(length, file.length() - offset))];
            file.seek(Math.min(offset, file.length()));
            file.readFully(bytes);
            return new LogPart(0, file.length(), bytes, "");
        }
    }

    private LogPart partFromNode(Logs.ReadLog log, long offset, int length) throws IOException {
        Question question = new Question(log.node(), tickets.incrementAndGet());
        CompletableFuture<LogPart> answer = new CompletableFuture<>();
        questions.put(question, answer);
        try {
            if (!manager.tellAgent(
                    log.node(),
                    new ToAgent.SendLog(question.ticket(), log.job(), log.run(), log.stream(), offset, length))) {
                throw new RefusedException(Code.UNAVAILABLE, "that log is only on " + log.node() + ", which is down");
            }
            LogPart part = answer.get(ANSWER_SECONDS, TimeUnit.SECONDS);
            if (!part.problem().isEmpty()) {
                throw new RefusedException(
                        Code.UNAVAILABLE, log.node() + " cannot read that log: " + Printable.quote(part.problem()));
            }
            return part;
        } catch (TimeoutException | ExecutionException e) {
            throw new RefusedException(
                    Code.UNAVAILABLE, "that log is only on " + log.node() + ", which does not answer");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("the manager is stopping", e);
        } finally {
            questions.remove(question);
        }
    }

    @Override
    public void on(Effect effect) throws IOException {
        if (effect instanceof Effect.JobPruned pruned) {
            Disk.deleteTree(folder.resolve(pruned.job()));
            sizes.deleted(pruned.job());
        }
    }

    @Override
    public void tidy() throws IOException {
        List<String> jobs;
        try (Stream<Path> entries = Files.list(folder)) {
            jobs = entries.map(entry -> entry.getFileName().toString()).toList();
        }
        for (String job : manager.query(domain ->
                jobs.stream().filter(id -> domain.ownerOf(id).isEmpty()).toList())) {
            Disk.deleteTree(folder.resolve(job));
            sizes.deleted(job);
        }
    }
}
