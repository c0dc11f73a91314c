package org.dandori.manager.core.files;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.dandori.internal.folder.outputs.OutputRecord;
import org.dandori.internal.folder.outputs.Reads;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.job.Origin;
import org.dandori.internal.protocol.job.State;
import org.dandori.manager.core.state.TaskEntry;

/** Brings a job's catalogue into line with what a retry has just found in the job's folder. */
final class Rereading {
    private final FileCatalog catalog;
    private final double readAt;
    private final Map<TaskEntry, Boolean> unseen = new HashMap<>();

    Rereading(FileCatalog catalog, Origin origin) {
        this.catalog = catalog;
        Origin.Reading reading = origin.reading();
        readAt = reading == null ? Double.POSITIVE_INFINITY : reading.at();
    }

    /** @param tasks those that it was read for */
    void apply(List<TaskEntry> tasks, List<FileEntry> found) {
        List<String> names = tasks.stream()
                .flatMap(task -> Reads.of(task.like()).stream())
                .distinct()
                .toList();
        List<FileEntry> old = new ArrayList<>(catalog.select(names));
        tasks.stream().filter(task -> !task.like().outputs().isEmpty()).forEach(task -> {
            old.addAll(catalog.select(task.like().outputs()));
            catalog.drop(OutputRecord.expectationOf(task.spec()));
        });
        // What lies elsewhere is newer than the folder's, and a temporary file that is gone can be made again.
        old.removeIf(file -> !file.isHome() || catalog.temporary.covers(file.path()) || isUnseen(file));
        List<FileEntry> entries = new ArrayList<>();
        for (FileEntry file : found) {
            FileEntry known = catalog.get(file.path());
            if (known != null
                    && known.digest().equals(file.digest())
                    && !known.lacksDigest()
                    && known.mode() == file.mode()) {
                entries.add(file.holders().stream().reduce(known, FileEntry::alsoAt, (one, other) -> other));
            } else if (!isUnseen(file)
                    && (known == null
                            || known.isHome()
                            || catalog.makersOf(file.path()).noneMatch(maker -> maker.state() == State.DONE))) {
                entries.add(file);
            }
        }
        catalog.replace(old, entries);
    }

    /** Whether the file is part of an output whose latest value was not in the folder when that was read. */
    private boolean isUnseen(FileEntry file) {
        return !file.isForeign()
                && catalog.makersOf(file.path()).anyMatch(maker -> unseen.computeIfAbsent(maker, this::isUnseen));
    }

    private boolean isUnseen(TaskEntry maker) {
        if (maker.state() != State.DONE) {
            return false;
        }
        double ended = maker.reused() || maker.attempts().isEmpty()
                ? 0
                : maker.attempts().get(maker.attempts().size() - 1).end();
        return Math.max(ended, catalog.deliveredAt(maker)) > readAt
                || catalog.madeBy(maker).stream()
                        .anyMatch(file -> !file.isHome() && !file.holders().isEmpty() && !FilePaths.isOwn(file.path()));
    }
}
