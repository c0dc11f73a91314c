package org.dandori.manager.core.files;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.dandori.internal.folder.outputs.Reads;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.paths.PathMap;
import org.dandori.internal.paths.PatternSearch;
import org.dandori.internal.protocol.job.Origin;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.TaskEntry;

/** The paths that one job's tasks write and read, spelt so that they compare with those of a job in another folder. */
final class JobPaths {
    private final JobEntry job;
    private final Side writes = new Side();
    private final Side reads = new Side();
    /** The tasks that require paths of a node, and so may read files that they do not declare. */
    private final List<TaskEntry> requiringPaths = new ArrayList<>();

    private int indexed;

    /** The tasks that declare one path. */
    record Use(String declared, List<TaskEntry> tasks) {}

    /** The writing or the reading side of a job. */
    static final class Side {
        private final NavigableMap<String, Use> byPath = new PathMap<>();
        /** By pattern, in which the folder's own name is plain text. */
        private final Map<String, Use> globs = new LinkedHashMap<>();

        private final PatternSearch patterns = new PatternSearch();
        /** Tells of each pair of uses that have a file in common. It costs what the smaller side and the globs do. */
        void meet(Side other, BiConsumer<Use, Use> pair) {
            if (byPath.size() <= other.byPath.size()) {
                byPath.forEach((path, own) -> other.around(path).forEach(theirs -> pair.accept(own, theirs)));
            } else {
                other.byPath.forEach((path, theirs) -> around(path).forEach(own -> pair.accept(own, theirs)));
            }
            globs.forEach(
                    (glob, own) -> FilePaths.select(other.byPath, glob).forEach(theirs -> pair.accept(own, theirs)));
            other.globs.forEach(
                    (glob, theirs) -> FilePaths.select(byPath, glob).forEach(own -> pair.accept(own, theirs)));
        }
        /** The uses of the path, of the folders above it and of what lies in it. */
        private List<Use> around(String path) {
            List<Use> found =
                    new ArrayList<>(byPath.subMap(path + "/", path + "0").values());
            for (String part = path; !part.isEmpty(); part = FilePaths.parent(part)) {
                Optional.ofNullable(byPath.get(part)).ifPresent(found::add);
            }
            return found;
        }

        private boolean covers(String path) {
            return !around(path).isEmpty() || !patterns.covering(path).isEmpty();
        }
    }

    JobPaths(JobEntry job) {
        this.job = job;
    }

    Side writes() {
        index();
        return writes;
    }

    Side reads() {
        index();
        return reads;
    }

    /** Every task that may read the file is in one of these lists. */
    List<List<TaskEntry>> possibleReaders(String path) {
        String absolute = absolute(path);
        List<List<TaskEntry>> lists = new ArrayList<>(List.of(requiringPaths));
        reads().around(absolute).forEach(use -> lists.add(use.tasks()));
        for (String pattern : reads.patterns.covering(absolute)) {
            lists.add(Objects.requireNonNull(reads.globs.get(pattern)).tasks());
        }
        return lists;
    }

    boolean uses(String absolute) {
        return writes().covers(absolute) || reads().covers(absolute);
    }

    String folder() {
        Origin.Reading reading = job.spec.knownOrigin().reading();
        return reading == null ? job.spec.folder() : reading.realFolder();
    }

    String absolute(String path) {
        return within(folder(), path);
    }

    /** Empty if the path lies outside the job's folder. */
    Optional<String> relative(String absolute) {
        return absolute.startsWith(folder() + "/")
                ? Optional.of(absolute.substring(folder().length() + 1))
                : Optional.empty();
    }

    private static String within(String folder, String path) {
        if (path.startsWith("../")) {
            return within(FilePaths.parent(folder), path.substring("../".length()));
        }
        return path.startsWith("/") ? path : path.equals(".") ? folder : folder + "/" + path;
    }

    /** The task now reads other files. What it no longer reads stays listed, which can only make a job wait. */
    void revised(TaskEntry task) {
        if (task.index < indexed) {
            Reads.of(task.like()).forEach(path -> add(reads, path, task));
        }
    }

    private void index() {
        for (; indexed < job.graph.size(); indexed++) {
            TaskEntry task = job.graph.tasks.get(indexed);
            if (!task.like().requires().paths().isEmpty()) {
                requiringPaths.add(task);
            }
            task.like().outputs().forEach(path -> add(writes, path, task));
            Reads.of(task.like()).forEach(path -> add(reads, path, task));
        }
    }

    private void add(Side side, String typed, TaskEntry task) {
        String path = FilePaths.normalize(job.spec.folder(), typed);
        if (path.startsWith("/dev/")) {
            return;
        }
        Use use = side.byPath.computeIfAbsent(absolute(path), unused -> new Use(path, new ArrayList<>(1)));
        use.tasks().add(task);
        if (Globs.isGlob(path)) {
            String pattern = within(Globs.escape(folder()), path);
            if (side.globs.put(pattern, use) == null) {
                side.patterns.add(pattern);
            }
        }
    }
}
