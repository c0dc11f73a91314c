package org.dandori.cli.terminal;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.dandori.cli.Context;
import org.dandori.cli.Signals;
import org.dandori.internal.threads.Threads;

/** Passes this window's keys and size to an outbox while it is open, less the keys that are meant for Dandori. */
final class Keyboard implements AutoCloseable {
    /** Ctrl-]. */
    private static final byte PREFIX = 0x1d;

    /** A window that has been closed answers every read at once, where an open one waits first. */
    private static final int MOST_INSTANT_READS = 50;

    private static final long INSTANT_NANOS = 10_000_000;

    private final Outbox outbox;
    private final Consumer<Attachment.Reason> leave;
    private final String settingsBefore;
    private final Runnable stopResizing;
    private final CompletableFuture<Void> reading;
    private volatile boolean open = true;
    private boolean afterPrefix;

    Keyboard(Context context, Outbox outbox, Consumer<Attachment.Reason> leave) throws IOException {
        this.outbox = outbox;
        this.leave = leave;
        settingsBefore = LocalWindow.makeRaw();
        Runnable measure = () -> {
            // Dragging a corner sends many signals, each on a thread of its own, and the last size must win.
            synchronized (this) {
                outbox.resize(LocalWindow.size(context));
            }
        };
        stopResizing = Signals.onResize(measure);
        measure.run();
        reading = CompletableFuture.runAsync(() -> read(context.in()), work -> Threads.start("keyboard", work));
    }

    /** For input that is a file or a pipe, and has no keys for Dandori. */
    static void copy(InputStream in, Outbox outbox, boolean passEnd) {
        byte[] buffer = new byte[16 * 1024];
        boolean inLine = false;
        try {
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                outbox.add(Arrays.copyOf(buffer, count));
                inLine = count > 0 ? buffer[count - 1] != '\n' && buffer[count - 1] != '\r' : inLine;
                outbox.awaitRoom();
            }
        } catch (IOException | InterruptedException unreadable) {
            // As under nohup, where it means that there is no input.
        }
        if (passEnd) {
            // A line editor takes Ctrl-D for the end only on an empty line.
            outbox.add(inLine ? new byte[] {'\n'} : new byte[0]);
            outbox.end();
        }
    }

    private void read(InputStream in) {
        byte[] buffer = new byte[4096];
        try {
            for (int instant = 0; open && instant < MOST_INSTANT_READS; ) {
                long before = System.nanoTime();
                int count = in.read(buffer);
                instant = count < 0 && System.nanoTime() - before < INSTANT_NANOS ? instant + 1 : 0;
                if (count > 0) {
                    outbox.add(withoutCommands(buffer, count));
                }
            }
        } catch (IOException gone) {
            // Also how a closed window shows.
        }
        if (open) {
            leave.accept(Attachment.Reason.WINDOW_GONE);
        }
    }

    private byte[] withoutCommands(byte[] keys, int count) {
        ByteArrayOutputStream passed = new ByteArrayOutputStream();
        for (int index = 0; index < count; index++) {
            byte key = keys[index];
            if (afterPrefix && (key == 'd' || key == 'c')) {
                leave.accept(key == 'd' ? Attachment.Reason.DETACHED : Attachment.Reason.CANCEL_ASKED);
            } else if (afterPrefix || key != PREFIX) {
                if (afterPrefix && key != PREFIX) {
                    passed.write(PREFIX);
                }
                passed.write(key);
            }
            afterPrefix = !afterPrefix && key == PREFIX;
        }
        return passed.toByteArray();
    }

    @Override
    public void close() {
        open = false;
        stopResizing.run();
        reading.join();
        LocalWindow.restore(settingsBefore);
    }
}
