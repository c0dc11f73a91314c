package org.dandori.manager.core.files;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.dandori.internal.folder.FolderMark;
import org.dandori.internal.folder.outputs.OutputRecord;
import org.dandori.internal.folder.outputs.Reads;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.Origin;
import org.dandori.internal.protocol.job.State;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.PerJob;
import org.dandori.manager.core.state.TaskEntry;

/** What other jobs have made, of the files that one job uses, which its submitter cannot have seen in the folder. */
final class NewerOutputs {
    private final PerJob<FileCatalog> catalogs;
    private final JobEntry job;
    private final FileCatalog catalog;

    /** Oldest first. */
    private final List<Maker> makers = new ArrayList<>();

    private record Maker(TaskEntry task, double ended) {}

    NewerOutputs(PerJob<FileCatalog> catalogs, JobEntry job, List<JobEntry> others) {
        this.catalogs = catalogs;
        catalog = catalogs.of(job);
        this.job = job;
        Origin.Reading reading = job.spec.knownOrigin().reading();
        double read = reading == null ? job.submitted : reading.at();
        Map<String, Maker> latest = new LinkedHashMap<>();
        for (JobEntry other : others) {
            Set<JobPaths.Use> uses = Collections.newSetFromMap(new IdentityHashMap<>());
            List<JobPaths.Use> met = new ArrayList<>();
            for (JobPaths.Side side : List.of(catalog.paths.writes(), catalog.paths.reads())) {
                side.meet(catalogs.of(other).paths.writes(), (own, theirs) -> {
                    if (uses.add(theirs)) {
                        met.add(theirs);
                    }
                });
            }
            for (JobPaths.Use use : met) {
                for (TaskEntry task : use.tasks()) {
                    double ended = task.state() != State.DONE
                                    || task.reused()
                                    || task.attempts().isEmpty()
                            ? 0
                            : task.attempts().get(task.attempts().size() - 1).end();
                    boolean away = catalogs.of(other).isUndelivered(task)
                            && (!catalog.paths
                                            .folder()
                                            .equals(catalogs.of(other).paths.folder())
                                    || FolderMark.mayMatch(job.spec.folderMark(), other.spec.folderMark()));
                    if (ended > 0 && (away || Math.max(ended, catalogs.of(other).deliveredAt(task)) > read)) {
                        latest.merge(
                                catalogs.of(other).paths.absolute(use.declared()),
                                new Maker(task, ended),
                                (one, next) -> one.ended() > next.ended() ? one : next);
                    }
                }
            }
        }
        latest.values().stream()
                .distinct()
                .sorted(Comparator.comparingDouble(Maker::ended))
                .forEach(makers::add);
    }

    boolean exist() {
        return !makers.isEmpty();
    }

    /** Enters them in the job's catalogue, unless one of its own tasks has written them since. */
    void adopt() {
        for (Maker maker : makers) {
            job.reread.set(true);
            // Contents are kept apart by user.
            if (maker.task().job.user.equals(job.user)) {
                maker.task().spec().outputs().forEach(output -> adopt(maker, output));
                adoptExpectation(maker);
            }
        }
    }

    private void adopt(Maker maker, String output) {
        JobPaths theirs = catalogs.of(maker.task().job).paths;
        Optional<String> own = catalog.paths.relative(theirs.absolute(output));
        if (own.isPresent()
                && catalog.makersOf(own.get())
                        .anyMatch(task -> !task.live().isEmpty()
                                || task.attempts().stream()
                                        .anyMatch(attempt ->
                                                task.state() == State.DONE && attempt.end() >= maker.ended()))) {
            return;
        }
        List<FileEntry> value = new ArrayList<>();
        for (FileEntry file : catalogs.of(maker.task().job).select(List.of(output))) {
            catalog.paths
                    .relative(theirs.absolute(file.path()))
                    .filter(path -> isOfUse(file, path))
                    .ifPresent(path -> value.add(file.withPath(path)));
        }
        List<FileEntry> old =
                new ArrayList<>(own.map(path -> catalog.select(List.of(path))).orElse(List.of()));
        // A task that ran elsewhere knows nothing of the files that the user keeps in its output folder.
        if (!Reads.isUpdated(maker.task().spec(), output)
                && value.stream()
                        .noneMatch(file -> !file.isForeign() && file.holders().indexOf(FileEntry.HOME) == 0)) {
            old.removeIf(file -> file.isForeign() && !own.equals(Optional.of(file.path())));
        }
        catalog.adopt(old, value);
    }

    /**
     * A file that was temporary there is deleted, or lies on a node and is never brought home. It can stand for this job's
     * output only if it is temporary here too.
     */
    private boolean isOfUse(FileEntry file, String path) {
        if (catalog.makersOf(path).findAny().isEmpty()) {
            return !file.holders().isEmpty();
        }
        return catalog.temporary.covers(path) || file.isHome() || file.holders().contains(FileEntry.MANAGER);
    }

    /** The same task of an overlapping run need not run twice. Its node checks all but the variables and programs. */
    private void adoptExpectation(Maker maker) {
        JobSpec theirs = maker.task().job.spec;
        Origin.Reading reading = job.spec.knownOrigin().reading();
        FileEntry expected = catalogs.of(maker.task().job)
                .get(OutputRecord.expectationOf(maker.task().spec()));
        if (expected != null
                && reading != null
                && !reading.forced()
                && theirs.folder().equals(job.spec.folder())
                && theirs.env().equals(job.spec.env())
                && theirs.knownOrigin().programs().equals(job.spec.knownOrigin().programs())) {
            catalog.record(List.of(expected));
        }
    }
}
