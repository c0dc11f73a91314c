package org.dandori.remote.ssh;

import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Backoff;
import org.dandori.remote.login.SshConnection;
import org.jspecify.annotations.Nullable;

/** Keeps one reverse tunnel open, on a thread of its own. */
final class Tunnel implements AutoCloseable {
    /** Makes a connection that already listens at its far end. */
    interface Opener {
        SshConnection open() throws IOException;
    }

    private static final long CHECK_MILLIS = 500;

    private final Opener opener;
    private final Consumer<String> trouble;
    private final Thread thread;
    private @Nullable SshConnection connection;
    private boolean closed;

    /** @param trouble hears why the tunnel is down, and an empty text when it no longer is */
    Tunnel(String node, Opener opener, Consumer<String> trouble, @Nullable SshConnection first) {
        this.trouble = trouble;
        this.opener = opener;
        connection = first;
        thread = Threads.create("tunnel-" + node, this::keep);
    }

    void start() {
        thread.start();
    }

    private void keep() {
        // Well inside a lease, so that a node's tasks run on through a short break.
        Backoff backoff = new Backoff(Duration.ofSeconds(1), Duration.ofSeconds(20));
        try {
            while (true) {
                awaitBreak();
                try {
                    adopt(opener.open());
                    trouble.accept("");
                    backoff.reset();
                } catch (IOException | RuntimeException e) {
                    trouble.accept(String.valueOf(e.getMessage()));
                    Thread.sleep(backoff.next().toMillis());
                }
            }
        } catch (InterruptedException e) {
            trouble.accept("");
        }
    }

    private synchronized void awaitBreak() throws InterruptedException {
        while (!closed && connection != null && connection.isOpen()) {
            wait(CHECK_MILLIS);
        }
        if (connection != null) {
            connection.close();
            connection = null;
        }
        if (closed) {
            throw new InterruptedException();
        }
    }

    private synchronized void adopt(SshConnection opened) {
        connection = opened;
    }

    @Override
    public synchronized void close() {
        closed = true;
        thread.interrupt();
        if (connection != null) {
            connection.close();
        }
    }
}
