package org.dandori.internal.format.table;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.dandori.internal.folder.MarkedFiles;
import org.dandori.internal.folder.Writers;
import org.dandori.internal.packing.TaskPages;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Printable;
import org.dandori.table.DataFile;
import org.dandori.table.Task;

/**
 * An {@code each} that has taken its values from the disk.
 *
 * @param source a glob, or the file that lists the values
 * @param matches those of the glob; none for a file
 * @param first the place of its entry's first task
 */
record DiskSweep(Location where, String name, String source, List<String> matches, int first) {

    /** Warns of each sweep whose files an earlier task makes, and returns those that can be checked at the job's end. */
    static List<SweptFiles> overOutputs(
            List<DiskSweep> sweeps,
            List<Task> tasks,
            Map<String, DataFile> files,
            Path folder,
            BiConsumer<Location, String> warn) {
        Writers writers = new Writers();
        for (int place = 0; place < tasks.size() && !sweeps.isEmpty(); place++) {
            writers.add(place, normalized(folder, TaskPages.likeOf(tasks, place).outputs()));
        }
        if (writers.isEmpty()) {
            return List.of();
        }
        MarkedFiles temporary = MarkedFiles.temporary(files);
        List<SweptFiles> found = new ArrayList<>();
        for (DiskSweep sweep : sweeps) {
            sweep.earlierWriter(writers, tasks, folder).ifPresent(writer -> {
                warn.accept(
                        sweep.where,
                        "the values of " + Printable.quote(sweep.name) + " are read now, before task "
                                + Printable.quote(TaskPages.idAt(tasks, writer))
                                + " makes their files; to take them afterwards, have a task call 'dandori spawn'");
                // Temporary files are gone by then, whatever the values were.
                if (sweep.paths(folder).stream().noneMatch(temporary::covers)) {
                    found.add(sweep.noted(folder));
                }
            });
        }
        return found;
    }

    /** A task above it or one that it comes after, which makes a file that it read, or that its glob would match. */
    private Optional<Integer> earlierWriter(Writers writers, List<Task> tasks, Path folder) {
        Set<String> after = new HashSet<>(tasks.get(first).after());
        return Stream.concat(
                        paths(folder).stream().flatMap(path -> writers.of(path).stream()),
                        writers.within(FilePaths.normalize(folder.toString(), source)).stream())
                .filter(writer -> writer < first || after.contains(TaskPages.idAt(tasks, writer)))
                .findFirst();
    }

    private boolean isGlob() {
        return !matches.isEmpty();
    }

    private List<String> paths(Path folder) {
        return normalized(folder, isGlob() ? matches : List.of(source));
    }

    private SweptFiles noted(Path folder) {
        List<String> values = isGlob() ? matches : SweptFiles.linesOf(folder, source);
        return new SweptFiles(where.toString(), name, isGlob(), source, SweptFiles.digestOf(values));
    }

    private static List<String> normalized(Path folder, List<String> paths) {
        return paths.stream()
                .map(path -> FilePaths.normalize(folder.toString(), path))
                .toList();
    }
}
