package org.dandori.internal.protocol.slurm;

import java.util.List;
import java.util.Map;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.slurm.Allocation;
import org.dandori.internal.slurm.JobId;
import org.jspecify.annotations.Nullable;

/**
 * How {@code srun} has its tasks started on the nodes of an allocation, which must be its user's own. Those that wait
 * do so for a few seconds, and are then made again.
 */
public sealed interface StepRequest<R> extends Request<R> {
    /**
     * Waits until the element runs, and every node that is to take steps has come for them.
     *
     * @param id null for the caller's own element
     */
    record AwaitAllocation(@Nullable JobId id) implements StepRequest<Granted> {}

    /**
     * @param allocation null while it is not ready
     * @param rank the caller's; negative if the caller is not part of it
     * @param over it has ended
     */
    record Granted(@Nullable Allocation allocation, int rank, boolean over) {}

    /** Waits for room within the allocation, which the step has until it ends or this connection does. */
    record BeginStep(long run, String name, Wish wish) implements StepRequest<Begun> {}

    /**
     * What a step asks for. Counts that are 0 are left open.
     *
     * @param ranks those that it may use
     * @param gpus on each node, beside {@code gpusPerTask}
     * @param overlap it takes no room from other steps
     * @param overcommit it may have more tasks than there are CPUs
     */
    record Wish(
            int tasks,
            int nodes,
            List<Integer> ranks,
            int tasksPerNode,
            int cpusPerTask,
            int gpus,
            int gpusPerTask,
            boolean overlap,
            boolean overcommit) {}

    /** @param parts empty while there is no room */
    record Begun(int step, List<Part> parts) {}

    /** @param gpus places among the rank's own devices; empty if the step did not ask for any */
    record Part(int rank, int tasks, int cpus, List<Integer> gpus) {}

    record EndStep(long run, int step, int status) implements StepRequest<Done> {}

    /**
     * Waits until the parcel has been taken out of the box. The manager keeps it no longer, so a restart loses nothing.
     */
    record PostParcel(long run, String box, Parcel parcel) implements StepRequest<Posted> {}

    /** @param attended someone is connected who collects from the box */
    record Posted(boolean taken, boolean attended) {}

    /**
     * Takes the parcels that there are.
     *
     * @param taken the serial number of each parcel in the last answer, by sender
     * @param waits false to answer at once if there are none
     */
    record CollectParcels(long run, String box, Map<String, Long> taken, boolean waits)
            implements StepRequest<Collected> {}

    /** @param over the allocation's first rank has ended */
    record Collected(List<Parcel> parcels, boolean over) {}

    /** @param serial rises with each parcel of that sender, so that one which is posted again is recognised */
    record Parcel(String sender, long serial, List<StepMessage> messages) {}

    /** The box in which a rank gets its orders. */
    static String boxOfRank(int rank) {
        return "rank-" + rank;
    }
}
