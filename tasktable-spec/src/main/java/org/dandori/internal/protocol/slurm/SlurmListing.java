package org.dandori.internal.protocol.slurm;

import java.util.List;
import org.dandori.internal.slurm.Conditions;
import org.dandori.internal.slurm.SlurmJob;
import org.jspecify.annotations.Nullable;

/**
 * One job, as Slurm's commands show it.
 *
 * @param nodes how many each element takes, and {@code cpus} on all of them
 * @param limit seconds; 0 for none
 * @param throttle the most elements that run at once; 0 for no limit
 * @param details null unless asked for
 */
public record SlurmListing(
        long job,
        String user,
        String name,
        String partition,
        double submitted,
        int nodes,
        int cpus,
        double limit,
        int throttle,
        List<Element> elements,
        @Nullable Details details) {
    /**
     * @param job without the script's text
     * @param size how many elements it has
     * @param memory bytes on each node, like {@code gpus}
     * @param conditions as they are now
     */
    public record Details(
            SlurmJob job,
            int size,
            String folder,
            String host,
            long memory,
            int gpus,
            boolean requeue,
            Conditions conditions) {}

    /**
     * One element, or several that have never run and are alike.
     *
     * @param indexes empty outside an array
     * @param number its own; the job's for several
     * @param reason one word of Slurm's; empty for none
     * @param last null unless it is running, or has run and ended
     */
    public record Element(
            String indexes,
            long number,
            SlurmState state,
            String reason,
            double end,
            int restarts,
            @Nullable Run last) {
        public Element withIndexes(String others, long otherNumber) {
            return new Element(others, otherNumber, state, reason, end, restarts, last);
        }
    }

    /**
     * @param seconds without the time that it was frozen
     * @param message Dandori's own words for a failure
     */
    public record Run(
            double start,
            double seconds,
            List<String> nodes,
            int cpus,
            int exit,
            int signal,
            double cpuSeconds,
            long peakMemory,
            String message,
            List<Step> steps) {
        public static final Run NONE = new Run(0, 0, List.of(), 0, 0, 0, 0, 0, "", List.of());
    }

    /**
     * @param run the first rank's, of the attempt that it was part of
     * @param end 0 until it is known to have ended
     * @param status the largest of its tasks' exit statuses, with 128 added to the number of a signal
     */
    public record Step(
            long run,
            int number,
            String name,
            List<String> nodes,
            int tasks,
            int cpus,
            double start,
            double end,
            int status) {}

    public SlurmListing with(List<Element> others, boolean detailed) {
        return new SlurmListing(
                job, user, name, partition, submitted, nodes, cpus, limit, throttle, others, detailed ? details : null);
    }
}
