package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.internal.folder.FilePaths;
import org.dandori.internal.folder.MarkedFiles;
import org.dandori.internal.folder.Writers;
import org.dandori.internal.folder.outputs.OutputRecord;
import org.dandori.internal.paths.PathMap;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileOrder;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.text.Printable;
import org.dandori.table.Migrate;
import org.jspecify.annotations.Nullable;

/** One job's files: what is known of each, who holds it, and when it must be made again. */
final class Catalog {
    private static final int MOST_REMARKS = 5;

    private final World world;
    private final JobEntry job;
    private final NavigableMap<String, FileEntry> files = new PathMap<>();
    final MarkedFiles temporary;
    final MarkedFiles kept;
    private final Writers writers = new Writers();
    private int tasksIndexed;

    /** The tasks whose outputs may not all be home, by index. */
    private final TreeSet<Integer> away = new TreeSet<>();

    /** When tasks' outputs last reached the job's folder, by index. */
    private final Map<Integer, Double> deliveries = new HashMap<>();

    /** The first few things that tasks which are done had to say about their files. */
    final List<String> remarks = new ArrayList<>();

    /** Every entry as it was recorded, in order, for schedulers. */
    final List<FileEntry> news = new ArrayList<>();

    final Prefetcher prefetcher;

    Catalog(World world, JobEntry job) {
        this.world = world;
        this.job = job;
        temporary = MarkedFiles.temporary(job.spec.files());
        kept = MarkedFiles.kept(job.spec.files());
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

    /** Records the new entries, and forgets those of the old that are not among them. */
    void replace(List<FileEntry> old, List<FileEntry> entries) {
        Set<String> paths = entries.stream().map(FileEntry::path).collect(Collectors.toSet());
        old.stream().map(FileEntry::path).filter(path -> !paths.contains(path)).forEach(this::drop);
        record(entries);
    }

    boolean isEmpty() {
        return files.isEmpty();
    }

    void drop(String path) {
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

    /** The known files of one of a task's outputs, less those of other tasks' outputs that lie in it. */
    List<FileEntry> valueOf(TaskEntry task, String output) {
        Set<String> nested = new HashSet<>(writers().nestedIn(output));
        task.spec.outputs().forEach(nested::remove);
        return select(List.of(output)).stream()
                .filter(file -> !FilePaths.liesIn(nested, file.path()))
                .toList();
    }

    /** Whether another task declares the same output, other than to update it afterwards. */
    boolean isShared(TaskEntry task, String output) {
        return writers().declaring(output).stream()
                .anyMatch(index -> index != task.index
                        && !job.graph.tasks.get(index).spec.inputs().contains(output));
    }

    /** Whether what the task makes there takes the place of all that earlier attempts made. */
    boolean replacesEarlier(TaskEntry task, String output) {
        return FilePaths.isSafe(output)
                && !kept.covers(output)
                && (task.spec.inputs().contains(output) || !isShared(task, output));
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
        if (task.state != State.DONE || task.spec.outputs().isEmpty()) {
            return List.of();
        }
        return Stream.concat(
                        select(task.spec.outputs()).stream().filter(file -> !file.isForeign()),
                        Stream.ofNullable(files.get(OutputRecord.pathOf(task.spec))))
                .toList();
    }

    boolean isUndelivered(TaskEntry task) {
        return isAway(task) && madeBy(task).stream().anyMatch(this::waits);
    }

    boolean hasUndelivered() {
        return away().anyMatch(this::isUndelivered);
    }

    /** 0 if they were made there, or arrived before the manager started. */
    double deliveredAt(TaskEntry task) {
        return deliveries.getOrDefault(task.index, 0.0);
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
                    .map(obstacle -> ending.as(Ending.Kind.FAILED, obstacle))
                    .orElse(ending);
        }
        if (ending.kind() != Ending.Kind.REUSED && (ending.seconds() > 0 || ending.kind() == Ending.Kind.DONE)) {
            drop(OutputRecord.expectationOf(task.spec));
        }
        recordLeft(task, exit);
        List<String> declared = task.spec.outputs().stream()
                .map(path -> FilePaths.normalize(job.spec.folder(), path))
                .toList();
        List<FileEntry> made = exit.outputs().stream()
                .filter(file -> job.spec.origin() == null || FilePaths.isSafe(file.path()))
                .filter(file -> FilePaths.isOwn(file.path())
                        ? isRecordOf(task, file)
                        : FilePaths.anyCovers(declared, file.path()))
                .toList();
        if (ending.kind() != Ending.Kind.DONE) {
            record(made.stream().filter(file -> kept.covers(file.path())).toList());
            return ending;
        }
        accept(
                run,
                declared,
                made.stream()
                        .filter(file -> task.spec.ranks() == 1 || prevails(run, file))
                        .toList());
        if (!ending.remark().isEmpty() && remarks.size() < MOST_REMARKS) {
            remarks.add("task " + task.quoted() + ": " + ending.remark());
        }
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
                : ending.as(Ending.Kind.FAILED, "no rank made the declared output " + FilePaths.some(missing));
    }

    private static boolean isRecordOf(TaskEntry task, FileEntry file) {
        return file.path().equals(OutputRecord.pathOf(task.spec))
                || file.path().equals(OutputRecord.expectationOf(task.spec));
    }

    /** An output is one attempt's: nothing that an earlier one made stays in it. */
    private void accept(Run run, List<String> declared, List<FileEntry> made) {
        TaskEntry task = run.attempt.task;
        List<FileEntry> earlier = new ArrayList<>();
        if (run.attempt.verdict == null) {
            // A run in the job's folder has seen the files there that are not its own, and reports them too.
            boolean inPlace = made.stream().anyMatch(FileEntry::isHome);
            declared.stream()
                    .filter(output -> replacesEarlier(task, output))
                    .flatMap(output -> valueOf(task, output).stream())
                    .filter(file -> inPlace || !file.isForeign())
                    .forEach(earlier::add);
            Optional.ofNullable(files.get(OutputRecord.pathOf(task.spec))).ifPresent(earlier::add);
        }
        replace(earlier, made);
        if (made.stream().anyMatch(file -> !file.isHome() && !file.holders().isEmpty())) {
            away.add(task.index);
        }
        prefetcher.made(task, made);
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
        if (makers.isEmpty() && known.holders().contains(FileEntry.MANAGER)) {
            return "the input " + Printable.quote(known.path())
                    + " is no longer at the manager, and no node that is up has it"
                    + (known.isHome()
                            ? "; the job's owner can send it again, with `dandori retry " + job.id + "` on "
                                    + Printable.line(job.spec.host())
                            : "");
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
                drop(OutputRecord.expectationOf(maker.spec));
                record(List.of(known.withHolders(List.of())));
                world.tasks.reopen(job, maker);
                maker.reason = "its output " + Printable.quote(known.path()) + " was lost";
                world.schedulers.hurry(job);
                world.overlaps.needsMore(job);
            }
        }
        return "";
    }

