package org.dandori.manager.core.files;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.internal.folder.MarkedFiles;
import org.dandori.internal.folder.Writers;
import org.dandori.internal.folder.outputs.OutputRecord;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.PathMap;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileOrder;
import org.dandori.internal.protocol.files.ProjectBounds;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.State;
import org.dandori.manager.core.claims.Schedulers;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.placement.ClaimQueue;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.World;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** One job's files: what is known of each, and who holds it. */
public final class FileCatalog {
    private static final int MOST_REMARKS = 5;

    private final World world;
    private final Schedulers schedulers;
    private final JobEntry job;
    public final NavigableMap<String, FileEntry> files = new PathMap<>();
    final MarkedFiles temporary;
    final MarkedFiles kept;
    private final Writers writers = new Writers();
    private int tasksIndexed;
    private boolean usesFiles;

    /** The tasks whose outputs may not all be home, by index. */
    final TreeSet<Integer> away = new TreeSet<>();

    /** Those of them that were found to have nothing to deliver, since all that is away is temporary. */
    final BitSet onlyTemporariesAway = new BitSet();

    /** When tasks' outputs last reached the job's folder, by index. */
    private final Map<Integer, Double> deliveries = new HashMap<>();

    /** Temporary files that lie in the job's folder, and whose newer versions were made elsewhere. */
    final Map<String, FileEntry> outdatedAtHome = new HashMap<>();

    /** By the task's index; only for those with several outputs. */
    private final Map<Integer, OutputIndex> outputIndexes = new HashMap<>();

    private final Map<String, Long> arrivalOf = new HashMap<>();
    private long arrivals;

    /** The first few things that tasks which are done had to say about their files. */
    final List<String> remarks = new ArrayList<>();

    /** For each attempt of several ranks, the lowest rank that has reported each output. */
    final Map<LiveAttempt, Map<String, Integer>> outputRanks = new HashMap<>();

    final JobPaths paths;
    public final JobPins pins;
    final Prefetcher prefetcher;

    FileCatalog(World world, Schedulers schedulers, ClaimQueue queue, Pins allPins, JobEntry job) {
        this.schedulers = schedulers;
        this.world = world;
        this.job = job;
        temporary = MarkedFiles.temporary(job.spec.files());
        kept = MarkedFiles.kept(job.spec.files());
        paths = new JobPaths(job);
        pins = new JobPins(world, allPins, job, this);
        prefetcher = new Prefetcher(world, queue, job, this);
    }

    /** Whether any of its tasks declares a file. */
    boolean usesFiles() {
        writers();
        return usesFiles;
    }

    void revise(TaskEntry task, JobRequest.Revision revision) {
        task.revise(revision);
        usesFiles = true;
        paths.revised(task);
    }

    public void restore(List<FileEntry> entries) {
        entries.forEach(this::enter);
        if (entries.stream().anyMatch(this::waits)) {
            job.graph.tasks.stream()
                    .filter(task -> !task.like().outputs().isEmpty())
                    .forEach(task -> away.add(task.index));
        }
    }

    public void record(List<FileEntry> entries) {
        for (FileEntry entry : entries) {
            if (!entry.equals(files.get(entry.path()))) {
                enter(entry);
                world.out.add(new Change.PutFile(job.id, entry));
            }
        }
    }

    private void enter(FileEntry entry) {
        FileEntry old = files.put(entry.path(), entry);
        pins.replaced(old, entry);
        if (old == null || old.isFolder() != entry.isFolder()) {
            forgetIndexes(entry.path());
        }
        if (!onlyTemporariesAway.isEmpty() && waits(entry)) {
            writersOf(entry.path()).forEach(onlyTemporariesAway::clear);
        }
        if (!entry.isHome() && !entry.holders().isEmpty()) {
            noteOutdated(old);
        }
        if (!FilePaths.isOwn(entry.path())) {
            schedulers.announce(job, entry);
            prefetcher.noticed(entry);
        }
    }

    private void noteOutdated(@Nullable FileEntry old) {
        if (old != null && old.isHome() && !old.isForeign() && temporary.covers(old.path())) {
            outdatedAtHome.put(old.path(), old.withHolders(List.of(FileEntry.HOME)));
        }
    }

    /** Records the new entries, and forgets those of the old that are not among them. */
    public void replace(List<FileEntry> old, List<FileEntry> entries) {
        Set<String> staying = entries.stream().map(FileEntry::path).collect(Collectors.toSet());
        old.stream()
                .map(FileEntry::path)
                .filter(path -> !staying.contains(path))
                .forEach(this::drop);
        record(entries);
    }

    public boolean isEmpty() {
        return files.isEmpty();
    }

    void drop(String path) {
        FileEntry old = files.remove(path);
        if (old != null) {
            pins.replaced(old, null);
            forgetIndexes(path);
            noteOutdated(old);
            world.out.add(new Change.DeleteFile(job.id, path));
        }
    }

    public @Nullable FileEntry get(String path) {
        return files.get(path);
    }

