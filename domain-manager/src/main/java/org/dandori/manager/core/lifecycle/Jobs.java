package org.dandori.manager.core.lifecycle;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.Origin;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;
import org.jspecify.annotations.Nullable;

/** The jobs, from opening to leaving the history. Of an ended job only its row stays in memory. */
public final class Jobs {
    private static final double KEEP_LOADED = 60;
    private static final double PRUNE_EVERY = 3600;

    private final World world;
    private final Hooks hooks;
    private final Map<String, JobEntry> loaded = new HashMap<>();
    private final Map<String, String> idsByKey = new HashMap<>();
    private boolean pruning;

    /** By id, which for numbers is oldest first. */
    public final NavigableMap<String, Stored.JobRow> ended =
            new TreeMap<>(Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()));

    public Jobs(World world, Hooks hooks) {
        this.world = world;
        this.hooks = hooks;
    }

    /** Gives the user's jobs, which have all ended, to the alias. Returns their ids. */
    public List<String> renameUser(String name, String alias) {
        List<String> ids = new ArrayList<>();
        for (Map.Entry<String, Stored.JobRow> each : ended.entrySet()) {
            if (each.getValue().summary().user().equals(name)) {
                JobEntry job = loaded.get(each.getKey());
                each.setValue(job == null ? each.getValue().withUser(alias) : job.toRow());
                idsByKey.remove(each.getValue().key(), each.getKey());
                world.out.add(new Change.PutJob(each.getValue()));
                ids.add(each.getKey());
            }
        }
        return ids;
    }

    public @Nullable String idOfKey(String key) {
        return idsByKey.get(key);
    }

    public @Nullable JobSummary summary(String id) {
        JobEntry job = loaded.get(id);
        if (job != null) {
            return job.summary();
        }
        Stored.JobRow row = ended.get(id);
        return row == null ? null : row.summary();
    }

    /** Empty unless the job is unfinished. */
    public Optional<JobEntry> active(String id) {
        return Optional.ofNullable(loaded.get(id)).filter(world.active::contains);
    }

    /** Null if its tasks have to be read from the store first. */
    public @Nullable JobEntry use(String id) {
        JobEntry job = loaded.get(id);
        if (job != null) {
            job.lastAsked = world.now;
        }
        return job;
    }

    /** Makes a new, restored or retried job one that is served, once {@link JobWaits} lets it. */
    public void open(JobEntry job) {
        loaded.put(job.id, job);
        idsByKey.put(job.key, job.id);
        ended.remove(job.id);
        if (job.hasEnded()) {
            job.idleSeconds.set(job.idleSeconds.get() + Math.max(0, world.now - job.ended.get()));
        }
        job.ended.set(0.0);
        if (world.active.add(job)) {
            job.user.jobs.add(job);
        }
        job.retained.set(false);
        hooks.jobOpened.send(job);
    }

    /** More has been found out about the job's folder. */
    public void setOrigin(JobEntry job, String mark, Origin origin) {
        job.spec = job.spec.withOrigin(mark, origin);
        world.out.add(new Change.PutSpec(job.id, job.spec));
        for (NodeEntry node : world.nodes.values()) {
            if (node.contexts.contains(job)) {
                world.out.tell(node, job.context());
            }
        }
    }

    public void endIfFinished(JobEntry job) {
        if (job.unfinished() > 0 || !job.live.isEmpty() || !world.active.remove(job)) {
            return;
        }
        job.user.jobs.remove(job);
        job.ended.set(world.now);
        job.retained.set(hooks.jobIsNeeded.ask(job));
        job.suspended.set(false);
        job.predictedFinish = 0;
        hooks.jobEnded.send(job);
        for (NodeEntry node : world.nodes.values()) {
            if (node.contexts.remove(job)) {
                world.out.tell(node, new ToAgent.ForgetJob(job.id));
            }
        }
        remember(job.toRow());
        world.out.add(new Effect.JobEnded(job.id));
        keepAWhile(job);
    }

    public void remember(Stored.JobRow row) {
        ended.put(row.summary().id(), row);
        // A key begins with the name that its user had, and is no longer theirs once another has that name.
        if (!UserEntry.isAlias(row.summary().user())) {
            idsByKey.put(row.key(), row.summary().id());
        }
        if (!pruning) {
            pruning = true;
            world.after(Math.min(PRUNE_EVERY, world.history.get()), this::pruneRegularly);
        }
    }

    /** Whether the job has ended and its tasks are only in the store. */
    public boolean isArchived(String id) {
        return ended.containsKey(id) && !loaded.containsKey(id);
    }

    /** An ended job has been read back. */
    public void keepAWhile(JobEntry job) {
        job.lastAsked = world.now;
        loaded.put(job.id, job);
        unloadWhenIdle(job);
    }

    public void prune() {
        for (Stored.JobRow row : List.copyOf(ended.values())) {
            String id = row.summary().id();
            if (row.summary().ended() + world.history.get() < world.now) {
                ended.remove(id);
                JobEntry job = loaded.remove(id);
                if (job != null) {
                    job.stopStoring();
                    hooks.jobUnloaded.send(job);
                }
                idsByKey.remove(row.key(), id);
                hooks.jobPruned.send(id);
                world.out.add(new Change.DeleteJob(id));
                world.out.add(new Effect.JobPruned(id));
            }
        }
    }

    private void pruneRegularly() {
        prune();
        pruning = !ended.isEmpty();
        if (pruning) {
            world.after(Math.min(PRUNE_EVERY, world.history.get()), this::pruneRegularly);
        }
    }

    private void unloadWhenIdle(JobEntry job) {
        world.timers.at(job.lastAsked + KEEP_LOADED, () -> {
            if (!job.hasEnded() || !job.equals(loaded.get(job.id))) {
                return;
            }
            if (hooks.jobIsNeeded.ask(job)) {
                job.lastAsked = world.now;
            }
            if (world.now < job.lastAsked + KEEP_LOADED) {
                unloadWhenIdle(job);
                return;
            }
            loaded.remove(job.id);
            hooks.jobUnloaded.send(job);
            job.retained.set(false);
        });
    }
}
