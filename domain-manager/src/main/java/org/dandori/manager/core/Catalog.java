package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.dandori.internal.files.FilePaths;
import org.dandori.internal.files.Made;
import org.dandori.internal.files.Temporaries;
import org.dandori.internal.files.Writers;
import org.dandori.internal.protocol.Ending;
import org.dandori.internal.protocol.FileEntry;
import org.dandori.internal.protocol.FileOrder;
import org.dandori.internal.protocol.FileRequest;
import org.dandori.internal.protocol.FromAgent;
import org.dandori.internal.protocol.State;
import org.dandori.internal.protocol.ToAgent;
import org.dandori.internal.text.Printable;
import org.dandori.table.Migrate;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** One job's files: what is known of each, who holds it, and when it must be made again or can go. */
final class Catalog {
    private final World world;
    private final JobEntry job;
    private final NavigableMap<String, FileEntry> files = new TreeMap<>();
    private final Temporaries temporaries;
    private final Writers writers = new Writers();
    private int tasksIndexed;

    /** The tasks whose outputs may not all be home, by index. */
    private final TreeSet<Integer> away = new TreeSet<>();

    /** Every entry as it was recorded, in order, for schedulers. */
    final List<FileEntry> news = new ArrayList<>();

    final Prefetcher prefetcher;

    Catalog(World world, JobEntry job) {
        this.world = world;
        this.job = job;
        temporaries = new Temporaries(job.spec.files());
        prefetcher = new Prefetcher(world, job);
    }

    void restore(List<FileEntry> entries) {
        entries.forEach(this::enter);
        if (entries.stream().anyMatch(this::waits)) {
            job.graph.tasks.stream()
                    .filter(task -> !task.spec.outputs().isEmpty())
                    .forEach(task -> away.add(task.index));
        }
    }

    void record(List<FileEntry> entries) {
        for (FileEntry entry : entries) {
            if (!entry.equals(files.get(entry.path()))) {
                enter(entry);
                world.outbox.add(new Change.PutFile(job.id, entry));
            }
        }
    }

    private void enter(FileEntry entry) {
        job.pins.replaced(files.put(entry.path(), entry), entry);
        if (!FilePaths.isOwn(entry.path())) {
            news.add(entry);
            prefetcher.noticed(entry);
        }
    }

    private void drop(String path) {
        FileEntry old = files.remove(path);
        if (old != null) {
            job.pins.replaced(old, null);
            world.outbox.add(new Change.DeleteFile(job.id, path));
        }
    }

    @Nullable
    FileEntry get(String path) {
        return files.get(path);
    }

    /** The known files that these files, folders and globs stand for. */
    List<FileEntry> select(List<String> declared) {
        if (files.isEmpty() || declared.isEmpty()) {
            return List.of();
        }
        Map<String, FileEntry> found = new TreeMap<>();
        for (String each : declared) {
            FilePaths.select(files, FilePaths.normalize(job.spec.folder(), each))
                    .forEach(file -> found.put(file.path(), file));
        }
        return List.copyOf(found.values());
    }

    /** What a run of the task is told of. */
    List<FileEntry> inputsOf(Task task) {
        if (files.isEmpty()) {
            return List.of();
        }
        Set<FileEntry> found = new LinkedHashSet<>(select(task.inputs()));
        FileEntry expected = task.outputs().isEmpty() ? null : files.get(expectation(task));
        if (expected != null) {
            found.add(expected);
        }
        if (!away.isEmpty()
                && !task.after().isEmpty()
                && task.requires().paths().stream().anyMatch(path -> path.startsWith(FilePaths.STAYS))) {
            // It reads what it does not declare, so all that was made elsewhere must be in the folder first.
            away.forEach(index -> select(job.graph.tasks.get(index).spec.outputs()).stream()
                    .filter(file -> !file.isHome() && !file.holders().isEmpty())
                    .forEach(found::add));
        }
        return List.copyOf(found);
    }

    private static String expectation(Task task) {
        return FilePaths.EXPECTED + FilePaths.keyOf(task.outputs());
    }

