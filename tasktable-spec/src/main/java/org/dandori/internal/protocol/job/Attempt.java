package org.dandori.internal.protocol.job;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One try at a task.
 *
 * @param number from 1
 * @param placements one for each rank
 * @param start when its processes were granted their room
 * @param end when the last of them was known to have ended; 0 while it lasts
 * @param ending of the rank that decided it; null while it lasts
 * @param copy whether it was started to race another
 * @param eviction why the manager took it off its node, if it did
 * @param pauses the latest spells that it spent frozen
 * @param resumed whether it went on from saved state
 * @param lostSeconds the saved work that was given up when it started, as its node cannot restore it
 */
public record Attempt(
        int number,
        List<Placement> placements,
        double start,
        double end,
        @Nullable Ending ending,
        boolean copy,
        String eviction,
        List<Pause> pauses,
        boolean resumed,
        double lostSeconds) {
    public List<String> nodes() {
        return placements.stream().map(Placement::node).toList();
    }

    /** The devices of each rank; empty for an attempt without any. */
    public List<List<Integer>> gpus() {
        return placements.isEmpty() || placements.get(0).gpus().isEmpty()
                ? List.of()
                : placements.stream().map(Placement::gpus).toList();
    }

    /** How long it has run, without the time it spent frozen and, once it has ended, without staging. */
    public double seconds(double now) {
        return ending != null ? ending.seconds() : Math.max(0, now - start - pausedSeconds(now));
    }

    public double pausedSeconds(double now) {
        double until = end > 0 ? end : now;
        return pauses.stream()
                .mapToDouble(pause -> (pause.end() > 0 ? pause.end() : until) - pause.start())
                .sum();
    }

    /**
     * @param run names its logs
     * @param gpus the places of its devices in the node's list
     */
    public record Placement(String node, long run, List<Integer> gpus) {
        public Placement(String node, long run) {
            this(node, run, List.of());
        }
    }

    /** @param end 0 while it lasts */
    public record Pause(double start, double end) {}
}
