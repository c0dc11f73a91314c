package org.dandori.agent.logs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.dandori.agent.handover.Notes;
import org.dandori.internal.text.Sizes;

/**
 * The two files that one run writes to. They start under spare names, and take the run's only once there is reason to:
 * most short tasks print nothing, and their files then serve the next.
 */
public final class RunLog {
    public static final int OUTPUT = 0;
    public static final int ERRORS = 1;

    private static final int KEPT_END = 64 * 1024;

    private final List<Path> named;
    private final long limit;
    private final long[] cut = new long[2];
    private final byte[][] ends = {new byte[0], new byte[0]};
    private List<Path> files;

    RunLog(List<Path> spare, List<Path> named, long limit) {
        this.files = spare;
        this.named = named;
        this.limit = limit;
    }

    public synchronized List<Path> files() {
        return files;
    }

    /** Gives the files the run's name, for good. Not while a process is being started on the old names. */
    public synchronized void name() throws IOException {
        if (!isNamed()) {
            for (int stream = OUTPUT; stream <= ERRORS; stream++) {
                Files.move(files.get(stream), named.get(stream), StandardCopyOption.ATOMIC_MOVE);
            }
            files = named;
        }
    }

    /** Gives up the spare files, so that a late reader does not see the next run's output. */
    synchronized List<Path> release() {
        List<Path> spare = files;
        files = named;
        return spare;
    }

    synchronized boolean isNamed() {
        return files.equals(named);
    }

    public synchronized long size(int stream) {
        return file(stream).length();
    }

    /** What a reader may have now: bytes past the limit are about to be cut. */
    public synchronized LogStore.Piece read(int stream, long offset, int most) throws IOException {
        return LogStore.read(file(stream), offset, most, limit);
    }

    /** The last of its errors, as text. */
    public synchronized String lastErrors() {
        try {
            return new String(
                    LogStore.read(file(ERRORS), -4096, 4096, Long.MAX_VALUE).bytes(), UTF_8);
        } catch (IOException unreadable) {
            return "";
        }
    }

    /** Tells the user something, among the task's own errors. */
    public synchronized void note(String sentence) {
        try (OutputStream out = new FileOutputStream(file(ERRORS), true)) {
            out.write(("dandori: " + sentence + "\n").getBytes(UTF_8));
        } catch (IOException full) {
            // The disk's state is reported by itself.
        }
    }

    /** Cuts each file back to the limit, remembering its end. The task appends, so it goes on undisturbed. */
    public synchronized void trim() {
        for (int stream = OUTPUT; stream <= ERRORS; stream++) {
            if (size(stream) > limit + KEPT_END) {
                try (RandomAccessFile file = new RandomAccessFile(file(stream), "rw")) {
                    long size = file.length();
                    ends[stream] = new byte[KEPT_END];
                    file.seek(size - KEPT_END);
                    file.readFully(ends[stream]);
                    file.setLength(limit);
                    cut[stream] += size - limit;
                } catch (IOException shrank) {
                    // The task has emptied the file itself.
                }
            }
        }
    }

    /** Puts the remembered end back, behind a line that says what is missing. */
    synchronized void finish() throws IOException {
        trim();
        for (int stream = OUTPUT; stream <= ERRORS; stream++) {
            if (cut[stream] > 0) {
                byte[] latest = LogStore.read(file(stream), limit, KEPT_END, Long.MAX_VALUE)
                        .bytes();
                try (RandomAccessFile file = new RandomAccessFile(file(stream), "rw")) {
                    file.seek(limit);
                    file.write(("\ndandori: " + Sizes.format(cut[stream] - KEPT_END)
                                    + " left out here, past the limit of " + Sizes.format(limit)
                                    + " a stream (DANDORI_LOG_LIMIT, or the agent's --log-limit, sets it)\n")
                            .getBytes(UTF_8));
                    file.write(ends[stream]);
                    file.write(latest);
                }
                cut[stream] = 0;
            }
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Passed on once and never compared.
    record HandedLog(long limit, long outputCut, byte[] outputEnd, long errorsCut, byte[] errorsEnd) {}

    public synchronized void handOver(Notes notes) throws IOException {
        name();
        notes.put(new HandedLog(limit, cut[OUTPUT], ends[OUTPUT], cut[ERRORS], ends[ERRORS]));
    }

    static RunLog takeOver(List<Path> named, Notes notes) throws IOException {
        HandedLog handed = notes.get(HandedLog.class);
        RunLog log = new RunLog(named, named, handed.limit());
        log.cut[OUTPUT] = handed.outputCut();
        log.ends[OUTPUT] = handed.outputEnd();
        log.cut[ERRORS] = handed.errorsCut();
        log.ends[ERRORS] = handed.errorsEnd();
        return log;
    }

    private File file(int stream) {
        return files.get(stream).toFile();
    }
}