    /** Takes in the files that a run reports, and returns the ending that counts in their light. */
    Ending review(Run run, FromAgent.Exited exit) {
        TaskEntry task = run.attempt.task;
        Ending ending = exit.ending();
        if (task.state.ended()
                || (exit.outputs().isEmpty() && task.spec.outputs().isEmpty())) {
            return ending;
        }
        if (ending.kind() == Ending.Kind.INPUT_LOST) {
            return exit.outputs().stream().map(this::recover).toList().stream()
                    .filter(obstacle -> !obstacle.isEmpty())
                    .findFirst()
                    .map(obstacle -> failed(ending, obstacle))
                    .orElse(ending);
        }
        if (ending.kind() != Ending.Kind.REUSED && (ending.seconds() > 0 || ending.kind() == Ending.Kind.DONE)) {
            drop(expectation(task.spec));
        }
        recordLeft(task, exit);
        if (ending.kind() != Ending.Kind.DONE) {
            return ending;
        }
        List<String> declared = task.spec.outputs().stream()
                .map(path -> FilePaths.normalize(job.spec.folder(), path))
                .toList();
        List<FileEntry> made = exit.outputs().stream()
                .filter(file -> job.spec.origin() == null || FilePaths.isSafe(file.path()))
                .filter(file -> FilePaths.isOwn(file.path())
                        ? file.path().equals(Made.pathOf(task.spec))
                        : FilePaths.anyCovers(declared, file.path()))
                .filter(file -> task.spec.ranks() == 1 || prevails(run, file))
                .toList();
        record(made);
        if (made.stream().anyMatch(file -> !file.isHome())) {
            away.add(task.index);
        }
        prefetcher.made(task, made);
        if (task.spec.ranks() == 1 || !run.attempt.runs.isEmpty() || job.spec.origin() == null) {
            return ending;
        }
        // Any rank may write an output, so only the last to end can tell that none did.
        List<String> missing = declared.stream()
                .filter(path ->
                        FilePaths.isSafe(path) && FilePaths.select(files, path).isEmpty())
                .toList();
        return missing.isEmpty()
                ? ending
                : failed(ending, "no rank made the declared output " + FilePaths.some(missing));
    }

    /** Of several ranks' versions of an output, the lowest rank's counts. In a shared folder there is only one. */
    private boolean prevails(Run run, FileEntry file) {
        FileEntry known = files.get(file.path());
        int lowest = run.attempt.outputRanks.merge(file.path(), run.rank, Math::min);
        return lowest == run.rank || (file.isHome() && known != null && known.isHome());
    }

    private void recordLeft(TaskEntry task, FromAgent.Exited exit) {
        String own = FilePaths.LEFT + task.index;
        if (task.spec.ranks() == 1 && task.attemptCount > 1 && exit.ending().seconds() > 0) {
            FilePaths.select(files, own).forEach(earlier -> drop(earlier.path()));
        }
        record(exit.outputs().stream()
                .filter(file -> file.path().startsWith(FilePaths.LEFT) && FilePaths.isSafe(file.path()))
                .map(file -> file.withPath(own + "/" + file.path().substring(FilePaths.LEFT.length())))
                .toList());
    }

    private static Ending failed(Ending was, String message) {
        return new Ending(
                Ending.Kind.FAILED,
                was.exit(),
                was.signal(),
                message,
                was.seconds(),
                was.cpuSeconds(),
                was.peakMemory(),
                was.outBytes(),
                was.errorBytes());
    }

    /** Sees to it that a lost file exists again; returns why that cannot be, if it cannot. */
    private String recover(FileEntry lost) {
        FileEntry known = files.get(lost.path());
        if (known == null
                || !known.digest().equals(lost.digest())
                || !lost.holders().containsAll(known.holders())) {
            return "";
        }
        List<Integer> makers = writersOf(known.path());
        if (!known.digest().isEmpty() && (known.isHome() || makers.isEmpty())) {
            // It may have been edited where it lies, so it is read again before it is given up.
            record(List.of(known.withDigest("")));
            return "";
        }
        if (makers.size() > 1
                && makers.stream()
                        .anyMatch(index ->
                                job.graph.tasks.get(index).spec.inputs().contains(known.path()))) {
            return "the input " + Printable.quote(known.path()) + " was lost, and several tasks had updated it in turn";
        }
        for (int index : makers) {
            TaskEntry maker = job.graph.tasks.get(index);
            if (maker.state == State.DONE) {
                if (maker.spec.migrate() == Migrate.NEVER && !maker.reused) {
                    return "the input " + Printable.quote(known.path()) + " was lost, and with migrate: never "
                            + maker.quoted() + " is not run twice";
                }
                drop(expectation(maker.spec));
                record(List.of(known.withHolders(List.of())));
                world.tasks.reopen(job, maker);
                maker.reason = "its output " + Printable.quote(known.path()) + " was lost";
                world.schedulers.hurry(job);
            }
        }
        return "";
    }

