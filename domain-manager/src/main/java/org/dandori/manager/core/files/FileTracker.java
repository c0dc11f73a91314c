package org.dandori.manager.core.files;

import java.nio.file.Files;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.Origin;
import org.dandori.internal.protocol.job.State;
import org.dandori.manager.core.claims.Schedulers;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.lifecycle.JobWaits;
import org.dandori.manager.core.lifecycle.Jobs;
import org.dandori.manager.core.lifecycle.RunFiles;
import org.dandori.manager.core.lifecycle.Tasks;
import org.dandori.manager.core.placement.ClaimQueues;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.PerJob;
import org.dandori.manager.core.state.Row;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.World;

/** Where the lifecycle's news, the file service's and users' requests reach the jobs' catalogues. */
public final class FileTracker implements RunFiles {
    private final World world;
    private final Jobs jobs;
    private final Tasks tasks;
    private final Schedulers schedulers;
    public final Pins pins;
    private final PerJob<FileCatalog> catalogs;
    public final FileConflicts conflicts;

    public FileTracker(
            World world,
            Hooks hooks,
            Jobs jobs,
            JobWaits waits,
            Tasks tasks,
            ClaimQueues queues,
            Schedulers schedulers) {
        this.world = world;
        this.jobs = jobs;
        this.tasks = tasks;
        this.schedulers = schedulers;
        pins = new Pins(world, jobs);
        catalogs = new PerJob<>(job -> new FileCatalog(world, schedulers, queues.of(job), pins, job));
        conflicts = new FileConflicts(world, hooks, jobs, waits, schedulers, catalogs);
        hooks.attemptStarting.listen(attempt -> of(attempt.job).prefetcher.lookAhead());
        hooks.attemptEnding.listen(ended -> of(ended.attempt().job).outputRanks.remove(ended.attempt()));
        hooks.taskEnded.listen(task -> temporaryFiles(task.job).taskEnded(task));
        hooks.jobEnded.listen(job -> temporaryFiles(job).jobEnded());
        hooks.stateLost.listen(
                lost -> of(lost.task().job).remark("task " + lost.task().quoted() + ": " + lost.remark()));
        hooks.jobPruned.listen(pins::forget);
        schedulers.planReceived.listen(job -> of(job).prefetcher.lookAhead());
        schedulers.replicasWanted.listen(wish -> of(wish.job()).prefetcher.replicate(wish.replicas()));
    }

    public FileCatalog of(JobEntry job) {
        return catalogs.of(job);
    }

    @Override
    public Files filesOf(TaskEntry task) {
        return new FilePlans(task.job, of(task.job), new EarlierFailures(jobs, of(task.job), task)).of(task);
    }

    @Override
    public Ending review(LiveRun run, FromAgent.Exited exit) {
        return new RunOutputs(tasks, schedulers, conflicts, run.attempt.job, of(run.attempt.job)).review(run, exit);
    }

    private TemporaryFiles temporaryFiles(JobEntry job) {
        return new TemporaryFiles(world, conflicts, job, of(job));
    }

    /**
     * Brings the pins into line with what is about to be committed. Doing it last lets a content pass from one reason
     * to another without a moment in which it has none.
     */
    public void settlePins() {
        for (Row row : world.out.markedRows()) {
            if (row instanceof TaskEntry task && pins.hasAny(task.job)) {
                of(task.job).pins.reviewStates(task);
                pins.due.add(task.job);
            } else if (row instanceof JobEntry job && jobs.summary(job.id) != null) {
                pins.due.add(job);
            }
        }
        if (!pins.due.isEmpty()) {
            pins.due.forEach(job -> of(job).pins.review());
            pins.due = new LinkedHashSet<>();
        }
        pins.announce();
    }

    /** What a node that registers must keep. It is given each job's context too, so that it hears of the job's end. */
    public ToAgent.SoleCopies soleCopiesOn(NodeEntry node) {
        Set<JobEntry> concerned = new LinkedHashSet<>();
        node.runs.forEach(run -> concerned.add(run.attempt.job));
        pins.withSoleCopies.stream()
                .filter(job -> world.active.contains(job)
                        && !of(job).pins.soleCopies(node).isEmpty())
                .forEach(concerned::add);
        concerned.forEach(job -> world.introduce(job, node));
        return new ToAgent.SoleCopies(concerned.stream()
                .map(this::of)
                .map(catalog -> new ToAgent.SoleCopies.OfJob(catalog.owner(), catalog.pins.soleCopies(node)))
                .toList());
    }

    /** The job is retried, and its submitter has read its folder again. */
    public void reread(JobEntry job, JobRequest.Afresh afresh) {
        Predicate<TaskEntry> toRun =
                task -> task.state() != State.DONE && task.live().isEmpty();
        for (JobRequest.Revision revision : afresh.tasks()) {
            Optional.ofNullable(job.graph.byId.get(revision.task()))
                    .filter(toRun)
                    .ifPresent(task -> of(job).revise(task, revision));
        }
        new Rereading(of(job), afresh.origin())
                .apply(job.graph.tasks.stream().filter(toRun).toList(), afresh.files());
        jobs.setOrigin(job, afresh.mark(), afresh.origin());
    }

    public Object answer(JobEntry job, FileRequest<?> request) {
        if (request instanceof FileRequest.ListFiles list) {
            return new FileListings(conflicts, job, of(job)).list(list);
        }
        FileRequest.Delivered delivered = (FileRequest.Delivered) request;
        copied(job, FileEntry.HOME, delivered.files());
        if (!delivered.replaced().isEmpty()) {
            of(job).remark("outputs replaced files that Dandori had not made, which are now in "
                    + FilePaths.some(delivered.replaced()));
        }
        return new Done();
    }

    private void copied(JobEntry job, String holder, List<FileEntry> files) {
        of(job).copied(holder, files);
        conflicts.changed();
    }

    public void handle(Event.AboutFiles event) {
        if (event instanceof Event.LinkMeasured measured) {
            NodeEntry node = world.nodes.get(measured.node());
            if (node != null) {
                node.bandwidth = measured.bandwidth();
                node.sample = node.sample.withBandwidth(node.bandwidth);
                world.changedNodes.add(node);
            }
        } else if (event instanceof Event.PinsWanted) {
            pins.repeat();
        } else if (event instanceof Event.FilesExpected expected) {
            Optional.ofNullable(jobs.use(expected.job()))
                    .ifPresent(job -> of(job).pins.expect(expected));
        } else if (event instanceof Event.UploadDelayed delayed) {
            jobs.active(delayed.job()).ifPresent(job -> of(job).pins.delayed(delayed));
        } else if (event instanceof Event.FilesFound found) {
            jobs.active(found.job())
                    .ifPresent(job -> new FoundFiles(job, of(job), found.files()).learn(found.arrivals()));
        } else if (event instanceof Event.FolderSeen seen) {
            jobs.active(seen.job()).ifPresent(job -> addSharer(job, seen.node()));
        } else if (event instanceof Event.FilesCopied copied) {
            jobs.active(copied.job()).ifPresent(job -> copied(job, copied.holder(), copied.files()));
        }
    }

    private void addSharer(JobEntry job, String node) {
        Origin was = job.spec.origin();
        if (was != null && !was.sharing().contains(node)) {
            jobs.setOrigin(
                    job,
                    job.spec.folderMark(),
                    new Origin(
                            Stream.concat(was.sharing().stream(), Stream.of(node))
                                    .toList(),
                            was.programs(),
                            was.reading(),
                            was.project()));
        }
    }
}
