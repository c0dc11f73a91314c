package org.dandori.manager.server.transport;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.HashMap;
import java.util.Map;
import org.dandori.internal.threads.Threads;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One thread that waits on behalf of many sockets. */
final class Readiness implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Readiness.class);

    private final Selector selector;

    Readiness() throws IOException {
        selector = Selector.open();
        Threads.start("sockets", this::watch);
    }

    /** Makes the channel one that never blocks. */
    Watch watch(SocketChannel channel) throws IOException {
        channel.configureBlocking(false);
        try {
            return new Watch(channel);
        } catch (ClosedSelectorException stopping) {
            throw new IOException("the manager is stopping", stopping);
        }
    }

    /** One socket's waiting reader and writer. What they are given to run must be brief. */
    final class Watch {
        private final SelectionKey key;
        private final Map<Integer, Runnable> waiting = new HashMap<>(4);

        private Watch(SocketChannel channel) throws IOException {
            key = channel.register(selector, 0, this);
        }

        /** Runs the action once, when the operation can go on or the socket has been closed. */
        void when(int operation, Runnable action) {
            synchronized (this) {
                waiting.put(operation, action);
            }
            try {
                key.interestOpsOr(operation);
                selector.wakeup();
            } catch (CancelledKeyException | ClosedSelectorException closed) {
                release(operation);
            }
        }

        /** Nothing may be waiting. */
        void cancel() {
            key.cancel();
            selector.wakeup();
        }

        /** The socket's descriptor is given back only at the selector's next turn. */
        void closed() {
            selector.wakeup();
            release(SelectionKey.OP_READ);
            release(SelectionKey.OP_WRITE);
        }

        private void ready() {
            try {
                int ready = key.readyOps();
                key.interestOpsAnd(~ready);
                release(ready & SelectionKey.OP_READ);
                release(ready & SelectionKey.OP_WRITE);
            } catch (CancelledKeyException closed) {
                closed();
            }
        }

        private void release(int operation) {
            Runnable action;
            synchronized (this) {
                action = waiting.remove(operation);
            }
            if (action != null) {
                action.run();
            }
        }
    }

    private void watch() {
        try {
            while (true) {
                selector.select(key -> ((Watch) key.attachment()).ready());
            }
        } catch (ClosedSelectorException stopped) {
            // The manager has closed every connection.
        } catch (IOException e) {
            LOG.error("Cannot wait for connections", e);
        }
    }

    @Override
    public void close() throws IOException {
        selector.close();
    }
}
