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
        List<String> gpuModels) {
    public enum Outcome {
        DONE,
        FAILED,
        /** Taken off its node with its state saved. */
        SAVED,
        /** Taken off its node, or gone down with it, with nothing saved. */
        LOST
    }
}
