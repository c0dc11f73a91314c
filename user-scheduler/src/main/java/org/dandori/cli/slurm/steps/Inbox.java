package org.dandori.cli.slurm.steps;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.dandori.cli.slurm.client.Controller;
import org.dandori.cli.slurm.client.SlurmFailure;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.slurm.StepMessage;
import org.dandori.internal.protocol.slurm.StepRequest;
import org.jspecify.annotations.Nullable;

/** Takes the messages out of one box. One thread uses it, and any may close it. */
final class Inbox implements AutoCloseable {
    /** Whoever asked for an allocation attends this box for as long as they want it. */
    static final String OF_OWNER = "owner";

    private final Controller controller;
    private final long run;
    private final String box;
    private final Map<String, Long> seen = new HashMap<>();
    private final Map<String, Long> taken = new HashMap<>();
    private final Deque<StepMessage> arrived = new ArrayDeque<>();

    Inbox(Controller any, long run, String box) {
        controller = any.another();
        this.run = run;
        this.box = box;
    }

    static String ofStep(int step) {
        return "step-" + step;
    }

    /** Apart from the rank's orders, so that a task which does not read holds up no signal. */
    static String ofInput(int step, int rank) {
        return "input-" + step + "-" + rank;
    }

    /** Null once the allocation has ended, or this has been closed. */
    @Nullable
    StepMessage next() throws InterruptedException {
        while (arrived.isEmpty()) {
            StepRequest.Collected collected = collect(true);
            if (collected.over()) {
                return null;
            }
            taken.clear();
            for (StepRequest.Parcel parcel : collected.parcels()) {
                taken.put(parcel.sender(), parcel.serial());
                if (parcel.serial() > seen.getOrDefault(parcel.sender(), 0L)) {
                    seen.put(parcel.sender(), parcel.serial());
                    arrived.addAll(parcel.messages());
                }
            }
        }
        return arrived.remove();
    }

    /** Tells the senders that their last parcels have arrived, as the next call of {@link #next} would have. */
    void confirm() throws InterruptedException {
        collect(false);
    }

    private StepRequest.Collected collect(boolean waits) throws InterruptedException {
        try {
            return controller.call(new StepRequest.CollectParcels(run, box, taken, waits));
        } catch (IOException | RefusedException | SlurmFailure over) {
            return new StepRequest.Collected(List.of(), true);
        }
    }

    @Override
    public void close() {
        controller.close();
    }
}
