package org.dandori.manager.core.files;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.dandori.internal.folder.FolderMark;
import org.dandori.internal.folder.MarkedFiles;
import org.dandori.internal.paths.PathSet;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.Origin;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.text.Printable;
import org.dandori.manager.core.claims.Schedulers;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.lifecycle.JobWaits;
import org.dandori.manager.core.lifecycle.Jobs;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.PerJob;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;

/**
 * Keeps jobs that use the same files out of each other's way, so that they end as if they had run one after the other.
 * A job waits while another has yet to write what it reads or writes, or to read what it writes. It waits only for jobs
 * that are under way and for those whose turn comes first, so no two wait for each other.
 */
public final class FileConflicts {
    /** What ends a wait mostly says so at once. This is for the rest, such as an attempt that is tried again. */
    private static final double LOOK_AGAIN = 1;

    /** Among jobs that wait, one with a parent that is waiting for its children has outputs open, and so goes first. */
    private static final Comparator<JobEntry> TURNS = Comparator.comparing(
                    (JobEntry job) -> job.live.stream().noneMatch(attempt -> attempt.awaiting.get()))
            .thenComparingLong(job -> Long.parseLong(job.id));

    private final Jobs allJobs;
    private final JobWaits jobWaits;
    private final Schedulers schedulers;
    private final PerJob<FileCatalog> catalogs;

    /** The jobs in memory that have files, ended ones too. */
    private final Set<JobEntry> jobs = new LinkedHashSet<>();

    /** By the job that waits. All of one queue are with one other job. */
    private final Map<JobEntry, Deque<Clash>> waits = new LinkedHashMap<>();

    /** By folder: when the last job ended there that is no longer in memory. */
    private final Map<String, Double> forgotten = new HashMap<>();

    private final Runnable lookNow;
    private final Runnable lookLater;

    /**
     * @param task the other job's
     * @param writes it writes the path, and does not just read it
     * @param rewritten the job that waits is going to write it
     */
    private record Clash(JobEntry other, TaskEntry task, String path, boolean writes, boolean rewritten) {}

    FileConflicts(
            World world,
            Hooks hooks,
            Jobs allJobs,
            JobWaits jobWaits,
            Schedulers schedulers,
            PerJob<FileCatalog> catalogs) {
        this.schedulers = schedulers;
        this.allJobs = allJobs;
        this.jobWaits = jobWaits;
        this.catalogs = catalogs;
        lookNow = world.delayed(0, this::lookAgain);
        lookLater = world.delayed(LOOK_AGAIN, this::lookAgain);
        hooks.jobBlocked.listen(this::enter);
        hooks.jobMustWait.listen(this::mustWait);
        hooks.jobIsNeeded.listen(this::isNeeded);
        hooks.jobUnloaded.listen(this::leave);
        hooks.taskEnded.listen(task -> changed());
    }

    /** The job is in memory, and may have gained tasks. */
    public void enter(JobEntry job) {
        // A simulated job has no folder.
        if (catalogs.of(job).usesFiles()
                && !(job.spec.origin() == null && job.spec.folder().equals("/"))) {
            jobs.add(job);
        }
        changed();
    }

    private void leave(JobEntry job) {
        waits.remove(job);
        if (jobs.remove(job)) {
            forget(job.summary());
        }
    }

    /** The job has ended and is not in memory. */
    public void forget(JobSummary job) {
        forgotten.merge(job.folder(), job.ended(), Math::max);
    }

    /** A task that runs in place may read anything that the jobs before it have made, declared or not. */
    private Deque<Clash> awaitedDeliveries(JobEntry job) {
        Deque<Clash> clashes = new ArrayDeque<>();
        for (String id : job.started.get() > 0 ? List.<String>of() : job.spec.after()) {
            JobEntry other = allJobs.use(id);
            if (other != null
                    && clashes.isEmpty()
                    && !other.spec.knownOrigin().sharing().isEmpty()) {
                catalogs.of(other)
                        .away()
                        .map(task ->
                                new Clash(other, task, task.like().outputs().get(0), true, true))
                        .filter(clash -> stands(job, clash))
                        .forEach(clashes::add);
            }
        }
        return clashes;
    }

    /** Whether the job must wait. If it need not, it learns what the others have made since its folder was read. */
    private boolean mustWait(JobEntry job) {
        Deque<Clash> clashes = waits.getOrDefault(job, new ArrayDeque<>());
        while (!clashes.isEmpty() && !stands(job, clashes.element())) {
            clashes.remove();
        }
        if (clashes.isEmpty()) {
            clashes = awaitedDeliveries(job);
        }
        if (clashes.isEmpty() && jobs.contains(job)) {
            clashes = find(job, Set.of());
        }
        if (clashes.isEmpty()) {
            waits.remove(job);
            catchUp(job);
            return false;
        }
        job.reread.set(true);
        waits.put(job, clashes);
        lookLater.run();
        return true;
    }

