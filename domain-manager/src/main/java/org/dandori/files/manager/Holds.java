package org.dandori.files.manager;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.dandori.files.ContentStore;
import org.dandori.internal.files.Digests;
import org.dandori.internal.files.Disk;
import org.dandori.internal.protocol.FileRequest;
import org.dandori.internal.wire.Json;
import org.dandori.internal.wire.MalformedException;

/** The contents that the manager must not evict, by job. One file for each hold lists them, and outlives a restart. */
final class Holds {
    private static final int STATES_KEPT = 3;

    private final ContentStore store;
    private final Path folder;
    /** By job, and then by name, oldest first. */
    private final Map<String, Map<String, ContentStore.Hold>> byJob = new HashMap<>();

    /** One line of a hold's file. */
    record Line(String user, String name, List<String> digests) {}

    Holds(ContentStore store, Path folder) throws IOException {
        this.store = store;
        this.folder = folder;
        for (Path job : Files.isDirectory(folder) ? Disk.children(folder) : List.<Path>of()) {
            for (Path file : Disk.children(job)) {
                for (String text : Files.readAllLines(file)) {
                    restore(String.valueOf(job.getFileName()), text);
                }
            }
        }
    }

    private void restore(String job, String text) {
        try {
            Line line = Json.read(text, Line.class);
            line.digests().forEach(hold(job, line.user(), line.name())::add);
        } catch (MalformedException halfWritten) {
            // Nobody was told that these were kept.
        }
    }

    synchronized void add(String job, String user, String name, List<FileRequest.Content> contents) throws IOException {
        List<String> digests =
                contents.stream().map(FileRequest.Content::digest).toList();
        digests.forEach(hold(job, user, name)::add);
        Files.createDirectories(folder.resolve(job));
        Files.writeString(
                file(job, name),
                "\n" + Json.text(new Line(user, name, digests)),
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
        if (name.startsWith(FileRequest.FOR_STATE)) {
            String task = name.substring(0, name.lastIndexOf(' ') + 1);
            List<String> saves = names(job).stream()
                    .filter(other -> other.startsWith(task) && other.lastIndexOf(' ') + 1 == task.length())
                    .toList();
            for (String old : saves.subList(0, Math.max(0, saves.size() - STATES_KEPT))) {
                drop(job, old);
            }
        }
    }

    synchronized Set<String> jobs() {
        return Set.copyOf(byJob.keySet());
    }

    /** @param all also what is kept for {@code fetch} */
    synchronized void release(String job, boolean all) throws IOException {
        for (String name : names(job)) {
            if (all || !name.equals(FileRequest.FOR_FETCH)) {
                drop(job, name);
            }
        }
        if (names(job).isEmpty() && byJob.remove(job) != null) {
            Disk.deleteTree(folder.resolve(job));
        }
    }

    /** Whether anything is held that the end of the job could release. */
    synchronized boolean awaitsEnd(String job) {
        return names(job).stream().anyMatch(name -> !name.equals(FileRequest.FOR_FETCH));
    }

    private List<String> names(String job) {
        return List.copyOf(byJob.getOrDefault(job, Map.of()).keySet());
    }

    private ContentStore.Hold hold(String job, String user, String name) {
        return byJob.computeIfAbsent(job, unused -> new LinkedHashMap<>())
                .computeIfAbsent(name, unused -> store.hold(user));
    }

    private void drop(String job, String name) throws IOException {
        Objects.requireNonNull(byJob.getOrDefault(job, Map.of()).remove(name)).close();
        Files.deleteIfExists(file(job, name));
    }

    private Path file(String job, String name) {
        return folder.resolve(job).resolve(Digests.of(name).substring(0, 32));
    }
}
