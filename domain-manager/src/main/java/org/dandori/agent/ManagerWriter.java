package org.dandori.agent;

import java.io.IOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Link;

/**
 * Writes to one connection, in order. A thread of its own does it for callers that a stalled manager must not hold up.
 * A run's thread, which can afford to wait, writes its exit itself and saves waking that one.
 */
final class ManagerWriter implements AutoCloseable {
    /** Past this the connection is dropped. Nothing is lost: the next one begins by repeating what matters. */
    private static final int CAPACITY = 100_000;

    private static final long LINGER_NANOS = 15_000_000;

    private final Link link;
    private final BlockingQueue<FromAgent> queue = new LinkedBlockingQueue<>(CAPACITY);
    private final AtomicBoolean writing = new AtomicBoolean();
    private final AtomicBoolean lingering = new AtomicBoolean();
    private final Thread thread = Threads.create("agent-send", this::serve);
    private volatile boolean closed;

    ManagerWriter(Link link) {
        this.link = link;
        thread.start();
    }

    /** Never blocks. Says whether the connection is still open. */
    boolean send(FromAgent message) {
        add(message);
        LockSupport.unpark(thread);
        return link.isOpen();
    }

    /** Queues a message, for the caller to {@link #write} once it holds no lock. */
    void add(FromAgent message) {
        if (!closed && !queue.offer(message)) {
            close();
        }
    }

    /** Has what is queued written in a moment, or with the next message that is {@link #send sent}. Never blocks. */
    void writeSoon() {
        if (lingering.compareAndSet(false, true)) {
            LockSupport.unpark(thread);
        }
    }

    /** Writes what is queued, unless another thread is doing so. */
    void write() {
        while (!closed && !queue.isEmpty() && writing.compareAndSet(false, true)) {
            try {
                for (FromAgent next = queue.poll(); next != null; next = queue.poll()) {
                    link.send(next);
                }
                link.flush();
            } catch (IOException | RuntimeException broken) {
                // The reading thread finds the link closed, and reconnects.
                close();
            } finally {
                writing.set(false);
            }
        }
    }

    private void serve() {
        while (!closed) {
            if (lingering.get()) {
                LockSupport.parkNanos(LINGER_NANOS);
                lingering.set(false);
            }
            write();
            LockSupport.park();
        }
    }

    @Override
    public void close() {
        closed = true;
        link.close();
        LockSupport.unpark(thread);
    }
}
