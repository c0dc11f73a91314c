package org.dandori.manager.core.files;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.job.State;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.TaskEntry;

/** Enters in a job's catalogue what a node has found where the job's files lie. */
final class FoundFiles {
    private final JobEntry job;
    private final FileCatalog catalog;
    private final List<FileEntry> found;
    private final Set<String> paths;
    private final Map<TaskEntry, Boolean> displaced = new HashMap<>();

    FoundFiles(JobEntry job, FileCatalog catalog, List<FileEntry> found) {
        this.job = job;
        this.found = found;
        this.catalog = catalog;
        paths = found.stream().map(FileEntry::path).collect(Collectors.toSet());
    }

    /**
     * Files have been listed and summed where they lie. What a task made elsewhere is newer than what lies there, also if
     * it has come home since the listing began.
     *
     * @param arrivals the catalogue's count from before the listing
     */
    void learn(long arrivals) {
        for (FileEntry file : found) {
            FileEntry known = catalog.get(file.path());
            boolean news = known == null
                    ? catalog.makersOf(file.path())
                            .allMatch(maker -> maker.state() == State.DONE
                                    && (maker.reused()
                                            || (!catalog.isUndelivered(maker) && catalog.arrivals() == arrivals)))
                    : known.lacksDigest()
                            || (known.isHome()
                                    && !known.digest().equals(file.digest())
                                    && !catalog.arrivedAfter(file.path(), arrivals));
            if (news && !(known == null && isOfAnotherValue(file)) && !FilePaths.isOwn(file.path())) {
                boolean foreign = known == null
                        ? !file.isFolder()
                                && catalog.makersOf(file.path())
                                        .anyMatch(maker -> !maker.reused() || catalog.temporary.covers(file.path()))
                        : known.isForeign();
                catalog.record(List.of(foreign ? file.asForeign() : file));
            }
        }
    }

    /** A temporary folder that lacks this job's files holds those of another job, which must not be mixed in. */
    private boolean isOfAnotherValue(FileEntry file) {
        return job.reread.get()
                && catalog.temporary.covers(file.path())
                && catalog.makersOf(file.path()).anyMatch(maker -> displaced.computeIfAbsent(maker, this::isDisplaced));
    }

    private boolean isDisplaced(TaskEntry maker) {
        return catalog.madeBy(maker).stream()
                .anyMatch(own -> catalog.temporary.covers(own.path()) && !paths.contains(own.path()));
    }
}
