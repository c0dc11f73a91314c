package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.dandori.internal.protocol.FileEntry;
import org.dandori.internal.text.Globs;
import org.dandori.table.Task;

/** One job's files: what is known of each, and who holds it. */
final class Catalog {
    private final World world;
    private final JobEntry job;
    private final NavigableMap<String, FileEntry> files = new TreeMap<>();

    /** Every entry as it was recorded, in order, for schedulers. */
    final List<FileEntry> news = new ArrayList<>();

    Catalog(World world, JobEntry job) {
        this.world = world;
        this.job = job;
    }

    void restore(List<FileEntry> entries) {
        entries.forEach(entry -> files.put(entry.path(), entry));
        news.addAll(entries);
    }

    /** Records the files of a submission, or the outputs of the attempt that counted. */
    void record(List<FileEntry> entries) {
        restore(entries);
        entries.forEach(entry -> world.outbox.add(new Change.PutFile(job.id, entry)));
    }

    /** The known files that the task's inputs name, as files, folders or globs. */
    List<FileEntry> inputsOf(Task task) {
        if (files.isEmpty() || task.inputs().isEmpty()) {
            return List.of();
        }
        Set<FileEntry> found = new LinkedHashSet<>();
        for (String input : task.inputs()) {
            String prefix = Globs.literalPrefix(input);
            for (FileEntry file :
                    files.subMap(prefix, prefix + Character.MAX_VALUE).values()) {
                String path = file.path();
                if (path.equals(input) || path.startsWith(input + "/") || Globs.matchesPath(input, path)) {
                    found.add(file);
                }
            }
        }
        return List.copyOf(found);
    }
}
