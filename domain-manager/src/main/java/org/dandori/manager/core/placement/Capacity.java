package org.dandori.manager.core.placement;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.dandori.manager.core.lifecycle.Hook;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.state.Amount;
import org.dandori.manager.core.state.GpuRoom;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.Reservation;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;
import org.dandori.policy.Claim;
import org.dandori.policy.Target;
import org.dandori.table.Task;

/** Counts what runs use of their nodes, and finds room for a claim. */
public final class Capacity {
    /** The node may now serve claims that it could not before. */
    final Hook<NodeEntry> freed = new Hook<>();

    private final World world;
    private final Shares shares;
    private final Standings standings;

    /** The open nodes with a free CPU, in the order that they came free, which knows nothing of speed. */
    private final Set<NodeEntry> free = new LinkedHashSet<>();

    public Capacity(World world, Hooks hooks, Shares shares, Standings standings) {
        this.standings = standings;
        this.world = world;
        this.shares = shares;
        hooks.runChanged.listen(this::account);
    }

    public boolean any() {
        return !free.isEmpty();
    }

    public Collection<NodeEntry> freeNodes() {
        return free;
    }

    private void account(LiveRun run) {
        Amount due = run.due();
        Amount more = due.minus(run.charged);
        if (more.equals(Amount.NONE)) {
            return;
        }
        shares.charge(run, more);
        run.charged = due;
        NodeEntry node = run.node;
        node.usedCpus += more.cpus();
        node.usedMemory += more.memory();
        node.usedGpus += more.gpus();

        standings.charge(run, more);
        if (more.cpus() < 0 || more.memory() < 0 || more.gpus() < 0) {
            changed(node);
        } else {
            list(node);
        }
    }

    /** The node has more room, or other traits. */
    public void changed(NodeEntry node) {
        list(node);
        freed.send(node);
        world.requestGrants();
    }

    /** One node for each rank, or nothing if they do not all fit now. */
    public List<NodeEntry> find(TaskEntry task, ClaimSet.Shape shape, Target target) {
        // A task that moves takes its resources with it.
        if (!task.spec().uses().isEmpty()
                && shape.purpose() != Claim.Purpose.MOVE
                && world.resources.lackedBy(task) != null) {
            return List.of();
        }
        int wanted = task.like().ranks();
        List<NodeEntry> found = new ArrayList<>(1);
        for (NodeEntry node : candidates(target, free)) {
            if (inGroup(target, node)
                    && shape.allows(task, node)
                    && !ExpectedMemory.overfills(task, node)
                    && (task.reservation != null
                            || !(awaitsThaw(task.job.user, node) || isKeptForThaw(task.job.user, node)))) {
                int fit =
                        Math.min(task.mostRanksOnANode(), available(node, task).count(node.demand(task.spec())));
                found.addAll(Collections.nCopies(Math.min(fit, wanted - found.size()), node));
                if (found.size() == wanted) {
                    return found;
                }
            }
        }
        return List.of();
    }

    /** Another node for a task that would lose its work on those found, if one has room; otherwise those. */
    List<NodeEntry> preferKeepingWork(TaskEntry task, ClaimSet.Shape shape, List<NodeEntry> found) {
        if (found.size() == 1 && !SnapshotNodes.keepsWork(task, found.get(0))) {
            for (NodeEntry node : free) {
                if (SnapshotNodes.keepsWork(task, node)
                        && inGroup(shape.target(), node)
                        && !find(task, shape, Target.node(node.name)).isEmpty()) {
                    return List.of(node);
                }
            }
        }
        return found;
    }

    /** The nodes of the claim's target that could run the task once they had room. */
    List<NodeEntry> eligibleNodes(TaskEntry task, ClaimSet.Shape shape) {
        return candidates(shape.target(), world.nodes.values()).stream()
                .filter(node -> inGroup(shape.target(), node) && shape.allows(task, node))
                .toList();
    }

    /** What is free for this task, less what is reserved for those ahead of it. */
    public static Amount available(NodeEntry node, TaskEntry task) {
        Amount left = node.free();
        GpuRoom gpus = node.gpus.room();
        for (Reservation reservation : node.reservations) {
            if (reservation.task.equals(task)) {
                break;
            }
            if (!reservation.holdsBack(task, node)) {
                continue;
            }
            Amount kept = reservation.on(node).withGpus(0);
            boolean hasGpus = gpus.reserve(reservation, node);
            // While it lacks memory or a GPU, keeping CPUs idle would bring its start no nearer.
            boolean lacksOther =
                    reservation.kind == Reservation.Kind.TURN && !(hasGpus && left.covers(kept.withCpus(0)));
            left = left.minus(lacksOther ? kept.withCpus(0) : kept);
        }
        return gpus.limit(left, task);
    }

    static Amount total(Task task, List<NodeEntry> nodes) {
        Amount total = Amount.NONE;
        for (NodeEntry node : nodes) {
            total = total.plus(node.demand(task));
        }
        return total;
    }

    /** A user's frozen tasks get their node's CPUs before that user's new ones, unless those are reserved already. */
    private static boolean awaitsThaw(UserEntry user, NodeEntry node) {
        if (!user.hasInterrupted()) {
            return false;
        }
        for (LiveRun run : node.runs) {
            LiveAttempt attempt = run.attempt;
            if ((user.frozen.contains(attempt) || user.reclaiming.contains(attempt))
                    && !attempt.suspendedByUser()
                    && attempt.stop() == null
                    && attempt.runs.stream().allMatch(rank -> rank.node.open())
                    && user.quota().covers(attempt.amount())) {
                return true;
            }
        }
        return false;
    }

    /** Whether a frozen task that the user does not outrank has the first call on the node's CPUs. */
    static boolean isKeptForThaw(UserEntry user, NodeEntry node) {
        return !node.firstCalls.isEmpty()
                && node.firstCalls.stream().anyMatch(attempt -> node.rank(attempt.job.user) >= node.rank(user));
    }

    private static boolean inGroup(Target target, NodeEntry node) {
        return !(target instanceof Target.Group group) || group.name().equals(node.group());
    }

    private Collection<NodeEntry> candidates(Target target, Collection<NodeEntry> otherwise) {
        return target instanceof Target.Nodes named ? world.nodesNamed(named.names()) : otherwise;
    }

    private void list(NodeEntry node) {
        if (node.open() && node.usedCpus < node.inventory().cpus()) {
            free.add(node);
        } else {
            free.remove(node);
        }
        world.changedNodes.add(node);
    }
}
