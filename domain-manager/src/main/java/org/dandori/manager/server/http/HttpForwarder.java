package org.dandori.manager.server.http;

import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;
import org.dandori.internal.home.Home;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.Transport;
import org.jspecify.annotations.Nullable;

/**
 * Passes connections that turn out to speak HTTP to the web server, which has no port of its own. It is started by the
 * first of them, because it takes longer to start than all the rest of the manager.
 */
public final class HttpForwarder {
    private static final int MOST_CONNECTIONS = 512;

    private final Home home;
    private final Starter starter;
    private final Semaphore room = new Semaphore(MOST_CONNECTIONS);
    private @Nullable HttpApi api;
    private boolean closed;

    public interface Starter {
        HttpApi startAt(Path socket) throws IOException;
    }

    public HttpForwarder(Home home, Starter starter) {
        this.home = home;
        this.starter = starter;
    }

    public void carry(Link link) throws IOException {
        if (!room.tryAcquire()) {
            return;
        }
        try (Transport outside = link.raw();
                Transport inside = Transport.of(SocketChannel.open(UnixDomainSocketAddress.of(started())))) {
            Threads.start("http", () -> inside.pumpTo(outside));
            outside.pumpTo(inside);
        } finally {
            room.release();
        }
    }

    private synchronized Path started() throws IOException {
        Path socket = home.socket("http");
        if (closed) {
            throw new IOException("the manager is stopping");
        }
        if (api == null) {
            api = starter.startAt(socket);
        }
        return socket;
    }

    public synchronized void close() {
        closed = true;
        if (api != null) {
            api.stop();
        }
    }
}
