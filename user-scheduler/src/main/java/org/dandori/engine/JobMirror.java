package org.dandori.engine;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.dandori.estimates.JobEstimates;
import org.dandori.internal.protocol.claims.ToScheduler;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.Needs;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.policy.Node;
import org.dandori.policy.TaskView;
import org.dandori.table.DataFile;
import org.dandori.table.Migrate;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * Turns the manager's news of one job into what policies see, and learns from each task that finishes. The job's own
 * thread changes it and reads it freely; other jobs' threads take a {@link #frozen} copy.
 */
final class JobMirror {
    private final TaskMirror taskMirror = new TaskMirror();
    private final JobEstimates estimates;
    private final NodeMirror nodes;
    private final double origin;
    private final FileTotals totals;
    private final Set<String> jobBars = new TreeSet<>();
    private final Map<Needs, Set<String>> alikeBars = new HashMap<>();
    private final Map<String, Set<String>> taskBars = new HashMap<>();
    private final Map<Set<String>, Set<String>> distinctBars = new HashMap<>();
    /** By the number of the run. */
    private final Map<Long, Double> fetching = new HashMap<>();

    private final SweepTail tail = new SweepTail(this::add);
    private @Nullable TaskMirror frozen;
    private Progress progress = new Progress(0, 0);

    /** The tasks that have run to success so far, and the CPU-seconds that they ran for. */
    record Progress(long tasks, double cpuSeconds) {}

    /** What a delta means beyond the tasks that it changed. */
    record News(boolean bars, boolean files) {}

    /** @param origin the manager's time that is 0 on the policy's clock */
    JobMirror(JobSpec spec, JobEstimates estimates, NodeMirror nodes, double origin) {
        this.estimates = estimates;
        this.nodes = nodes;
        this.origin = origin;
        spec.files().forEach(taskMirror::put);
        totals = new FileTotals(spec.knownOrigin().sharing());
        estimates.shareFolder(spec.knownOrigin().sharing());
    }

    TaskMirror taskMirror() {
        return taskMirror;
    }

    Progress progress() {
        return progress;
    }

    synchronized TaskMirror frozen() {
        if (frozen == null) {
            frozen = taskMirror.copy();
        }
        return frozen;
    }

    synchronized News apply(ToScheduler.JobDelta delta) {
        frozen = null;
        tail.add(delta.added(), delta.packed());
        // Their files are declared before there is news of them.
        tail.keepInView(1);
        delta.updates().forEach(status -> tail.touch(status.index()));
        boolean files = false;
        delta.files().forEach(totals::put);
        for (FileEntry file : totals.drain()) {
            files |= update(file);
        }
        delta.bars().forEach(this::bar);
        delta.updates().forEach(this::update);
        if (!delta.bars().isEmpty()) {
            rebar(delta.bars());
        }
        return new News(!delta.bars().isEmpty(), files);
    }

    private void add(Task task) {
        frozen = null;
        TaskView.Phase phase = task.after().isEmpty() ? TaskView.Phase.READY : TaskView.Phase.BLOCKED;
        taskMirror.put(new TaskView(taskMirror.tasks().size(), task, phase, 0, List.of(), barred(task), false, null));
        estimates.introduce(task);
        totals.declare(task.inputs());
        totals.declare(task.outputs());
    }

    /** Shows so many waiting tasks of a sweep at the table's end. Tells whether any were new. */
    synchronized boolean showSweep(int count) {
        int before = tail.hidden();
        tail.keepInView(count);
        return tail.hidden() < before;
    }

    /** The tasks that are not shown yet, which are like the last that is. */
    int hidden() {
        return tail.hidden();
    }

    private void update(TaskStatus status) {
        TaskView old = taskMirror.tasks().get(status.index());
        List<TaskView.Run> runs = new ArrayList<>(1);
        Attempt last = status.lastAttempt();
        if (!fetching.isEmpty()) {
            status.attempts().stream()
                    .filter(attempt -> attempt.ending() != null)
                    .flatMap(attempt -> attempt.placements().stream())
                    .forEach(placement -> fetching.remove(placement.run()));
        }
        if (status.state() == State.DONE) {
            if (last != null && last.ending() != null) {
                runs.add(new TaskView.Run(
                        last.nodes(), last.start() - origin, last.ending().seconds(), last.gpus()));
                if (old.phase() != TaskView.Phase.DONE) {
                    learn(old.spec(), status, last, last.ending());
                }
            }
        } else {
            for (Attempt attempt : status.attempts()) {
                if (attempt.ending() == null) {
                    runs.add(new TaskView.Run(
                            attempt.nodes(), attempt.start() - origin, 0, attempt.gpus(), idle(old.spec(), attempt)));
                }
            }
        }
        // A grant that was recalled is no attempt to the manager, but it has used up a claim. So has an end without
        // a run: a task that was reused needs a new claim if its output is lost.
        boolean reopened = old.ended() && !status.state().ended();
        int attempts = Math.max(Math.max(old.attempts(), status.attemptCount()), reopened ? 1 : 0);
        taskMirror.put(new TaskView(
                old.index(),
                status.limits() == null ? old.spec() : status.limits().applyTo(old.spec()),
                phase(status, !runs.isEmpty()),
                attempts,
                runs,
                old.barred(),
                status.leaving(),
                status.parent().isEmpty() ? null : status.parent()));
    }

