package org.dandori.internal.folder.outputs;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.paths.PathSet;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;

/** Tasks that made a few small files, none in another's way, share one request and one wait for the disk. */
final class DeliveryGroups {
    private static final long MOST_BYTES_OF_A_TASK = 256 * 1024;

    private DeliveryGroups() {}

    /**
     * Keeps the tasks' order.
     *
     * @param alone those that must have a group to themselves
     */
    static List<List<FileRequest.Left>> of(List<FileRequest.Left> tasks, Predicate<FileRequest.Left> alone) {
        List<List<FileRequest.Left>> groups = new ArrayList<>();
        PathSet taken = new PathSet(List.of());
        boolean open = false;
        for (FileRequest.Left task : tasks) {
            List<String> paths = Stream.concat(
                            task.files().stream().map(FileEntry::path),
                            task.replacing().stream().map(FileRequest.Whole::output))
                    .toList();
            boolean joins = !alone.test(task)
                    && task.files().stream().noneMatch(FileEntry::isFolder)
                    && task.files().stream().mapToLong(FileEntry::size).sum() <= MOST_BYTES_OF_A_TASK
                    && paths.stream()
                            .noneMatch(path -> !FilePaths.isSafe(path)
                                    || Globs.isGlob(path)
                                    || taken.covers(path)
                                    || taken.leadsTo(path));
            if (!(joins && open)) {
                groups.add(new ArrayList<>());
            }
            groups.get(groups.size() - 1).add(task);
            if (joins) {
                paths.forEach(taken::add);
            }
            open = joins;
        }
        return groups;
    }
}
