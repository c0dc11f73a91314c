package org.dandori.manager.core;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.Origin;
import org.dandori.internal.protocol.job.State;
import org.jspecify.annotations.Nullable;

/** The jobs, from opening to leaving the history. Of an ended job only its row stays in memory. */
final class Jobs {
    private static final double KEEP_LOADED = 60;
    private static final double PRUNE_EVERY = 3600;

    private final World world;
    private final Map<String, JobEntry> loaded = new HashMap<>();
    private final Map<String, String> idsByKey = new HashMap<>();
    private final Set<JobEntry> gated = new LinkedHashSet<>();
    private boolean pruning;

    /** By id, which for numbers is oldest first. */
    final NavigableMap<String, Stored.JobRow> ended =
            new TreeMap<>(Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()));

    Jobs(World world) {
        this.world = world;
    }

    @Nullable
    String idOfKey(String key) {
        return idsByKey.get(key);
    }

    @Nullable
    JobSummary summary(String id) {
        JobEntry job = loaded.get(id);
        if (job != null) {
            return job.summary();
        }
        Stored.JobRow row = ended.get(id);
        return row == null ? null : row.summary();
    }

    /** Null if its tasks have to be read from the store first. */
    @Nullable
    JobEntry use(String id) {
        JobEntry job = loaded.get(id);
        if (job != null) {
            job.lastAsked = world.now;
        }
        return job;
    }

    /** Makes a new, restored or retried job one that is served, once {@link #checkGate} lets it. */
    void open(JobEntry job) {
        loaded.put(job.id, job);
        idsByKey.put(job.key, job.id);
        ended.remove(job.id);
        job.idleSeconds += job.ended > 0 ? Math.max(0, world.now - job.ended) : 0;
        job.ended = 0;
        if (world.active.add(job)) {
            job.user.jobs.add(job);
        }
        job.retained = false;
        closeGate(job);
        job.graph.tasks.forEach(job.queue::update);
    }

    /** Nothing more of the job starts until {@link #checkGate} lets it. */
    void closeGate(JobEntry job) {
        job.gated = true;
        gated.add(job);
        world.overlaps.enter(job);
        world.outbox.save(job);
    }

    /** More has been found out about the job's folder. */
    void setOrigin(JobEntry job, String mark, Origin origin) {
        job.spec = job.spec.withOrigin(mark, origin);
        world.outbox.add(new Change.PutSpec(job.id, job.spec));
        for (NodeEntry node : world.nodes.values()) {
            if (node.contexts.contains(job)) {
                world.outbox.tell(
                        node, new ToAgent.JobContext(job.id, job.user.name(), job.user.profile.account(), job.spec));
            }
        }
    }

    void endIfFinished(JobEntry job) {
        if (job.unfinished() > 0 || !job.live.isEmpty() || !world.active.remove(job)) {
            return;
        }
        job.user.jobs.remove(job);
        gated.remove(job);
        new TemporaryFiles(world, job).jobEnded();
        job.ended = world.now;
        job.retained = world.overlaps.isNeeded(job);
        job.held = false;
        job.predictedFinish = 0;
        world.schedulers.ended(job);
        world.outbox.save(job);
        world.shares.save();
        for (NodeEntry node : world.nodes.values()) {
            if (node.contexts.remove(job)) {
                world.outbox.tell(node, new ToAgent.ForgetJob(job.id));
            }
        }
        remember(Rows.of(job));
        world.outbox.add(new Effect.JobEnded(job.id));
        world.watches.ended(job);
        job.lastAsked = world.now;
        unloadWhenIdle(job);
        if (!gated.isEmpty()) {
            // From a timer, so that a long chain of skipped jobs does not become as deep a stack.
            world.after(0, () -> List.copyOf(gated).forEach(this::checkGate));
        }
    }

    void remember(Stored.JobRow row) {
        ended.put(row.summary().id(), row);
        idsByKey.put(row.key(), row.summary().id());
        if (!pruning) {
            pruning = true;
            world.after(Math.min(PRUNE_EVERY, world.history), this::pruneRegularly);
        }
    }

    void loaded(Stored.WholeJob whole) {
        String id = whole.row().summary().id();
        Stored.JobRow row = ended.get(id);
        // Two requests may have asked for it, and the first may have changed it since.
        if (!loaded.containsKey(id) && row != null) {
            JobEntry job = new Recovery(world).job(whole);
            job.lastAsked = world.now;
            loaded.put(id, job);
            if (job.retained) {
                world.overlaps.enter(job);
            }
            unloadWhenIdle(job);
        }
    }

    void prune() {
        for (Stored.JobRow row : List.copyOf(ended.values())) {
            String id = row.summary().id();
            if (row.summary().ended() + world.history < world.now) {
                ended.remove(id);
                Optional.ofNullable(loaded.remove(id)).ifPresent(world.overlaps::leave);
                idsByKey.remove(row.key());
                world.pins.forget(id);
                world.outbox.add(new Change.DeleteJob(id));
                world.outbox.add(new Effect.JobPruned(id));
            }
        }
    }

    private void pruneRegularly() {
        prune();
        pruning = !ended.isEmpty();
        if (pruning) {
            world.after(Math.min(PRUNE_EVERY, world.history), this::pruneRegularly);
        }
    }

    private void unloadWhenIdle(JobEntry job) {
        world.timers.at(job.lastAsked + KEEP_LOADED, () -> {
            if (job.ended == 0 || !job.equals(loaded.get(job.id))) {
                return;
            }
            if (world.overlaps.isNeeded(job)) {
                job.lastAsked = world.now;
            }
            if (world.now < job.lastAsked + KEEP_LOADED) {
                unloadWhenIdle(job);
                return;
            }
            loaded.remove(job.id);
            world.overlaps.leave(job);
            if (job.retained) {
                job.retained = false;
                world.outbox.save(job);
            }
        });
    }

    void checkGate(JobEntry job) {
        checkGate(job, true);
    }

    /** @param minding false for a restored job that was under way, for which the others that use its files wait */
    void checkGate(JobEntry job, boolean minding) {
        if (!gated.contains(job)) {
            return;
        }
        boolean waits = false;
        for (String id : job.started > 0 ? List.<String>of() : job.spec.after()) {
            JobSummary earlier = summary(id);
            if (earlier != null && earlier.ended() > 0 && earlier.state().endedBadly()) {
                String reason = "comes after job " + id + ", which "
                        + (earlier.state() == State.FAILED
                                ? "failed"
                                : "was " + earlier.state().word());
                job.graph.tasks.stream()
                        .filter(task -> !task.state.ended())
                        .forEach(task -> world.tasks.settle(job, task, State.SKIPPED, reason));
                endIfFinished(job);
                return;
            }
            waits |= earlier != null && earlier.ended() == 0;
        }
        if (!waits && !(minding && world.overlaps.holdsBack(job))) {
            gated.remove(job);
            job.gated = false;
            world.outbox.save(job);
            world.schedulers.offer(job);
            world.granter.lookAgain();
        }
    }
}
