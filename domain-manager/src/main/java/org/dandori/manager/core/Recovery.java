package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.dandori.internal.protocol.admin.UserProfile;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.State;

/** Builds the core's state from stored rows, and sets its timers again. */
final class Recovery {
    private final World world;

    Recovery(World world) {
        this.world = world;
    }

    void restore(Stored stored, String founder) {
        Stored.DomainRow domain = stored.domain();
        if (domain == null) {
            world.outbox.domainChanged();
        } else {
            world.nextJob = domain.nextJob();
            world.nextRun = domain.nextRun();
            world.reservedRuns = domain.nextRun();
            world.lease = domain.lease();
            world.history = domain.history();
            world.groupRules.putAll(domain.groups());
        }
        for (Stored.UserRow row : stored.users()) {
            UserEntry user = new UserEntry(row.profile(), world.now);
            user.removed = row.removed();
            world.users.put(user.name(), user);
        }
        if (world.users.isEmpty()) {
            UserEntry first = new UserEntry(UserProfile.plain(founder, true), world.now);
            world.users.put(founder, first);
            world.outbox.save(first);
        }
        stored.usage().forEach(row -> user(row.user()).usage.put(row.hour(), row));
        stored.nodes().forEach(this::node);
        world.agents.renewAll();
        for (Stored.JobRow row : stored.ended()) {
            world.jobs.remember(row);
            world.overlaps.forget(row.summary());
        }
        // A job that waits must find all that it may be waiting for: those that have ended or are under way, and older
        // ones.
        List<Stored.WholeJob> active = new ArrayList<>(stored.active());
        active.sort(Comparator.comparing((Stored.WholeJob whole) -> !whole.row().retained())
                .thenComparing(whole -> whole.row().waiting())
                .thenComparingLong(whole -> Long.parseLong(whole.row().summary().id())));
        for (Stored.WholeJob whole : active) {
            if (whole.row().retained()) {
                world.jobs.remember(whole.row());
                world.jobs.loaded(whole);
                continue;
            }
            JobEntry job = job(whole);
            world.jobs.open(job);
            world.jobs.checkGate(job, whole.row().waiting());
            world.jobs.endIfFinished(job);
        }
        world.pins.restore(stored.pins());
        world.shares.recover();
        world.users.values().forEach(world.evictions::enforceQuota);
        world.after(0, world.jobs::prune);
    }

    JobEntry job(Stored.WholeJob whole) {
        JobSummary summary = whole.row().summary();
        JobGraph graph = whole.graph();
        whole.tasks().forEach(row -> task(graph.tasks.get(row.index()), row));
        JobEntry job = new JobEntry(
                world, summary.id(), whole.row().key(), user(summary.user()), whole.spec(), graph, summary.submitted());
        job.policy = summary.policy();
        job.policyUsed = summary.policyUsed();
        job.problem = summary.problem();
        job.started = summary.started();
        job.ended = summary.ended();
        job.idleSeconds = summary.idleSeconds();
        job.retries = summary.retries();
        job.lostSeconds = summary.lostSeconds();
        job.quotaSeconds = summary.quotaSeconds();
        job.scheduler = whole.row().scheduler();
        job.cancelled = whole.row().cancelled();
        job.held = whole.row().held();
        job.reread = whole.row().reread();
        job.retained = whole.row().retained();
        job.catalog.restore(whole.files());
        graph.tasks.stream().filter(task -> !task.parent.isEmpty()).forEach(job.offspring::enter);
        attempts(job, whole.tasks());
        for (TaskEntry task : graph.tasks) {
            if (task.state == State.FAILED || (task.state == State.CANCELLED && !job.cancelled)) {
                world.tasks.skipDependents(job, task);
            }
        }
        for (TaskEntry task : graph.tasks) {
            if (!task.state.ended() && task.live.isEmpty() && (job.cancelled || job.ended > 0)) {
                world.tasks.settle(
                        job,
                        task,
                        job.cancelled ? State.CANCELLED : State.SKIPPED,
                        job.cancelled ? "" : "a job or task that it comes after did not succeed");
            } else if (task.stored || (task.unmet == 0 && !task.spec.after().isEmpty())) {
                world.tasks.refresh(job, task);
            }
        }
        return job;
    }

