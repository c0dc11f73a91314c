package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.outputs.OutputRecord;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.table.Task;

/** The one job folder of a simulation, and what every checksum in it stands for. */
final class ModelFolder {
    private final NavigableMap<String, FileEntry> files = new TreeMap<>();
    private final Map<String, Content> contents = new HashMap<>();
    private final Map<String, OutputRecord> records = new HashMap<>();

    /** By output: what lay there before the run that is writing it. */
    private final Map<String, Aside> asides = new HashMap<>();

    /** @param run for a file in an output folder, the run that wrote it and {@code siblings} files in all */
    record Content(String value, long run, int siblings) {}

    private record Aside(long run, List<FileEntry> files) {}

    FileEntry file(String path, String value) {
        return entry(path, new Content(value, 0, 1));
    }

    /** An output folder, with names that no other run gives its files. */
    List<FileEntry> tree(String path, String value, long run) {
        Content content = new Content(value, run, 1 + (int) (run % 2));
        List<FileEntry> tree = new ArrayList<>(List.of(new FileEntry(path, "", 0, 0755 | FileEntry.FOLDER, List.of())));
        IntStream.range(0, content.siblings())
                .forEach(index -> tree.add(entry(path + "/" + run + "-" + index, content)));
        return tree;
    }

    private FileEntry entry(String path, Content content) {
        String digest = Digests.of(path + content);
        contents.put(digest, content);
        return new FileEntry(path, digest, 1, 0644, List.of());
    }

    FileEntry record(Task task, OutputRecord made) {
        String digest = Digests.of(made.fingerprint());
        records.put(digest, made);
        return new FileEntry(OutputRecord.pathOf(task), digest, 1, 0644, List.of());
    }

    Optional<OutputRecord> recordOf(Task task) {
        return Optional.ofNullable(files.get(OutputRecord.pathOf(task))).map(file -> records.get(file.digest()));
    }

    /** What the files of one source or output hold; empty unless they are all that one attempt made, and no more. */
    Optional<Content> contentOf(List<FileEntry> output) {
        List<Content> all = output.stream()
                .filter(file -> !file.isFolder())
                .map(file -> contents.get(file.digest()))
                .toList();
        return all.stream()
                .findFirst()
                .filter(first -> all.size() == first.siblings() && all.stream().allMatch(first::equals));
    }

    List<FileEntry> list(String name) {
        return FilePaths.select(files, name);
    }

    boolean exists(String path) {
        return files.containsKey(path);
    }

    boolean holds(FileEntry file) {
        return exists(file.path()) && files.get(file.path()).digest().equals(file.digest());
    }

    void write(FileEntry file) {
        // Writing an output ends whatever an attempt that never finished had begun there.
        asides.remove(file.path().split("/", -1)[0]);
        files.put(file.path(), file.withHolders(List.of()));
    }

    void remove(String name, Predicate<FileEntry> unwanted) {
        list(name).stream().filter(unwanted).forEach(file -> files.remove(file.path()));
    }

    /** Innermost first, and a folder only if it is then empty. */
    void deleteUnchanged(List<FileEntry> spare) {
        spare.stream()
                .sorted(Comparator.comparing(FileEntry::path).reversed())
                .filter(file -> holds(file) && list(file.path()).size() == 1)
                .forEach(file -> files.remove(file.path()));
    }

    void setAside(String output, long run) {
        asides.put(
                output,
                new Aside(run, asides.containsKey(output) ? asides.get(output).files() : list(output)));
        remove(output, file -> true);
    }

    boolean isOpen(String output) {
        return asides.containsKey(output);
    }

    boolean isOpenFor(String output, long run) {
        return isOpen(output) && asides.get(output).run() == run;
    }

    void putBack(String output, long run) {
        if (isOpenFor(output, run)) {
            putBack(output);
        }
    }

    /** Whichever run has it open. */
    void putBack(String output) {
        Optional.ofNullable(asides.remove(output))
                .ifPresent(aside -> aside.files().forEach(this::write));
    }
}
