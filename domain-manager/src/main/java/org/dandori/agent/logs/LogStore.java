package org.dandori.agent.logs;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.dandori.agent.handover.Notes;
import org.dandori.agent.process.Account;
import org.dandori.internal.home.PrivateFiles;
import org.jspecify.annotations.Nullable;

/** The logs of a node's runs, as {@code JOB-RUN.out} and {@code JOB-RUN.err}. An empty log has no file. */
public final class LogStore {
    private static final String SPARE = "spare@";
    private static final Duration KEPT = Duration.ofDays(30);

    private final Path folder;
    private final Map<String, RunLog> open = new ConcurrentHashMap<>();

    /** By user, so that a process that got away could write to nobody else's log. */
    private final Map<String, Queue<List<Path>>> spares = new ConcurrentHashMap<>();

    private final AtomicLong sparesMade = new AtomicLong();

    /** Names a run's logs. The job is part of it, since the right to read a log is the right to its job. */
    public record Key(String job, long run) {
        String name() {
            return URLEncoder.encode(job, StandardCharsets.UTF_8).replace(".", "%2E") + "-" + run;
        }
    }

    /** @param size of the whole log so far */
    @SuppressWarnings("ArrayRecordComponent") // Passed on once and never compared.
    public record Piece(byte[] bytes, long size) {}

    public LogStore(Path folder) {
        this.folder = folder;
        for (File file : list()) {
            if (file.getName().startsWith(SPARE)) {
                file.delete();
            }
        }
    }

    /** @param limit bytes kept of each stream, besides its very end */
    public RunLog open(Key key, String user, @Nullable Account account, long limit) throws IOException {
        List<Path> files = sparesOf(user, account).poll();
        if (files == null || !files.get(RunLog.OUTPUT).toFile().exists()) {
            PrivateFiles.folder(folder);
            files = paths(SPARE + sparesMade.incrementAndGet());
            for (Path file : files) {
                new FileOutputStream(file.toFile()).close();
                if (account != null) {
                    // A task that opens /dev/stdout opens the file afresh.
                    account.give(file);
                }
            }
        }
        RunLog log = new RunLog(files, paths(key.name()), limit);
        open.put(key.name(), log);
        return log;
    }

    public RunLog takeOver(Key key, Notes notes) throws IOException {
        RunLog log = RunLog.takeOver(paths(key.name()), notes);
        open.put(key.name(), log);
        return log;
    }

    /** Ends a run's log, and returns the sizes of its two streams. */
    public long[] close(Key key, String user, @Nullable Account account) throws IOException {
        RunLog log = open.get(key.name());
        try {
            if (log == null) {
                return new long[2];
            }
            if (!log.isNamed() && log.size(RunLog.OUTPUT) == 0 && log.size(RunLog.ERRORS) == 0) {
                sparesOf(user, account).add(log.release());
                return new long[2];
            }
            log.name();
            log.finish();
            long[] sizes = {log.size(RunLog.OUTPUT), log.size(RunLog.ERRORS)};
            for (int stream = RunLog.OUTPUT; stream <= RunLog.ERRORS; stream++) {
                if (sizes[stream] == 0) {
                    Files.deleteIfExists(log.files().get(stream));
                }
            }
            return sizes;
        } finally {
            open.remove(key.name());
        }
    }

    private Queue<List<Path>> sparesOf(String user, @Nullable Account account) {
        return spares.computeIfAbsent(
                account == null ? user : user + "/" + account.uid(), key -> new ConcurrentLinkedQueue<>());
    }

    /** @param offset where to begin; if negative, that far before the end */
    public Piece read(Key key, int stream, long offset, int most) throws IOException {
        RunLog log = open.get(key.name());
        return log != null
                ? log.read(stream, offset, most)
                : read(file(key, stream).toFile(), offset, most, Long.MAX_VALUE);
    }

    /** A finished run's log, which need not exist. */
    public Path file(Key key, int stream) {
        return paths(key.name()).get(stream);
    }

    static Piece read(File log, long offset, int most, long limit) throws IOException {
        if (!log.exists()) {
            return new Piece(new byte[0], 0);
        }
        try (RandomAccessFile file = new RandomAccessFile(log, "r")) {
            long size = Math.min(file.length(), limit);
            long from = offset < 0 ? Math.max(0, size + offset) : Math.min(offset, size);
            byte[] bytes = new byte[(int) Math.min(most, size - from)];
            file.seek(from);
            file.readFully(bytes);
            return new Piece(bytes, size);
        }
    }

    /** Deletes finished logs older than a month, and the oldest while all together pass a tenth of the disk. */
    public void prune() {
        record Finished(File file, long modified, long size) {}
        List<Finished> finished = new ArrayList<>();
        for (File file : list()) {
            String name = file.getName().split("\\.", 2)[0];
            if (!name.startsWith(SPARE) && !open.containsKey(name)) {
                finished.add(new Finished(file, file.lastModified(), file.length()));
            }
        }
        finished.sort(Comparator.comparingLong(Finished::modified).reversed());
        long room = folder.toFile().getTotalSpace() / 10;
        for (Finished log : finished) {
            room -= log.size();
            if (room < 0 || System.currentTimeMillis() - log.modified() > KEPT.toMillis()) {
                log.file().delete();
            }
        }
    }

    /** Deletes every log, when run numbers are about to be used again. */
    public void clear() {
        spares.clear();
        list().forEach(File::delete);
    }

    private List<File> list() {
        File[] files = folder.toFile().listFiles();
        return files == null ? List.of() : List.of(files);
    }

    private List<Path> paths(String name) {
        return List.of(folder.resolve(name + ".out"), folder.resolve(name + ".err"));
    }
}
