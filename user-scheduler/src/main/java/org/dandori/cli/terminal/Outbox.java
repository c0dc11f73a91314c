package org.dandori.cli.terminal;

import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.dandori.internal.protocol.terminal.ToTerminal;
import org.jspecify.annotations.Nullable;

/** What is to go to a terminal. Keys stay until the agent confirms them, so each arrives once, whatever breaks. */
final class Outbox {
    private static final int MOST_UNCONFIRMED = 256 * 1024;
    private static final int PIECE_BYTES = 16 * 1024;

    private byte[] unconfirmed = new byte[0];
    private long confirmed;
    private long sent;
    private boolean ended;
    private boolean endSent;
    private LocalWindow.Size size = LocalWindow.Size.UNKNOWN;
    private boolean sizeSent;
    private boolean redraw;
    private int channel;

    synchronized void add(byte[] keys) {
        int before = unconfirmed.length;
        unconfirmed = Arrays.copyOf(unconfirmed, before + keys.length);
        System.arraycopy(keys, 0, unconfirmed, before, keys.length);
        notifyAll();
    }

    /** For a file or a pipe, which may hold any amount. */
    synchronized void awaitRoom() throws InterruptedException {
        while (unconfirmed.length > MOST_UNCONFIRMED) {
            wait();
        }
    }

    synchronized void end() {
        ended = true;
        notifyAll();
    }

    synchronized void resize(LocalWindow.Size now) {
        size = now;
        sizeSent = false;
        notifyAll();
    }

    synchronized void redraw() {
        redraw = true;
        resize(size);
    }

    synchronized void confirm(long taken) {
        int count = (int) Math.min(taken - confirmed, unconfirmed.length);
        if (count > 0) {
            unconfirmed = Arrays.copyOfRange(unconfirmed, count, unconfirmed.length);
            confirmed += count;
            sent = Math.max(sent, confirmed);
            notifyAll();
        }
    }

    synchronized byte[] takeUnconfirmed() {
        byte[] keys = unconfirmed;
        confirm(confirmed + keys.length);
        return keys;
    }

    /** Starts again from what is unconfirmed, and returns the number by which the new channel asks for it. */
    synchronized int restart() {
        sent = confirmed;
        endSent = false;
        sizeSent = false;
        notifyAll();
        return ++channel;
    }

    /** Waits for a message, which after a while is a heartbeat. Null once another channel has taken over. */
    synchronized @Nullable ToTerminal next(int asker) throws InterruptedException {
        long deadline = System.nanoTime() + ToTerminal.HEARTBEAT.toNanos();
        while (asker == channel) {
            int from = (int) (sent - confirmed);
            if (!sizeSent) {
                ToTerminal resize = new ToTerminal.Resize(size.rows(), size.columns(), redraw);
                sizeSent = true;
                redraw = false;
                return resize;
            }
            if (from < unconfirmed.length || deadline - System.nanoTime() <= 0) {
                byte[] keys = Arrays.copyOfRange(unconfirmed, from, Math.min(unconfirmed.length, from + PIECE_BYTES));
                sent += keys.length;
                return new ToTerminal.Keys(confirmed + from, keys);
            }
            if (ended && !endSent) {
                endSent = true;
                return new ToTerminal.EndOfKeys();
            }
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        return null;
    }
}
