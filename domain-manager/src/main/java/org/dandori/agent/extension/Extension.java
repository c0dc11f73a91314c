package org.dandori.agent.extension;

import java.io.IOException;
import java.util.Map;
import org.dandori.agent.handover.Handover;
import org.dandori.agent.handover.Notes;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** Adds to an agent. Only the methods that say so may block: the others run on the thread that reads the manager. */
public interface Extension extends AutoCloseable {
    /** The node has registered, on its first connection or a later one. */
    default void connected() {}

    /** Sees every message from the manager, before the agent acts on it. */
    default void receive(ToAgent message) {}

    /** A run is queued behind another; its inputs may be fetched meanwhile. {@link #forget} follows in every case. */
    default void expect(Assignment run) {}

    /**
     * Makes a run's place ready. May block: it runs on the run's own thread, which is interrupted if the run is stopped.
     * It lies on every task's path, so with nothing to do it must cost next to nothing.
     *
     * @return null to leave it to the next extension, and in the end to run in the job's folder
     */
    default @Nullable Workspace prepare(Assignment run) throws RunException, InterruptedException {
        return null;
    }

    /** Adds to a run's variables, just before it starts. May block, as {@link #prepare} may. */
    default void addVariables(Assignment run, Map<String, String> variables)
            throws RunException, InterruptedException {}

    /** The task whose command the run is to start, after {@link #addVariables}. */
    default Task command(Assignment run, Task task) {
        return task;
    }

    /** Follows a process that exited with 0, before its outputs are collected. Throws if the run has failed all the same. */
    default void verify(Assignment run) throws RunException, IOException {}

    /** A run is over, however far it came. */
    default void forget(Assignment run) {}

    /** Says how a run that had its turn has ended, after {@link #forget}. May block, as {@link #prepare} may. */
    default void ended(Assignment run, Ending ending) {}

    /**
     * Writes down what it keeps for a run whose processes are frozen, as another build is about to replace this one.
     * Its threads must leave that as it is from then on.
     */
    default void handOver(Assignment run, Notes notes, Handover handover) throws IOException {}

    /**
     * Takes the place of {@link #prepare} and {@link #addVariables} for a run that the last build started. The new build
     * may yet be rolled back, so it must change nothing for the run before {@link #connected}.
     *
     * @return the place that {@link #prepare} gave the run, if it gave one
     */
    default @Nullable Workspace takeOver(Assignment run, Notes notes) throws IOException, RunException {
        return null;
    }

    /** Where saved state is parked, if this extension provides that. */
    default @Nullable Parking parking() {
        return null;
    }

    /** Bytes a second to the manager, or 0 if this extension has not measured them. */
    default double bandwidth() {
        return 0;
    }

    @Override
    default void close() {}
}
