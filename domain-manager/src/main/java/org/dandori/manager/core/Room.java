package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.dandori.policy.Target;
import org.dandori.table.Task;

/** Counts what runs hold, finds room for a claim, and wakes the claims that new room could serve. */
final class Room {
    private final World world;

    /** The open nodes with a free CPU, in the order that they came free, which knows nothing of speed. */
    private final Set<NodeEntry> free = new LinkedHashSet<>();

    /** Sleeping buckets that any change may help. */
    private final Set<Bucket> sleepers = new LinkedHashSet<>();

    Room(World world) {
        this.world = world;
    }

    boolean any() {
        return !free.isEmpty();
    }

    Collection<NodeEntry> freeNodes() {
        return free;
    }

    /** Brings what the run is counted as holding up to date. */
    void account(Run run) {
        Amount due = run.due();
        Amount more = due.minus(run.charged);
        if (more.equals(Amount.NONE)) {
            return;
        }
        run.charged = due;
        NodeEntry node = run.node;
        node.usedCpus += more.cpus();
        node.usedMemory += more.memory();
        run.gpus.forEach(gpu -> node.usedGpus.set(gpu, due.gpus() > 0));
        world.shares.charge(run.user(), more, run.speed);
        if (more.cpus() < 0 || more.memory() < 0 || more.gpus() < 0) {
            changed(node);
        } else {
            list(node);
        }
    }

    /** The node may now serve claims that it could not before. */
    void changed(NodeEntry node) {
        list(node);
        wake(node.sleepers);
        wake(sleepers);
        world.granter.lookAgain();
    }

    /** A setting changed that any claim may depend on. */
    void wakeAll() {
        world.active.forEach(job -> job.queue.wakeAll());
        world.granter.lookAgain();
    }

    /** @param onItsNodes only room on the nodes that it names would help */
    void sleep(Bucket bucket, boolean onItsNodes) {
        bucket.job.queue.sleep(bucket);
        if (onItsNodes && bucket.shape.target() instanceof Target.Nodes) {
            candidates(bucket.shape.target(), free).forEach(node -> node.sleepers.add(bucket));
        } else {
            sleepers.add(bucket);
        }
    }

    void forget(Bucket bucket) {
        if (!sleepers.remove(bucket) && bucket.shape.target() instanceof Target.Nodes) {
            candidates(bucket.shape.target(), free).forEach(node -> node.sleepers.remove(bucket));
        }
    }

    /** One node for each rank, or nothing if they do not all fit now. */
    List<NodeEntry> find(JobEntry job, TaskEntry task, Bucket.Shape shape, Target target) {
        int wanted = task.spec.ranks();
        List<NodeEntry> found = new ArrayList<>(1);
        for (NodeEntry node : candidates(target, free)) {
            if (inGroup(target, node)
                    && eligible(job, task, shape, node)
                    && (task.hold != null || !awaitsThaw(job.user, node))) {
                int fit = available(node, job.user, task).count(node.demand(task.spec));
                found.addAll(Collections.nCopies(Math.min(fit, wanted - found.size()), node));
                if (found.size() == wanted) {
                    return found;
                }
            }
        }
        return List.of();
    }

    /** The nodes of the claim's target that could run the task once they had room. */
    List<NodeEntry> eligibleNodes(JobEntry job, TaskEntry task, Bucket.Shape shape) {
        return candidates(shape.target(), world.nodes.values()).stream()
                .filter(node -> inGroup(shape.target(), node) && eligible(job, task, shape, node))
                .toList();
    }

    static boolean eligible(JobEntry job, TaskEntry task, Bucket.Shape shape, NodeEntry node) {
        return node.open() && !shape.avoid().contains(node.name) && suits(job, task, node);
    }

    /** Whether the node, open and empty, could run one of the task's processes. */
    static boolean suits(JobEntry job, TaskEntry task, NodeEntry node) {
        return suitsOnceUpgraded(job, task, node) && job.abilityNeeds.areMetBy(node, task.spec);
    }

    /** As {@link #suits}, whatever its agent's release. That is as much as a policy can know. */
    static boolean suitsOnceUpgraded(JobEntry job, TaskEntry task, NodeEntry node) {
        return node.accepts(job.user)
                && node.meets(task.spec)
                && node.capacity().covers(node.demand(task.spec));
    }

    /** What is free for this task, less what is held for those ahead of it. */
    static Amount available(NodeEntry node, UserEntry user, TaskEntry task) {
        Amount left = node.free();
        for (Hold hold : node.holds) {
            if (hold.task.equals(task)) {
                break;
            }
            if (hold.kind != Hold.Kind.MOVE && hold.priority < user.priority()) {
                continue;
            }
            Amount kept = hold.on(node);
            // While it lacks memory or a GPU, keeping CPUs idle would bring its start no nearer.
            boolean lacksOther = hold.kind == Hold.Kind.TURN && !left.covers(kept.withCpus(0));
            left = left.minus(lacksOther ? kept.withCpus(0) : kept);
        }
        return left;
    }

    static Amount total(Task task, List<NodeEntry> nodes) {
        Amount total = Amount.NONE;
        for (NodeEntry node : nodes) {
            total = total.plus(node.demand(task));
        }
        return total;
    }

    /** A user's frozen tasks get their node's CPUs before that user's new ones, unless those are held already. */
    private static boolean awaitsThaw(UserEntry user, NodeEntry node) {
        if (!user.hasInterrupted()) {
            return false;
        }
        for (Run run : node.runs) {
            LiveAttempt attempt = run.attempt;
            if ((user.frozen.contains(attempt) || user.rejoining.contains(attempt))
                    && !attempt.heldByUser()
                    && attempt.stop == null
                    && attempt.runs.stream().allMatch(rank -> rank.node.open())
                    && user.quota().covers(attempt.amount())) {
                return true;
            }
        }
        return false;
    }

    private static boolean inGroup(Target target, NodeEntry node) {
        return !(target instanceof Target.Group group) || group.name().equals(node.group());
    }

    private Collection<NodeEntry> candidates(Target target, Collection<NodeEntry> otherwise) {
        if (!(target instanceof Target.Nodes named)) {
            return otherwise;
        }
        List<NodeEntry> nodes = new ArrayList<>(named.names().size());
        for (String name : named.names()) {
            NodeEntry node = world.nodes.get(name);
            if (node != null) {
                nodes.add(node);
            }
        }
        return nodes;
    }

    private void list(NodeEntry node) {
        if (node.open() && node.usedCpus < node.inventory.cpus()) {
            free.add(node);
        } else {
            free.remove(node);
        }
        world.schedulers.nodeChanged(node);
    }

    private static void wake(Set<Bucket> buckets) {
        if (!buckets.isEmpty()) {
            List.copyOf(buckets).forEach(bucket -> bucket.job.queue.wake(bucket));
            buckets.clear();
        }
    }
}
