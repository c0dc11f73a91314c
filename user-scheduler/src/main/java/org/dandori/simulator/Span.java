package org.dandori.simulator;

import java.util.List;

/**
 * One run of a task on one node, for a chart or a table.
 *
 * @param start when it got its room
 * @param computing when its inputs were there
 * @param gpuModels one for each of its devices
 */
public record Span(
        String job,
        String task,
        String kind,
        String node,
        int cpus,
        double start,
        double computing,
        double finish,
        Outcome outcome,
        List<String> gpuModels,
        List<Freeze> freezes) {
    /** One that was never frozen. */
    public Span(
            String job,
            String task,
            String kind,
            String node,
            int cpus,
            double start,
            double computing,
            double finish,
            Outcome outcome,
            List<String> gpuModels) {
        this(job, task, kind, node, cpus, start, computing, finish, outcome, gpuModels, List.of());
    }

    /** A time for which the manager had it stand still. */
    public record Freeze(double start, double finish) {}

    public boolean isFrozenAt(double time) {
        return freezes.stream().anyMatch(freeze -> freeze.start() <= time && time < freeze.finish());
    }

    public enum Outcome {
        DONE,
        FAILED,
        /** Taken off its node with its state saved. */
        SAVED,
        /** Taken off its node, or gone down with it, with nothing saved. */
        LOST
    }
}
