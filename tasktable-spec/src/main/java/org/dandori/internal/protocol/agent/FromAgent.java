package org.dandori.internal.protocol.agent;

import java.util.List;
import org.dandori.internal.gpu.GpuReport;
import org.dandori.internal.image.ContainerRuntimes;
import org.dandori.internal.protocol.doctor.Examination;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.SavedState;
import org.dandori.internal.protocol.node.AgentBuild;
import org.dandori.internal.protocol.node.Inventory;
import org.dandori.internal.protocol.node.Sample;
import org.jspecify.annotations.Nullable;

/** What an agent tells the manager. Each may arrive twice. */
public sealed interface FromAgent {
    /**
     * First on every connection. The manager answers {@link ToAgent.Registered}, stops what is stale, and repeats what
     * the agent has missed. Within the same life, a run that is in neither list is sent again; in a new one it is lost.
     *
     * @param life differs each time the agent starts, or drops its runs because the domain's epoch changed
     * @param runs all that it holds, queued ones too
     * @param exits all that are not acknowledged, oldest first
     * @param build null from an agent of the first release, and from the one in the manager's process
     */
    record Register(
            String life,
            Inventory inventory,
            Sample sample,
            List<Long> runs,
            List<Exited> exits,
            @Nullable GpuReport gpus,
            @Nullable AgentBuild build)
            implements FromAgent {
        public Register(String life, Inventory inventory, Sample sample, List<Long> runs, List<Exited> exits) {
            this(life, inventory, sample, runs, exits, null, null);
        }
    }

    /**
     * Sent every {@link ToAgent.Registered#heartbeat} seconds, and at once when yielding begins or ends.
     *
     * @param serial comes back in {@link ToAgent.Renew}
     * @param gpus null from an agent of the first release
     */
    record Heartbeat(
            long serial,
            Sample sample,
            @Nullable GpuReport gpus,
            @Nullable ContainerRuntimes containers,
            List<RunMemory> memory)
            implements FromAgent {
        public Heartbeat(long serial, Sample sample) {
            this(serial, sample, null);
        }

        public Heartbeat(long serial, Sample sample, @Nullable GpuReport gpus) {
            this(serial, sample, gpus, null, List.of());
        }
    }

    /**
     * A run is over and its room is free. Kept, and repeated in {@link Register}, until acknowledged. A run's exit is
     * sent before that of any run queued after it.
     *
     * @param saved with {@link Ending.Kind#SAVED}, once it is safely at the manager
     * @param outputs the files that it made
     * @param stateUnusable the state that it was to resume from could not be restored, and must not be given again
     */
    record Exited(long run, Ending ending, @Nullable SavedState saved, List<FileEntry> outputs, boolean stateUnusable)
            implements FromAgent {
        public Exited(long run, Ending ending, @Nullable SavedState saved, List<FileEntry> outputs) {
            this(run, ending, saved, outputs, false);
        }

        public static Exited of(long run, Ending ending) {
            return new Exited(run, ending, null, List.of());
        }
    }

    /**
     * What a run takes now. Only runs whose task gives no {@code memory} are reported.
     *
     * @param exact shared pages count once and mapped files not at all, as {@link ToAgent.MeasureExactly} asked
     */
    record RunMemory(long run, long bytes, boolean exact) {}

    /** The answer to {@link ToAgent.Examine}. */
    record Examined(long ticket, Examination examination) implements FromAgent {}

    /** Answers {@link ToAgent.RunBuild}, and is sent again whenever there is news. */
    record UpgradeProgress(long upgrade, Step step, String detail) implements FromAgent {
        /** Where the agent stands. */
        public enum Step {
            WORKING,
            /** The build works, but a run cannot be handed over for now. */
            WAITING,
            /** The build works, but a run cannot be handed over for as long as it lasts. */
            BLOCKED,
            READY,
            /** The agent goes on as it was. */
            FAILED
        }
    }

    /** Something about its ring. */
    record Ring(RingMessage message) implements FromAgent {}

    /** A periodic checkpoint is safely at the manager, and the run goes on. */
    record Checkpointed(long run, SavedState saved) implements FromAgent {}

    /** The agent is shutting down, or its allocation is ending: take the tasks away and grant nothing more. */
    record Leaving(String reason) implements FromAgent {}

    /**
     * The answer to {@link ToAgent.SendLog}. A log that does not exist is empty.
     *
     * @param size of the whole log so far
     * @param problem why it cannot be read, if it cannot
     */
    @SuppressWarnings("ArrayRecordComponent") // Passed on once and never compared.
    record LogPart(long ticket, long size, byte[] bytes, String problem) implements FromAgent {}
}
