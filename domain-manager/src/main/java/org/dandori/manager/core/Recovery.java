package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.dandori.internal.protocol.admin.UserProfile;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.manager.core.failures.PeakLearning;
import org.dandori.manager.core.input.StoredDomain;
import org.dandori.manager.core.lifecycle.TaskEvent;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.Phase;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;

/** Builds the core's state from stored rows, and sets its timers again. */
record Recovery(World world, Parts parts) {

    void restore(StoredDomain stored, String founder) {
        for (Stored.UserRow row : stored.users()) {
            UserEntry user = new UserEntry(row.profile());
            user.removed.set(row.removed());
            user.disabled.set(row.disabled());
            user.peaks.set(PeakLearning.byKind(row.peaks()));
            world.add(user, false);
        }
        if (world.users.isEmpty()) {
            world.add(new UserEntry(UserProfile.plain(founder, true)), true);
        }
        stored.usage().forEach(row -> user(row.user()).usage.put(row.hour(), row));
        stored.nodes().forEach(row -> parts.nodes.endPauseInTime(world.add(new NodeEntry(row), false)));
        parts.owners.recount();
        parts.agents.renewAll();
        parts.upgrades.recover();
        for (Stored.JobRow row : stored.ended()) {
            parts.jobs.remember(row);
            parts.files.conflicts.forget(row.summary());
        }
        // A job that waits must find all that it may be waiting for: those that have ended or are under way, and older
        // ones.
        List<StoredDomain.WholeJob> active = new ArrayList<>(stored.active());
        active.sort(Comparator.comparing(
                        (StoredDomain.WholeJob whole) -> !whole.row().retained())
                .thenComparing(whole -> whole.row().blocked())
                .thenComparingLong(whole -> Long.parseLong(whole.row().summary().id())));
        for (StoredDomain.WholeJob whole : active) {
            if (whole.row().retained()) {
                parts.jobs.remember(whole.row());
                loaded(whole);
                continue;
            }
            JobEntry job = job(whole);
            parts.jobs.open(job);
            parts.waits.check(job, whole.row().blocked());
            parts.jobs.endIfFinished(job);
        }
        parts.files.pins.restore(stored.pins());
        parts.shares.recover();
        world.users.values().forEach(parts.evictions::enforceQuota);
        world.teams.all().forEach(parts.evictions::enforceQuota);
        parts.succession.recover(stored.succession());
        world.after(0, parts.jobs::prune);
    }

    /** An ended job has been read back. Two requests may have asked for it, and the first may have changed it since. */
    void loaded(StoredDomain.WholeJob whole) {
        if (parts.jobs.isArchived(whole.row().summary().id())) {
            JobEntry job = job(whole);
            parts.jobs.keepAWhile(job);
            if (job.retained.get()) {
                parts.files.conflicts.enter(job);
            }
        }
    }

    JobEntry job(StoredDomain.WholeJob whole) {
        JobSummary summary = whole.row().summary();
        JobEntry job = new JobEntry(
                world,
                summary.id(),
                whole.row().key(),
                user(summary.user()),
                whole.spec(),
                whole.graph(),
                summary.submitted());
        job.restore(whole.row());
        restoreTasks(job, whole.tasks());
        parts.files.of(job).restore(whole.files());
        parts.tasks.skipAllThatCannotRun(job);
        TaskEvent end = job.cancelled.get()
                ? new TaskEvent.Cancel()
                : new TaskEvent.Skip("a job or task that it comes after did not succeed");
        for (TaskEntry task : job.graph.tasks) {
            if (task.phase() instanceof Phase.Unplaced && (job.cancelled.get() || job.hasEnded())) {
                parts.tasks.apply(task, end);
            } else if (task.hasRow() || (task.unmet == 0 && !task.like().after().isEmpty())) {
                parts.tasks.refresh(task);
            }
        }
        return job;
    }

    private void restoreTasks(JobEntry job, List<Stored.TaskRow> rows) {
        List<LiveAttempt> attempts = new ArrayList<>();
        // In the order that they were granted, so that each finds the run that it is queued behind.
        Map<Long, Runnable> runs = new TreeMap<>();
        for (Stored.TaskRow row : rows) {
            TaskEntry task = job.graph.tasks.get(row.index());
            List<LiveAttempt> live = new ArrayList<>();
            for (Stored.LiveRow each : row.live()) {
                LiveAttempt attempt = LiveAttempt.restore(task, each);
                live.add(attempt);
                each.runs().forEach(run -> runs.put(run.run(), () -> restoreRun(attempt, run)));
            }
            task.restore(row, List.copyOf(live));
            attempts.addAll(live);
        }
        runs.values().forEach(Runnable::run);
        attempts.forEach(parts.attempts::restore);
    }

    private void restoreRun(LiveAttempt attempt, Stored.RunRow row) {
        NodeEntry node = Objects.requireNonNull(world.nodes.get(row.node()), row.node());
        parts.attempts.enter(
                new LiveRun(row.run(), attempt, node, row.rank(), row.cpus(), row.gpus()), world.runs.get(row.after()));
    }

    private UserEntry user(String name) {
        return Objects.requireNonNull(world.users.get(name), name);
    }
}
