package org.dandori.policy;

import java.util.List;
import java.util.Set;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * A task and how far it has come.
 *
 * @param index its place in {@link JobView#tasks}
 * @param spec its row of the table
 * @param attempts how many have been granted so far
 * @param runs the attempts now on a node (two, when a copy races); for a task that is done, the one that counted
 * @param barred nodes that it must not be claimed on, such as those that lack its program
 * @param mustLeave whether the manager wants its node back and waits for a {@link Claim.Purpose#MOVE} claim
 * @param parent the task that added it at run time, if one did
 */
public record TaskView(
        int index,
        Task spec,
        Phase phase,
        int attempts,
        List<Run> runs,
        Set<String> barred,
        boolean mustLeave,
        @Nullable String parent) {
    public TaskView {
        runs = List.copyOf(runs);
        barred = Set.copyOf(barred);
    }

    /** A task that has never run. */
    public static TaskView fresh(int index, Task spec, boolean ready) {
        return new TaskView(index, spec, ready ? Phase.READY : Phase.BLOCKED, 0, List.of(), Set.of(), false, null);
    }

    public String id() {
        return spec.id();
    }

    /** Whether it needs a {@link Claim.Purpose#START} claim to get any further. */
    public boolean waits() {
        return phase == Phase.BLOCKED || phase == Phase.READY;
    }

    public boolean ended() {
        return phase == Phase.DONE || phase == Phase.DROPPED;
    }

    /** Whether the node takes new tasks, meets this one's requirements and, once empty, holds one of its processes. */
    public boolean canUse(Node node) {
        return node.open()
                && node.holds(spec)
                && !barred.contains(node.name())
                && spec.requires().admits(node.name(), node.arch(), node.os(), node.group(), node.labels());
    }

    /** A task's state, as far as placing it is concerned. */
    public enum Phase {
        /** A dependency is not done. */
        BLOCKED,
        /** Could start now; also after a failed or lost attempt, or when parked at the manager. */
        READY,
        RUNNING,
        /** Running, but waiting for tasks it added: it keeps its memory and lends its CPUs. */
        JOINING,
        /** Frozen on its node, or held by its user. It resumes without a claim. */
        SUSPENDED,
        DONE,
        /** Failed for good, skipped or cancelled. */
        DROPPED
    }

    /**
     * One attempt.
     *
     * @param nodes one for each rank
     * @param start when it began, on the clock of {@link JobView#now}
     * @param seconds how long it took once it has ended; 0 before
     * @param gpus for each rank, the places of its devices in {@link Node#gpus}; empty for a task without any
     * @param idle for one that has not ended, the seconds that it was frozen before it last thawed, and those that its
     *     inputs should take to arrive
     */
    public record Run(List<String> nodes, double start, double seconds, List<List<Integer>> gpus, double idle) {
        public Run {
            nodes = List.copyOf(nodes);
            gpus = List.copyOf(gpus);
        }

        public Run(List<String> nodes, double start, double seconds, List<List<Integer>> gpus) {
            this(nodes, start, seconds, gpus, 0);
        }

        public Run(List<String> nodes, double start, double seconds) {
            this(nodes, start, seconds, List.of());
        }

        /** How long it has been computing by then; below 0 while its inputs should still be on their way. */
        public double elapsed(double now) {
            return Math.max(0, now - start) - idle;
        }

        /** The places of one rank's devices; none where they are not known. */
        public List<Integer> gpusOf(int rank) {
            return rank < gpus.size() ? gpus.get(rank) : List.of();
        }
    }
}