    /** The known files that these files, folders and globs stand for. */
    public List<FileEntry> select(List<String> declared) {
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

    /** As {@link #select}, for names that a task reads: the input {@code .} does not stand for every file. */
    List<FileEntry> inputs(List<String> names) {
        ProjectBounds project = job.spec.knownOrigin().projectBounds();
        return project.outside().isEmpty()
                ? select(names)
                : names.stream()
                        .flatMap(name -> project.narrow(name, select(List.of(name))).stream())
                        .distinct()
                        .toList();
    }

    /** The known files of one of a task's outputs, less those of other tasks' outputs that lie in it. */
    public List<FileEntry> valueOf(TaskEntry task, String output) {
        Set<String> nested = new HashSet<>(writers().nestedIn(output));
        if (!nested.isEmpty()) {
            task.like().outputs().forEach(nested::remove);
        }
        return select(List.of(output)).stream()
                .filter(file -> !FilePaths.liesIn(nested, file.path()))
                .toList();
    }

    OutputIndex indexOf(TaskEntry task) {
        List<String> outputs = task.like().outputs();
        return outputs.size() > 1
                ? outputIndexes.computeIfAbsent(task.index, unused -> new OutputIndex(outputs, this::isPlainFile))
                : new OutputIndex(outputs, this::isPlainFile);
    }

    private void forgetIndexes(String output) {
        if (!outputIndexes.isEmpty()) {
            writers().declaring(output).forEach(outputIndexes::remove);
        }
    }

    private boolean isPlainFile(String path) {
        FileEntry file = files.get(path);
        return file != null && !file.isFolder();
    }

    /** Whether another task declares the same output, other than to update it afterwards. */
    boolean isShared(TaskEntry task, String output) {
        return writers().declaring(output).stream()
                .anyMatch(index -> index != task.index
                        && !job.graph.tasks.get(index).like().inputs().contains(output));
    }

    /** Whether what the task makes there takes the place of all that earlier attempts made. */
    boolean replacesEarlier(TaskEntry task, String output) {
        return FilePaths.isSafe(output)
                && !kept.covers(output)
                && (task.like().inputs().contains(output) || !isShared(task, output));
    }

    /** The tasks whose outputs may not all be home. */
    Stream<TaskEntry> away() {
        return away.stream().map(job.graph.tasks::get);
    }

    boolean isAway(TaskEntry task) {
        return away.contains(task.index);
    }

    /** Another job has made these. Those that stand for outputs of this one are now its own to bring home too. */
    void adopt(List<FileEntry> old, List<FileEntry> entries) {
        replace(old, entries);
        entries.stream().filter(this::waits).forEach(file -> away.addAll(writersOf(file.path())));
    }

    /** Its outputs and its record, which comes last so that it never vouches for what is not there yet. */
    List<FileEntry> madeBy(TaskEntry task) {
        if (task.state() != State.DONE || task.like().outputs().isEmpty()) {
            return List.of();
        }
        return Stream.concat(select(task.like().outputs()).stream().filter(file -> !file.isForeign()), recordsOf(task))
                .toList();
    }

    Stream<FileEntry> recordsOf(TaskEntry task) {
        return OutputRecord.placesOf(task.spec()).stream().map(files::get).filter(Objects::nonNull);
    }

    boolean isUndelivered(TaskEntry task) {
        return isAway(task)
                && !onlyTemporariesAway.get(task.index)
                && madeBy(task).stream().anyMatch(this::waits);
    }

    boolean hasUndelivered() {
        return away().anyMatch(this::isUndelivered);
    }

    /** 0 if they were made there, or arrived before the manager started. */
    double deliveredAt(TaskEntry task) {
        return deliveries.getOrDefault(task.index, 0.0);
    }

    Writers writers() {
        for (; tasksIndexed < job.graph.size(); tasksIndexed++) {
            Task task = job.graph.tasks.get(tasksIndexed).like();
            writers.add(tasksIndexed, task.outputs());
            usesFiles |= !task.inputs().isEmpty() || !task.outputs().isEmpty();
        }
        return writers;
    }

    public List<Integer> writersOf(String path) {
        return writers().of(path);
    }

    public Stream<TaskEntry> makersOf(String path) {
        return writersOf(path).stream().map(job.graph.tasks::get);
    }

    /** A holder has got these contents. */
    void copied(String holder, List<FileEntry> copies) {
        for (FileEntry copy : copies) {
            FileEntry known = files.get(copy.path());
            // A deleted file can come back to the folder from a cache, and must then be deleted again.
            if (known != null
                    && known.digest().equals(copy.digest())
                    && (!known.holders().isEmpty() || holder.equals(FileEntry.HOME))) {
                if (holder.equals(FileEntry.HOME) && !known.isHome()) {
                    writersOf(known.path()).forEach(index -> deliveries.put(index, world.now));
                    arrivalOf.put(known.path(), ++arrivals);
                }
                record(List.of(known.alsoAt(holder)));
            }
        }
    }

    /** How many files have reached the job's folder from elsewhere. A listing of the folder is dated by it. */
    long arrivals() {
        return arrivals;
    }

    boolean arrivedAfter(String path, long earlierArrivals) {
        return arrivalOf.getOrDefault(path, 0L) > earlierArrivals;
    }

    void remark(String text) {
        if (remarks.size() <= MOST_REMARKS && !remarks.contains(text)) {
            remarks.add(
                    remarks.size() < MOST_REMARKS
                            ? text
                            : "there are more such warnings; 'dandori status " + job.id + "/TASK' shows a task's own");
        }
    }

    public FileOrder.Owner owner() {
        return new FileOrder.Owner(
                job.id, job.user.name(), job.user.profile.get().account(), job.spec.folder(), job.spec.folderMark());
    }

    public boolean waits(FileEntry file) {
        return !file.isHome() && !file.holders().isEmpty() && !temporary.covers(file.path());
    }
}