    /** The files that a run lacked are those that its node lacked when the run was first heard of. */
    private double idle(Task task, Attempt attempt) {
        Attempt.Placement first = attempt.placements().get(0);
        double idle = task.inputs().isEmpty() || estimates.prefetches()
                ? 0
                : fetching.computeIfAbsent(
                        first.run(), run -> estimates.fetchSeconds(task, first.node(), taskMirror::file));
        for (Attempt.Pause pause : attempt.pauses()) {
            idle += pause.end() > 0 ? pause.end() - pause.start() : 0;
        }
        return idle;
    }

    private static TaskView.Phase phase(TaskStatus status, boolean onNode) {
        return switch (status.state()) {
            case WAITING -> status.ready() ? TaskView.Phase.READY : TaskView.Phase.BLOCKED;
            case RUNNING -> status.joining() ? TaskView.Phase.JOINING : TaskView.Phase.RUNNING;
            case SUSPENDED -> status.ready() && !onNode ? TaskView.Phase.READY : TaskView.Phase.SUSPENDED;
            case DONE -> TaskView.Phase.DONE;
            case FAILED, SKIPPED, CANCELLED -> TaskView.Phase.DROPPED;
        };
    }

    private void learn(Task task, TaskStatus status, Attempt last, Ending ending) {
        // A run that went on from saved state did only a part of the work.
        boolean resumed = status.attemptCount() > 1 && task.migrate() != Migrate.RESTART;
        if (ending.kind() != Ending.Kind.DONE || resumed) {
            return;
        }
        progress = new Progress(
                progress.tasks() + 1, progress.cpuSeconds() + ending.seconds() * task.cpus() * task.ranks());
        Node slowest = null;
        for (Attempt.Placement placement : last.placements()) {
            Node node = nodes.lastSeen(placement.node());
            if (node != null && (slowest == null || node.speed() < slowest.speed())) {
                slowest = node.onGpus(placement.gpus());
            }
        }
        if (slowest != null) {
            estimates.learn(task, slowest, ending.seconds(), last.end() >= origin);
        }
    }

    /** Tells whether the file is much larger or smaller than policies took it to be, or has lost a replica. */
    private boolean update(FileEntry entry) {
        DataFile old = taskMirror.file(entry.path());
        List<String> holders = entry.holders();
        taskMirror.put(entry.path(), new DataFile(entry.size(), holders, old.temporary()));
        long surprise = Math.abs(entry.size() - old.size());
        return surprise > Math.max(1 << 20, old.size() / 4)
                || (entry.size() > 1 << 20 && !holders.containsAll(old.on()));
    }

    private void bar(ToScheduler.Bar bar) {
        TaskView finder = taskMirror.find(bar.task());
        if (bar.scope() == Ending.Kind.UNFIT_JOB) {
            jobBars.add(bar.node());
        } else if (bar.scope() == Ending.Kind.UNFIT_ALIKE && finder != null) {
            alikeBars
                    .computeIfAbsent(Needs.of(finder.spec()), needs -> new TreeSet<>())
                    .add(bar.node());
        } else {
            taskBars.computeIfAbsent(bar.task(), task -> new TreeSet<>()).add(bar.node());
        }
    }

    private void rebar(List<ToScheduler.Bar> bars) {
        List<TaskView> affected = bars.stream().allMatch(bar -> bar.scope() == Ending.Kind.UNFIT)
                ? bars.stream()
                        .flatMap(bar -> Stream.ofNullable(taskMirror.find(bar.task())))
                        .toList()
                : taskMirror.tasks();
        for (int i = 0; i < affected.size(); i++) {
            TaskView task = affected.get(i);
            if (!task.ended()) {
                taskMirror.put(new TaskView(
                        task.index(),
                        task.spec(),
                        task.phase(),
                        task.attempts(),
                        task.runs(),
                        barred(task.spec()),
                        task.mustLeave(),
                        task.parent()));
            }
        }
    }

    private Set<String> barred(Task task) {
        if (jobBars.isEmpty() && alikeBars.isEmpty() && taskBars.isEmpty()) {
            return Set.of();
        }
        Set<String> all = new HashSet<>(jobBars);
        all.addAll(taskBars.getOrDefault(task.id(), Set.of()));
        if (!alikeBars.isEmpty()) {
            all.addAll(alikeBars.getOrDefault(Needs.of(task), Set.of()));
        }
        return distinctBars.computeIfAbsent(all, Set::copyOf);
    }
}
