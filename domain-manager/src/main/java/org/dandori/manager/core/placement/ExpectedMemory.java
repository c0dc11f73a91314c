package org.dandori.manager.core.placement;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.dandori.internal.text.Sizes;
import org.dandori.manager.core.state.JobPeaks;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.Reservation;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.World;

/**
 * Lets the memory that tasks are {@linkplain JobPeaks expected} to take guide where they start. As that is a guess, it
 * is neither charged nor enforced, and it keeps a task waiting only for tasks that are running.
 */
final class ExpectedMemory {
    private final World world;

    /** The nodes with less than so much memory, as found at one moment, in which a whole job may be sorted. */
    private final Map<Long, Set<String>> smaller = new HashMap<>();

    private double foundAt;

    ExpectedMemory(World world) {
        this.world = world;
    }

    /** Whether the task is expected not to fit beside what runs on the node. */
    static boolean overfills(TaskEntry task, NodeEntry node) {
        long wanted = Math.max(task.like().memory(), task.expectedMemory());
        // Room that cost someone their work is used.
        if (wanted == 0 || (task.reservation != null && task.reservation.kind != Reservation.Kind.TURN)) {
            return false;
        }
        boolean willFree = false;
        long left = node.free().memory() - keptAhead(task, node);
        for (LiveRun run : node.runs) {
            if (isInTheWay(run, task)) {
                left -= run.attempt.task.expectedMemory();
                willFree |= run.attempt.task.expectedMemory() > 0 || run.charged.memory() > 0;
            }
        }
        return willFree && left < wanted;
    }

    /** A frozen or waiting task may never end, and no guess holds up a higher priority. */
    private static boolean isInTheWay(LiveRun run, TaskEntry task) {
        return run.predecessor == null
                && !run.attempt.frozen()
                && !run.attempt.awaiting.get()
                && run.node.rank(run.user()) >= run.node.rank(task.job.user);
    }

    private static long keptAhead(TaskEntry task, NodeEntry node) {
        long kept = 0;
        for (Reservation reservation : node.reservations) {
            if (reservation.task.equals(task)) {
                break;
            }
            kept += node.rank(reservation.task.job.user) < node.rank(task.job.user)
                    ? 0
                    : reservation.task.expectedMemory();
        }
        return kept;
    }

    /** For {@code why}; empty if no guess keeps the task off the node. */
    static String obstacle(TaskEntry task, NodeEntry node) {
        long has = node.capacity().memory();
        if (overfills(task, node)) {
            long others = node.runs.stream()
                    .filter(run -> isInTheWay(run, task))
                    .mapToLong(run -> run.attempt.task.expectedMemory())
                    .sum();
            return "busy: of its " + Sizes.format(has) + " of memory, its tasks are expected to take "
                    + Sizes.format(node.usedMemory + others);
        }
        JobPeaks.Expected expected = task.job.peaks.expected(task.like());
        return expected.close() && expected.bytes() > has
                ? "has only " + Sizes.format(has) + " of memory, so a larger node is preferred"
                : "";
    }

    /** The nodes that the task is expected to overfill all by itself, provided that another could take it. */
    Set<String> nodesTooSmall(TaskEntry task, Set<String> avoided) {
        JobPeaks.Expected expected = task.job.peaks.expected(task.like());
        if (!expected.close() || !task.live().isEmpty()) {
            return Set.of();
        }
        if (foundAt != world.now) {
            smaller.clear();
            foundAt = world.now;
        }
        Set<String> small = smaller.computeIfAbsent(
                expected.bytes(),
                bytes -> world.nodes.values().stream()
                        .filter(node -> node.capacity().memory() < bytes)
                        .map(node -> node.name)
                        .collect(Collectors.toSet()));
        boolean hasChoice = !small.isEmpty()
                && world.nodes.values().stream()
                        .anyMatch(node -> node.open()
                                && !small.contains(node.name)
                                && !avoided.contains(node.name)
                                && node.suits(task));
        return hasChoice ? small : Set.of();
    }
}