    Writers writers() {
        for (; tasksIndexed < job.graph.size(); tasksIndexed++) {
            writers.add(tasksIndexed, job.graph.tasks.get(tasksIndexed).spec.outputs());
        }
        return writers;
    }

    List<Integer> writersOf(String path) {
        return writers().of(path);
    }

    Stream<TaskEntry> makersOf(String path) {
        return writersOf(path).stream().map(job.graph.tasks::get);
    }

    /** Files have been listed and summed where they lie. What a task made elsewhere is newer than what lies there. */
    void learn(List<FileEntry> found) {
        for (FileEntry file : found) {
            FileEntry known = files.get(file.path());
            boolean news = known == null
                    ? makersOf(file.path())
                            .allMatch(maker -> maker.state == State.DONE && (maker.reused || !isUndelivered(maker)))
                    : known.lacksDigest() || (known.isHome() && !known.digest().equals(file.digest()));
            if (news && !FilePaths.isOwn(file.path())) {
                boolean foreign = known == null
                        ? !file.isFolder()
                                && makersOf(file.path())
                                        .anyMatch(maker -> !maker.reused || temporary.covers(file.path()))
                        : known.isForeign();
                record(List.of(foreign ? file.asForeign() : file));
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
                if (holder.equals(FileEntry.HOME) && !known.isHome()) {
                    writersOf(known.path()).forEach(index -> deliveries.put(index, world.now));
                    world.overlaps.changed();
                }
                record(List.of(known.alsoAt(holder)));
            }
        }
    }

    FileOrder.Owner owner() {
        return new FileOrder.Owner(
                job.id, job.user.name(), job.user.profile.account(), job.spec.folder(), job.spec.folderMark());
    }

    boolean waits(FileEntry file) {
        return !file.isHome() && !file.holders().isEmpty() && !temporary.covers(file.path());
    }

    FileRequest.Listing list(FileRequest.ListFiles request) {
        return new FileListings(world, job, files, away).list(request);
    }
}
