package org.dandori.cli.slurm.steps;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Arrays;
import org.dandori.internal.text.Utf8;
import org.dandori.internal.threads.Threads;

/** Carries one stream of one task to where it goes, in whole lines so that those of several tasks do not mix. */
final class TaskStream {
    private static final int PIECE_BYTES = 32 * 1024;
    private static final Duration LOOK = Duration.ofMillis(100);
    private static final int QUIET_LOOKS = 15;

    private final InputStream from;
    private final Destination to;
    private final byte[] label;
    private final boolean unbuffered;
    private final ByteArrayOutputStream held = new ByteArrayOutputStream();
    private final Thread thread;
    private boolean atLineStart = true;
    private volatile boolean broken;
    private volatile boolean delivering;
    private volatile long readAt;

    interface Destination {
        void write(byte[] bytes) throws IOException, InterruptedException;
    }

    TaskStream(InputStream from, Destination to, String label, boolean unbuffered) {
        this.from = from;
        this.to = to;
        this.label = Utf8.encode(label);
        this.unbuffered = unbuffered;
        thread = Threads.start("step-output", this::work);
    }

    private void work() {
        byte[] buffer = new byte[PIECE_BYTES];
        try (from) {
            for (int count = from.read(buffer); count >= 0; count = from.read(buffer)) {
                delivering = true;
                readAt = System.nanoTime();
                take(buffer, count);
                delivering = false;
            }
        } catch (IOException | InterruptedException unwritable) {
            // Closing the pipe tells the task.
            broken = true;
        }
    }

    private synchronized void take(byte[] bytes, int count) throws IOException, InterruptedException {
        int whole = 0;
        for (int start = 0; start < count; ) {
            int end = start;
            while (end < count - 1 && bytes[end] != '\n') {
                end++;
            }
            held.writeBytes(atLineStart ? label : new byte[0]);
            held.write(bytes, start, end + 1 - start);
            atLineStart = bytes[end] == '\n';
            whole = atLineStart ? held.size() : whole;
            start = end + 1;
        }
        pass(unbuffered || held.size() - whole >= PIECE_BYTES ? held.size() : whole);
    }

    private void pass(int count) throws IOException, InterruptedException {
        if (count > 0) {
            byte[] all = held.toByteArray();
            held.reset();
            held.write(all, count, all.length - count);
            to.write(Arrays.copyOf(all, count));
        }
    }

    /**
     * The task has ended. A process that it left behind may keep the pipe open, and is not waited for once it is quiet.
     *
     * @return whether all was written
     */
    boolean finish() throws InterruptedException {
        // Counted in looks, as the whole job may be frozen in the middle of one.
        for (int quiet = 0; thread.isAlive() && quiet < QUIET_LOOKS; ) {
            long before = readAt;
            thread.join(LOOK.toMillis());
            quiet = delivering || before != readAt ? 0 : quiet + 1;
        }
        synchronized (this) {
            try {
                if (label.length > 0 && !atLineStart) {
                    held.write('\n');
                }
                pass(held.size());
            } catch (IOException unwritable) {
                broken = true;
            }
        }
        return !broken;
    }
}
