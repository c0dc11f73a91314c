package org.dandori.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.dandori.internal.json.Json;
import org.dandori.internal.json.MalformedException;
import org.dandori.internal.protocol.agent.FromAgent;
import org.jspecify.annotations.Nullable;

/**
 * The exits that the manager has not acknowledged: in memory, and one JSON line each in a file, so that finished work
 * survives the agent. The file is not synced. If the machine dies the last exits may be lost, and those tasks run again.
 * It may hold exits that were acknowledged; repeating one is harmless.
 */
final class Journal implements AutoCloseable {
    private static final String HEADER = "dandori exits 1";
    private static final int SLACK_LINES = 2000;

    private final Path file;
    private final Consumer<String> log;
    private final Map<Long, FromAgent.Exited> exits = new LinkedHashMap<>();
    private @Nullable OutputStream out;
    private int lines;
    private boolean complained;

    Journal(Path file, Consumer<String> log) throws IOException {
        this.file = file;
        this.log = log;
        List<String> stored =
                Files.exists(file) ? List.of(new String(Files.readAllBytes(file), UTF_8).split("\n", -1)) : List.of("");
        // What follows the last line feed is half written, or nothing.
        for (int index = 1; index < stored.size() - 1 && stored.get(0).equals(HEADER); index++) {
            try {
                FromAgent.Exited exit = Json.read(stored.get(index), FromAgent.Exited.class);
                exits.put(exit.run(), exit);
            } catch (MalformedException damaged) {
                log.accept(file + ", line " + (index + 1) + " is damaged; its task will run again");
            }
        }
        rewrite();
    }

    synchronized void add(FromAgent.Exited exit) {
        exits.put(exit.run(), exit);
        if (out == null) {
            rewrite();
            return;
        }
        try {
            out.write(line(exit));
            lines++;
        } catch (IOException failed) {
            fail(failed);
        }
    }

    synchronized boolean contains(long run) {
        return exits.containsKey(run);
    }

    /** Oldest first. */
    synchronized List<FromAgent.Exited> all() {
        return List.copyOf(exits.values());
    }

    synchronized void acknowledge(Collection<Long> runs) {
        runs.forEach(exits::remove);
        if (lines > 2 * exits.size() + SLACK_LINES) {
            rewrite();
        }
        notifyAll();
    }

    synchronized void clear() {
        exits.clear();
        rewrite();
    }

    /** Waits a while for the manager to acknowledge everything. */
    synchronized void awaitEmpty(long millis) throws InterruptedException {
        long deadline = System.nanoTime() + millis * 1_000_000;
        for (long left = millis; !exits.isEmpty() && left > 0; left = (deadline - System.nanoTime()) / 1_000_000) {
            wait(left);
        }
    }

    private void rewrite() {
        closeFile();
        Path draft = file.resolveSibling(file.getFileName() + ".new");
        try {
            try (OutputStream whole = new BufferedOutputStream(new FileOutputStream(draft.toFile()))) {
                whole.write((HEADER + "\n").getBytes(UTF_8));
                for (FromAgent.Exited exit : exits.values()) {
                    whole.write(line(exit));
                }
            }
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            out = new FileOutputStream(file.toFile(), true);
            lines = exits.size();
            complained = false;
        } catch (IOException failed) {
            fail(failed);
        }
    }

    private static byte[] line(FromAgent.Exited exit) {
        byte[] json = Json.bytes(exit);
        byte[] line = Arrays.copyOf(json, json.length + 1);
        line[json.length] = '\n';
        return line;
    }

    private void fail(IOException failure) {
        closeFile();
        if (!complained) {
            log.accept("cannot write " + file + " (" + failure.getMessage() + "); exits are kept in memory meanwhile");
        }
        complained = true;
    }

    private void closeFile() {
        try {
            if (out != null) {
                out.close();
            }
        } catch (IOException nothingBuffered) {
            // Every line was written when it was added.
        }
        out = null;
    }

    @Override
    public synchronized void close() {
        rewrite();
        closeFile();
    }
}