    /** A job that is under way has more to do than before, and stands back if another is using the files for that. */
    public void needsMore(JobEntry job) {
        if (!job.blocked.get()
                && jobs.contains(job)
                && find(job, Set.of()).stream()
                        .anyMatch(clash -> !clash.other().blocked.get()
                                || !clash.task().live().isEmpty())) {
            schedulers.withdraw(job);
            jobWaits.block(job);
            jobWaits.check(job);
        }
    }

    /** The job learns what is newer than its submitter's view, while the jobs that made it are still in memory. */
    public void catchUp(JobEntry job) {
        if (jobs.contains(job)) {
            new NewerOutputs(catalogs, job, neighbours(job)).adopt();
        }
    }

    /**
     * Whether another job has overtaken what the submitter saw, in a way that only another reading can make up for.
     *
     * @param reused the tasks that it found up to date
     */
    public boolean outdates(JobEntry job, Set<String> reused, List<FileEntry> files) {
        Origin.Reading reading = job.spec.knownOrigin().reading();
        if (!catalogs.of(job).usesFiles()) {
            return false;
        }
        if (reading != null && forgotten.getOrDefault(job.spec.folder(), 0.0) > reading.at()) {
            return true;
        }
        return (!reused.isEmpty() || (reading != null && !reading.marksUsersOwn() && anyInOthersOutput(job, files)))
                && (!find(job, reused).isEmpty() || new NewerOutputs(catalogs, job, neighbours(job)).exist());
    }

    /** Whether it was given files that lie in another job's output folder, and that this job does not make. */
    private boolean anyInOthersOutput(JobEntry job, List<FileEntry> files) {
        Set<String> outputs = new HashSet<>();
        for (JobEntry other : neighbours(job)) {
            paths(job)
                    .reads()
                    .meet(
                            paths(other).writes(),
                            (own, theirs) -> paths(job)
                                    .relative(paths(other).absolute(theirs.declared()))
                                    .ifPresent(outputs::add));
        }
        PathSet theirs = new PathSet(outputs);
        return !outputs.isEmpty()
                && files.stream()
                        .anyMatch(file -> !file.isFolder()
                                && !outputs.contains(file.path())
                                && theirs.covers(file.path())
                                && catalogs.of(job).writersOf(file.path()).isEmpty());
    }

    /** Something happened that may end a wait. */
    public void changed() {
        if (!waits.isEmpty()) {
            lookNow.run();
        }
    }

    private void lookAgain() {
        waits.keySet().removeIf(job -> !job.blocked.get() || job.hasEnded());
        List.copyOf(waits.keySet()).forEach(jobWaits::check);
    }

    /** For {@code why}: a clause that starts with "waits". */
    public Optional<String> explain(JobEntry job) {
        return Optional.ofNullable(waits.get(job)).map(Deque::peek).map(clash -> {
            String other = "job " + clash.other().id;
            String path = Printable.quote(clash.path());
            if (mayRunAgain(clash.task())) {
                return "waits for " + other + ", which is not done with the temporary files of its task "
                        + clash.task().quoted();
            }
            if (clash.task().state() == State.DONE) {
                return "waits for " + path + " of " + other + " to reach the folder; `dandori fetch " + clash.other().id
                        + "` brings it";
            }
            return "waits for " + other + ", whose task " + clash.task().quoted() + " ("
                    + clash.task().state().word() + ") " + (clash.writes() ? "writes " : "reads ") + path;
        });
    }

    /** Whether an ended job must stay in memory, for the sake of jobs that wait or may come. */
    private boolean isNeeded(JobEntry job) {
        return jobs.contains(job)
                && (catalogs.of(job).hasUndelivered()
                        || neighbours(job).stream().anyMatch(other -> other.blocked.get() && !other.hasEnded()));
    }

    boolean isUsedByAnother(JobEntry job, String path) {
        return jobs.size() > 1
                && neighbours(job).stream()
                        .anyMatch(other -> !other.hasEnded()
                                && paths(other).uses(paths(job).absolute(path)));
    }

    /** @param folder empty for any */
    public List<FileRequest.Undelivered> undelivered(UserEntry user, String folder) {
        return jobs.stream()
                .filter(job -> job.user.equals(user)
                        && (folder.isEmpty() || job.spec.folder().equals(folder))
                        && catalogs.of(job).hasUndelivered())
                .map(job ->
                        new FileRequest.Undelivered(job.id, job.spec.folder(), job.spec.folderMark(), job.spec.host()))
                .toList();
    }

    /** The other jobs whose paths mean the same files as this one's. */
    private List<JobEntry> neighbours(JobEntry job) {
        return jobs.stream()
                .filter(other -> !other.equals(job) && sharesDisk(job, other))
                .toList();
    }

