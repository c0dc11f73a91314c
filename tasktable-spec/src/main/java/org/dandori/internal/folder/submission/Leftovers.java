package org.dandori.internal.folder.submission;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.dandori.internal.folder.Writers;
import org.dandori.internal.folder.outputs.Origins;
import org.dandori.internal.folder.outputs.OutputRecord;
import org.dandori.internal.names.FolderView;
import org.dandori.internal.packing.TaskPages;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.text.Printable;
import org.dandori.table.Task;

/** When a sweep shrinks, a pattern that gathers its outputs still matches those of the tasks that are gone. */
final class Leftovers {
    private Leftovers() {}

    /** A warning for the first pattern that does; empty if there is none. */
    static String warning(Path folder, List<Task> tasks, Writers writers, FolderView view) throws IOException {
        Set<String> seen = new HashSet<>();
        Set<String> madeByOthers = null;
        for (Task task : writers.isEmpty() ? List.<Task>of() : TaskPages.examples(tasks)) {
            for (String input : task.inputs()) {
                if (!Globs.isGlob(input)
                        || !seen.add(input)
                        || writers.within(input).isEmpty()) {
                    continue;
                }
                Set<String> others = new TreeSet<>(view.expand(input));
                others.removeIf(path -> !writers.within(path).isEmpty());
                if (others.isEmpty()) {
                    continue;
                }
                madeByOthers = madeByOthers == null ? Origins.madeApartFrom(folder, keysOf(tasks)) : madeByOthers;
                others.retainAll(madeByOthers);
                if (!others.isEmpty()) {
                    return "Task " + Printable.quote(task.id()) + " reads " + Printable.quote(input)
                            + ", which also matches what earlier jobs made and no task of this one does: "
                            + FilePaths.some(List.copyOf(others)) + ". Delete what should not count.";
                }
            }
        }
        return "";
    }

    private static Set<String> keysOf(List<Task> tasks) {
        Set<String> keys = new HashSet<>();
        TaskPages.examples(tasks).forEach(task -> keys.add(OutputRecord.keyOf(task.outputs())));
        return keys;
    }
}
