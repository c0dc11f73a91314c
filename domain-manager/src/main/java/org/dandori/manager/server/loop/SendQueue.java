package org.dandori.manager.server.loop;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.dandori.internal.wire.Link;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Messages on their way to one agent or scheduler, so that the core never waits for a slow reader. */
public final class SendQueue {
    private static final Logger LOG = LoggerFactory.getLogger(SendQueue.class);

    /** A peer so far behind is cut off; it compares lists when it comes back. */
    private static final int MOST_MESSAGES = 100_000;

    private final Link link;
    private final Executor writers;
    private List<Object> queued = new ArrayList<>();
    private boolean writing;
    private boolean last;

    public SendQueue(Link link, Executor writers) {
        this.link = link;
        this.writers = writers;
    }

    /** It leaves at the next {@link #flush}. */
    public synchronized void add(Object message) {
        if (queued.size() >= MOST_MESSAGES) {
            link.close();
        } else if (!last) {
            queued.add(message);
        }
    }

    public synchronized void flush() {
        if (!writing && (last || !queued.isEmpty())) {
            writing = true;
            try {
                writers.execute(this::write);
            } catch (RejectedExecutionException stopping) {
                link.close();
            }
        }
    }

    /** Sends what is queued, then hangs up. */
    synchronized void finish() {
        last = true;
        flush();
    }

    private void write() {
        try {
            for (List<Object> batch = take(); !batch.isEmpty(); batch = take()) {
                for (Object message : batch) {
                    link.send(message);
                }
                link.flush();
            }
        } catch (IOException e) {
            link.close();
        } catch (RuntimeException e) {
            LOG.error("Cannot send a message", e);
            link.close();
        }
    }

    private synchronized List<Object> take() {
        List<Object> batch = queued;
        queued = new ArrayList<>();
        writing = !batch.isEmpty();
        if (!writing && last) {
            link.close();
        }
        return batch;
    }
}
