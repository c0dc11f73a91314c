package org.dandori.manager.core.placement;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.dandori.manager.core.lifecycle.Hook;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.PerJob;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.World;
import org.dandori.policy.Target;

/** Keeps every job's queue in step with its tasks, and wakes the claims that found no room when some comes free. */
public final class ClaimQueues {
    /** A claim for a ring has become ready. */
    public final Hook<TaskEntry> ringWanted = new Hook<>();
    /** A claim that another part was finding a node for no longer stands. */
    public final Hook<TaskEntry> delegationEnded = new Hook<>();

    /** One of the job's claims may have become possible to grant. */
    final Hook<JobEntry> roomWanted = new Hook<>();

    final SnapshotNodes snapshotNodes;

    private final World world;
    private final PerJob<ClaimQueue> queues;
    /** Those that any change may help. */
    private final Set<ClaimSet> asleep = new LinkedHashSet<>();

    private final Map<NodeEntry, Set<ClaimSet>> asleepOn = new HashMap<>();

    public ClaimQueues(World world, Hooks hooks, Capacity capacity) {
        this.world = world;
        snapshotNodes = new SnapshotNodes(world, this);
        queues = new PerJob<>(job -> new ClaimQueue(world, this, job));
        hooks.jobOpened.listen(job -> of(job).open());
        hooks.taskChanged.listen(this::update);
        hooks.attemptStarting.listen(attempt -> of(attempt.job).granted(attempt));
        hooks.attemptRecalled.listen(attempt -> of(attempt.job).recalled(attempt));
        hooks.nodeFoundUnfit.listen(job -> of(job).wakeAll());
        capacity.freed.listen(node -> {
            wake(asleepOn.getOrDefault(node, Set.of()));
            asleepOn.remove(node);
            wake(asleep);
        });
    }

    public ClaimQueue of(JobEntry job) {
        return queues.of(job);
    }

    public void update(TaskEntry task) {
        of(task.job).update(task);
    }

    /** A setting changed that any claim may depend on. */
    public void wakeAll() {
        world.active.forEach(job -> of(job).wakeAll());
        world.requestGrants();
    }

    public boolean waitsOn(NodeEntry node) {
        return !asleepOn.getOrDefault(node, Set.of()).isEmpty();
    }

    /** @param onItsNodes only room on the nodes that it names would help */
    void sleep(ClaimSet set, boolean onItsNodes) {
        set.queue.sleep(set);
        if (onItsNodes && set.shape.target() instanceof Target.Nodes nodes) {
            world.nodesNamed(nodes.names())
                    .forEach(node -> asleepOn.computeIfAbsent(node, unused -> new LinkedHashSet<>())
                            .add(set));
        } else {
            asleep.add(set);
        }
    }

    void woken(ClaimSet set) {
        if (!asleep.remove(set) && set.shape.target() instanceof Target.Nodes nodes) {
            world.nodesNamed(nodes.names())
                    .forEach(node -> Optional.ofNullable(asleepOn.get(node)).ifPresent(sets -> sets.remove(set)));
        }
    }

    private static void wake(Set<ClaimSet> sets) {
        if (!sets.isEmpty()) {
            List.copyOf(sets).forEach(set -> set.queue.wake(set));
        }
    }
}
