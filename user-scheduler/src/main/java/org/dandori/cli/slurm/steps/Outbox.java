package org.dandori.cli.slurm.steps;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.dandori.cli.slurm.client.Controller;
import org.dandori.cli.slurm.client.SlurmFailure;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.slurm.StepMessage;
import org.dandori.internal.protocol.slurm.StepRequest;
import org.dandori.internal.threads.Threads;

/** Sends messages to one box, in order and each once, whatever becomes of the manager meanwhile. */
final class Outbox implements AutoCloseable {
    private static final int MOST_BYTES = 256 * 1024;
    private static final Duration HEARTBEAT = Duration.ofSeconds(3);

    /** Answers, and not seconds, since a job may be frozen for any length of time. Each takes a few seconds. */
    private static final int MOST_UNATTENDED = 5;

    private final Controller controller;
    private final long run;
    private final String box;
    private final Runnable whenAbandoned;
    private final String sender = Long.toHexString(ThreadLocalRandom.current().nextLong());
    private final List<StepMessage> waiting = new ArrayList<>();
    private int waitingBytes;
    private boolean sending;
    private boolean closed;

    /** @param whenAbandoned nobody collects from the box any longer; what is sent from then on is dropped */
    Outbox(Controller any, long run, String box, Runnable whenAbandoned) {
        controller = any.another();
        this.run = run;
        this.box = box;
        this.whenAbandoned = whenAbandoned;
        Threads.start("step-outbox", this::work);
    }

    /** Waits while the receiver is far behind. */
    synchronized void send(StepMessage message) throws InterruptedException {
        int bytes = message instanceof StepMessage.TaskOutput output
                ? output.bytes().length
                : message instanceof StepMessage.TaskInput input ? input.bytes().length : 0;
        while (!closed && bytes > 0 && waitingBytes > MOST_BYTES) {
            wait();
        }
        if (!closed) {
            waiting.add(message);
            waitingBytes += bytes;
            notifyAll();
        }
    }

    /** Waits until all has been collected, or never will be. */
    synchronized void flush() throws InterruptedException {
        while (!closed && (sending || !waiting.isEmpty())) {
            wait();
        }
    }

    private void work() {
        try {
            long serial = 1;
            while (deliver(new StepRequest.Parcel(sender, serial, next()))) {
                serial++;
            }
        } catch (IOException | InterruptedException | RefusedException | SlurmFailure over) {
            // The allocation has ended, or this has been closed.
        }
        if (shut()) {
            whenAbandoned.run();
        }
    }

    private synchronized List<StepMessage> next() throws InterruptedException {
        sending = false;
        notifyAll();
        long deadline = System.nanoTime() + HEARTBEAT.toNanos();
        while (!closed && waiting.isEmpty() && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        if (closed) {
            throw new InterruptedException();
        }
        List<StepMessage> messages = List.copyOf(waiting);
        waiting.clear();
        waitingBytes = 0;
        sending = !messages.isEmpty();
        notifyAll();
        return messages;
    }

    private boolean deliver(StepRequest.Parcel parcel) throws IOException, InterruptedException {
        for (int unattended = 0; unattended < MOST_UNATTENDED; ) {
            StepRequest.Posted posted = controller.call(new StepRequest.PostParcel(run, box, parcel));
            if (posted.taken()) {
                return true;
            }
            unattended = posted.attended() ? 0 : unattended + 1;
        }
        return false;
    }

    private synchronized boolean shut() {
        boolean wasOpen = !closed;
        closed = true;
        notifyAll();
        controller.close();
        return wasOpen;
    }

    @Override
    public void close() {
        shut();
    }
}