    private static void task(TaskEntry task, Stored.TaskRow row) {
        task.stored = true;
        task.state = row.state();
        task.attemptCount = row.attemptCount();
        task.attempts = row.attempts();
        task.failures = row.failures();
        task.losses = row.losses();
        task.reused = row.reused();
        task.reason = row.reason();
        task.held = row.held();
        task.parked = row.parked();
        task.saved = row.saved();
        task.parent = row.parent();
        task.batch = row.batch();
        task.planned = row.planned();
        Optional.ofNullable(row.revision()).ifPresent(task::revise);
        if (task.state == State.DONE) {
            task.dependents.forEach(dependent -> dependent.unmet--);
        }
    }

    private void attempts(JobEntry job, List<Stored.TaskRow> rows) {
        record Pending(LiveAttempt attempt, Stored.RunRow row) {}
        List<Pending> runs = new ArrayList<>();
        List<LiveAttempt> attempts = new ArrayList<>();
        for (Stored.TaskRow row : rows) {
            for (Stored.LiveRow live : row.live()) {
                LiveAttempt attempt = attempt(job, job.graph.tasks.get(row.index()), live);
                attempts.add(attempt);
                live.runs().forEach(run -> runs.add(new Pending(attempt, run)));
            }
        }
        // In the order that they were granted, so that each finds the run that it is queued behind.
        runs.sort(Comparator.comparingLong(pending -> pending.row().run()));
        for (Pending pending : runs) {
            Stored.RunRow row = pending.row();
            NodeEntry node = Objects.requireNonNull(world.nodes.get(row.node()), row.node());
            Run run = new Run(row.run(), pending.attempt(), node, row.rank(), row.cpus(), row.gpus());
            Run predecessor = world.runs.get(row.after());
            if (predecessor != null) {
                run.predecessor = predecessor;
                predecessor.successor = run;
                world.ahead.recallIfLate(run);
            }
            world.attempts.enter(run);
        }
        attempts.forEach(world.attempts::enter);
        attempts.stream().filter(attempt -> attempt.joining).forEach(world.joins::expectRequest);
        attempts.stream().filter(attempt -> attempt.frozen).forEach(world.evictions::moveIfStuck);
    }

    private static LiveAttempt attempt(JobEntry job, TaskEntry task, Stored.LiveRow row) {
        Attempt record = row.attempt();
        LiveAttempt attempt = new LiveAttempt(job, task, record.number(), record.copy(), record.start());
        attempt.placements.addAll(record.placements());
        attempt.pauses = record.pauses();
        attempt.frozenSeconds = record.pauses().stream()
                .mapToDouble(pause -> Math.max(0, pause.end() - pause.start()))
                .sum();
        attempt.frozen = row.frozen();
        attempt.joining = row.joining();
        attempt.eviction = row.frozen() || row.stop() != null ? record.eviction() : "";
        attempt.stop = row.stop();
        attempt.verdict = row.verdict();
        return attempt;
    }

    private void node(Stored.NodeRow row) {
        NodeEntry node = new NodeEntry(row.name(), row.inviter(), row.inventory());
        node.life = row.life();
        node.admission = row.admission();
        node.letFinish = row.letFinish();
        node.pausedUntil = row.pausedUntil();
        node.groupSetting = row.group();
        node.labelSetting = row.labels();
        node.speedSetting = row.speed();
        node.rules = row.rules();
        node.lastHeard = row.lastHeard();
        world.nodes.put(node.name, node);
        new NodeAdmin(world).endPauseInTime(node);
    }

    private UserEntry user(String name) {
        return Objects.requireNonNull(world.users.get(name), name);
    }
}
