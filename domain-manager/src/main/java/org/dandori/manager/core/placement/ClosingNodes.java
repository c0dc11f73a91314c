package org.dandori.manager.core.placement;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.dandori.internal.text.Durations;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.World;
import org.dandori.policy.Closure;
import org.dandori.table.Migrate;

/** Keeps a task off the nodes that would close before it ends, for as long as it would end sooner on the others. */
final class ClosingNodes {
    /** The other nodes may close, go or fill up meanwhile. */
    private static final double SECONDS_BETWEEN_REVIEWS = 60;

    private ClosingNodes() {}

    /** Whether the task is now kept off one of the nodes that were found for it, so that others must be looked for. */
    static boolean keepOff(World world, ClaimQueues queues, TaskEntry task, List<NodeEntry> found) {
        // A task that saves its state takes with it what it did before closing time.
        if (task.length == 0
                || task.like().migrate() == Migrate.CHECKPOINT
                || (task.like().migrate() == Migrate.SNAPSHOT
                        && found.stream().allMatch(node -> node.inventory().snapshots()))
                || found.stream().noneMatch(node -> closesFirst(node, task, world.now))) {
            return false;
        }
        double elsewhere = secondsElsewhere(world, task, queues.of(task.job).ready);
        Set<String> later = world.nodes.values().stream()
                .filter(node -> closesFirst(node, task, world.now)
                        && requireNonNull(node.closure(world.now)).stretch(seconds(task, node)) > elsewhere)
                .map(node -> node.name)
                .collect(Collectors.toSet());
        if (found.stream().noneMatch(node -> later.contains(node.name))) {
            return false;
        }
        if (task.closingNodes.isEmpty()) {
            world.after(SECONDS_BETWEEN_REVIEWS, () -> {
                task.closingNodes = Set.of();
                if (task.ready()) {
                    queues.update(task);
                }
            });
        }
        task.closingNodes = later;
        queues.update(task);
        return true;
    }

    /** For {@code why}; empty if the task is not kept off the node. */
    static String obstacle(TaskEntry task, NodeEntry node, double now) {
        Closure closure = node.closure(now);
        return closure == null || !task.closingNodes.contains(node.name)
                ? ""
                : "closes in " + Durations.format(Math.floor(closure.start())) + ", and the task takes about "
                        + Durations.format(Math.ceil(seconds(task, node))) + " there, so it ends sooner elsewhere";
    }

    private static boolean closesFirst(NodeEntry node, TaskEntry task, double now) {
        Closure closure = node.closure(now);
        return closure != null && seconds(task, node) > closure.start();
    }

    private static double seconds(TaskEntry task, NodeEntry node) {
        return task.length / node.speed();
    }

    /** When it would end on the nodes that stay open, behind what runs there and the rest of its job's ready tasks. */
    private static double secondsElsewhere(World world, TaskEntry task, int ready) {
        Set<String> unfit = task.job.unfit.nodes(task);
        long places = 0;
        long taken = 0;
        double speeds = 0;
        for (NodeEntry node : world.nodes.values()) {
            if (node.open() && node.suits(task) && !unfit.contains(node.name) && !closesFirst(node, task, world.now)) {
                int all = node.capacity().count(node.demand(task.spec()));
                places += all;
                taken += all - node.free().count(node.demand(task.spec()));
                speeds += all * node.speed();
            }
        }
        if (places < task.like().ranks()) {
            return Double.POSITIVE_INFINITY;
        }
        double rounds = Math.ceil((taken + (double) ready * task.like().ranks()) / places);
        return rounds * task.length * places / speeds;
    }
}