    List<Integer> writersOf(String path) {
        for (; tasksIndexed < job.graph.size(); tasksIndexed++) {
            writers.add(tasksIndexed, job.graph.tasks.get(tasksIndexed).spec.outputs());
        }
        return writers.of(path);
    }

    /** Files have been listed and summed where they lie. What a task made elsewhere is newer than what lies there. */
    void learn(List<FileEntry> found) {
        for (FileEntry file : found) {
            FileEntry known = files.get(file.path());
            boolean news = known == null
                    ? writersOf(file.path()).isEmpty()
                    : known.lacksDigest() || (known.isHome() && !known.digest().equals(file.digest()));
            if (news && !FilePaths.isOwn(file.path())) {
                record(List.of(file));
            }
        }
    }

    /** A holder has got these contents. */
    void copied(String holder, List<FileEntry> copies) {
        for (FileEntry copy : copies) {
            FileEntry known = files.get(copy.path());
            if (known != null
                    && known.digest().equals(copy.digest())
                    && !known.holders().isEmpty()) {
                record(List.of(known.alsoAt(holder)));
            }
        }
    }

    /** Deletes the temporary files that this task was the last to read. */
    void done(TaskEntry task) {
        if (!temporaries.isEmpty() && job.spec.origin() != null) {
            discard(select(task.spec.inputs()).stream()
                    .filter(file -> isSpare(file) && !hasReader(file))
                    .toList());
        }
    }

    /** Deletes the temporary files that nothing read, unless a retry could want them. */
    void jobEnded() {
        if (!temporaries.isEmpty() && job.spec.origin() != null && job.state() == State.DONE) {
            discard(files.values().stream().filter(this::isSpare).toList());
        }
    }

    private boolean isSpare(FileEntry file) {
        return !file.holders().isEmpty()
                && temporaries.covers(file.path())
                && !writersOf(file.path()).isEmpty();
    }

    private boolean hasReader(FileEntry file) {
        for (int index : writersOf(file.path())) {
            List<TaskEntry> readers = job.graph.tasks.get(index).dependents;
            // Later tasks tend to end later, so from the back the search is short.
            for (int i = readers.size() - 1; i >= 0; i--) {
                TaskEntry reader = readers.get(i);
                if (reader.state != State.DONE
                        && (FilePaths.anyCovers(reader.spec.inputs(), file.path())
                                || !reader.spec.requires().paths().isEmpty())) {
                    return true;
                }
            }
        }
        return false;
    }

    private void discard(List<FileEntry> spare) {
        Map<String, List<FileEntry>> byNode = new TreeMap<>();
        for (FileEntry file : spare) {
            Set<String> holders = new TreeSet<>(file.holders());
            if (file.isHome()) {
                job.spec.knownOrigin().sharing().stream()
                        .filter(this::isUp)
                        .findFirst()
                        .ifPresent(holders::add);
            }
            holders.stream()
                    .filter(this::isUp)
                    .forEach(node -> byNode.computeIfAbsent(node, unused -> new ArrayList<>())
                            .add(file));
            record(List.of(file.withHolders(List.of())));
        }
        byNode.forEach((node, some) ->
                world.outbox.tell(world.node(node), new ToAgent.AboutFiles(new FileOrder.Discard(owner(), some))));
    }

    private boolean isUp(String name) {
        NodeEntry node = world.nodes.get(name);
        return node != null && node.up();
    }

    FileOrder.Owner owner() {
        return new FileOrder.Owner(
                job.id, job.user.name(), job.user.profile.account(), job.spec.folder(), job.spec.folderMark());
    }

    boolean waits(FileEntry file) {
        return !file.isHome() && !file.holders().isEmpty() && !temporaries.covers(file.path());
    }

    FileRequest.Listing list(FileRequest.ListFiles request) {
        return new FileListings(job, files, temporaries, away).list(request);
    }
}
