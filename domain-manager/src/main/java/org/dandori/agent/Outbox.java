package org.dandori.agent;

import java.io.IOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.dandori.internal.protocol.FromAgent;
import org.dandori.internal.wire.Link;

/** Writes to one connection from a thread of its own, so that a stalled manager holds up no task and no freeze. */
final class Outbox implements AutoCloseable {
    /** Past this the connection is dropped. Nothing is lost: the next one begins by repeating what matters. */
    private static final int CAPACITY = 100_000;

    private final Link link;
    private final BlockingQueue<FromAgent> queue = new LinkedBlockingQueue<>(CAPACITY);
    private final Thread thread = new Thread(this::write, "agent-send");

    Outbox(Link link) {
        this.link = link;
        thread.setDaemon(true);
        thread.start();
    }

    boolean send(FromAgent message) {
        if (!queue.offer(message)) {
            close();
        }
        return link.isOpen();
    }

    private void write() {
        try {
            while (true) {
                for (FromAgent next = queue.take(); next != null; next = queue.poll()) {
                    link.send(next);
                }
                link.flush();
            }
        } catch (IOException | InterruptedException over) {
            // The reading thread finds the link closed, and reconnects.
        } finally {
            link.close();
        }
    }

    @Override
    public void close() {
        link.close();
        thread.interrupt();
    }
}
