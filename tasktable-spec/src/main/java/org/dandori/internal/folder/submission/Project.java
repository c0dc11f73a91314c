package org.dandori.internal.folder.submission;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.dandori.internal.folder.outputs.Reads;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.paths.ignore.GitIgnore;
import org.dandori.internal.protocol.files.ProjectBounds;
import org.dandori.table.Task;

/**
 * What the input {@code .} stands for: the job's folder, less what git ignores and what the job's tasks make. If
 * outputs counted, each task of a sweep would depend on all the others, and none would ever be up to date.
 */
final class Project {
    private final Path folder;
    private final GitIgnore ignore;
    private final Set<String> made = new HashSet<>();
    private final Set<String> outputs = new HashSet<>();
    private final Map<String, Task> byId = new HashMap<>();
    private final Map<List<String>, Set<String>> inherited = new HashMap<>();

    /** @param tasks with their paths normalized */
    Project(Path folder, List<Task> tasks) throws IOException {
        this.folder = folder;
        ignore = new GitIgnore(folder);
        for (Task task : tasks) {
            byId.put(task.id(), task);
            for (String output : task.outputs()) {
                outputs.add(output);
                // A pattern may take in sources too, and what is updated in place is one.
                if (isBelow(output) && !Globs.isGlob(output) && !Reads.isUpdated(task, output)) {
                    made.add(output);
                }
            }
        }
    }

    static boolean isReadBy(Task task) {
        return task.inputs().contains(ProjectBounds.NAME);
    }

    private static boolean isBelow(String path) {
        return FilePaths.isInside(path) && !path.equals(ProjectBounds.NAME);
    }

    /** Whether the path is a plain file of the project. A folder may hold some that are not. */
    boolean hasFile(String path) {
        return isBelow(path)
                && Files.isRegularFile(folder.resolve(path))
                && !FilePaths.liesIn(outputs, path)
                && !isIgnored(path);
    }

    private boolean isIgnored(String path) {
        try {
            return isBelow(path) && !ignore.ignoredPart(path).isEmpty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The outputs of the tasks that it comes directly after, and those of their predecessors that are not ignored. */
    Set<String> madeBefore(Task task) {
        return inherited.computeIfAbsent(task.after(), after -> {
            Set<String> found = new LinkedHashSet<>();
            Set<String> direct = new HashSet<>(after);
            Set<String> seen = new HashSet<>(after);
            Deque<String> open = new ArrayDeque<>(after);
            while (!open.isEmpty()) {
                Task earlier = byId.get(open.remove());
                if (earlier != null) {
                    earlier.outputs().stream()
                            .filter(output -> isBelow(output) && (direct.contains(earlier.id()) || !isIgnored(output)))
                            .forEach(found::add);
                    earlier.after().stream().filter(seen::add).forEach(open::add);
                }
            }
            return found;
        });
    }

    /** @param known the files that the manager is told of, for whichever task */
    ProjectBounds bounds(Collection<String> known) throws IOException {
        Set<String> outside = new TreeSet<>();
        for (Collection<String> paths : List.of(outputs, known)) {
            for (String path : paths) {
                String ignored = isBelow(path) && !FilePaths.isOwn(path) ? ignore.ignoredPart(path) : "";
                if (!ignored.isEmpty() || made.contains(path)) {
                    outside.add(ignored.isEmpty() ? path : ignored);
                }
            }
        }
        return new ProjectBounds(List.copyOf(outside));
    }
}