    /** Another user's job counts only in the very same folder, so that nobody blocks all of someone's work. */
    private boolean sharesDisk(JobEntry one, JobEntry other) {
        boolean sameFolder = paths(one).folder().equals(paths(other).folder());
        return (sameFolder || one.user.equals(other.user))
                && (one.spec.host().equals(other.spec.host())
                        || (sameFolder && FolderMark.mayMatch(one.spec.folderMark(), other.spec.folderMark()))
                        || !Collections.disjoint(
                                one.spec.knownOrigin().sharing(),
                                other.spec.knownOrigin().sharing()));
    }

    /** The clashes with the newest job that has any, as waiting for that one tends to outlast the rest. */
    private Deque<Clash> find(JobEntry job, Set<String> reused) {
        Set<Clash> clashes = new LinkedHashSet<>();
        List<JobEntry> others = neighbours(job);
        Set<String> enclosing = enclosing(job);
        IdentityHashMap<JobPaths.Use, Boolean> ahead = new IdentityHashMap<>();
        Predicate<JobPaths.Use> isAhead = use -> ahead.computeIfAbsent(
                use,
                unused -> use.tasks().stream().anyMatch(task -> !task.state().ended() && !reused.contains(task.id())));
        for (int i = others.size() - 1; i >= 0 && clashes.isEmpty(); i--) {
            JobEntry other = others.get(i);
            if (enclosing.contains(other.id)
                    || (other.hasEnded() && !catalogs.of(other).hasUndelivered())) {
                continue;
            }
            Set<JobPaths.Use> seen = Collections.newSetFromMap(new IdentityHashMap<>());
            Set<JobPaths.Use> read = Collections.newSetFromMap(new IdentityHashMap<>());
            paths(job).writes().meet(paths(other).writes(), (own, theirs) -> {
                if (isAhead.test(own) ? seen.add(theirs) : !reused.isEmpty() && read.add(theirs)) {
                    theirs.tasks()
                            .forEach(task ->
                                    clashes.add(new Clash(other, task, theirs.declared(), true, isAhead.test(own))));
                }
            });
            paths(job).reads().meet(paths(other).writes(), (own, theirs) -> {
                if ((isAhead.test(own) || !reused.isEmpty()) && read.add(theirs)) {
                    theirs.tasks().forEach(task -> clashes.add(new Clash(other, task, theirs.declared(), true, false)));
                }
            });
            paths(job).writes().meet(paths(other).reads(), (own, theirs) -> {
                if (isAhead.test(own) && seen.add(theirs)) {
                    theirs.tasks().forEach(task -> clashes.add(new Clash(other, task, theirs.declared(), false, true)));
                }
            });
            clashes.removeIf(clash -> !stands(job, clash));
        }
        return new ArrayDeque<>(clashes);
    }

    /** A job that a task has submitted must not wait for that task, which may be waiting for it. */
    private Set<String> enclosing(JobEntry job) {
        Set<String> ids = new HashSet<>();
        for (JobEntry inner = job; inner != null && !within(inner).isEmpty() && ids.add(within(inner)); ) {
            inner = allJobs.use(within(inner));
        }
        return ids;
    }

    private static String within(JobEntry job) {
        Origin.Reading reading = job.spec.knownOrigin().reading();
        return reading == null ? "" : reading.within();
    }

    /** A temporary file may be the only copy. If it is lost, its task reads the same inputs and writes it again. */
    private boolean mayRunAgain(TaskEntry task) {
        MarkedFiles temporary = catalogs.of(task.job).temporary;
        return !task.job.hasEnded()
                && task.state() == State.DONE
                && !temporary.isEmpty()
                && task.like().outputs().stream()
                        .anyMatch(output -> temporary.covers(output)
                                || !temporary.within(output).isEmpty());
    }

    private boolean stands(JobEntry job, Clash clash) {
        JobEntry other = clash.other();
        TaskEntry task = clash.task();
        if (task.state().ended() && !mayRunAgain(task)) {
            // An output that arrived later would overwrite this job's, or be missed by a task that runs in place.
            return clash.writes()
                    && (clash.rewritten() || !job.spec.knownOrigin().sharing().isEmpty())
                    && jobs.contains(other)
                    && catalogs.of(other).isUndelivered(task)
                    && job.user.equals(other.user)
                    && (!paths(job).folder().equals(paths(other).folder())
                            || FolderMark.mayMatch(job.spec.folderMark(), other.spec.folderMark()));
        }
        boolean first = TURNS.compare(other, job) < 0 && within(job).isEmpty();
        return !other.blocked.get() || first || task.live().stream().anyMatch(attempt -> !attempt.awaiting.get());
    }

    private JobPaths paths(JobEntry job) {
        return catalogs.of(job).paths;
    }
}
