package org.dandori.internal.wire;

import java.io.Closeable;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Semaphore;
import org.dandori.internal.threads.Threads;

/**
 * A port on loopback that carries HTTP to a manager. The pinned key is checked on the way, so a browser needs no
 * certificate. It adds no credential of its own.
 */
public final class LoopbackProxy implements Closeable {
    private static final int MOST_CONNECTIONS = 64;
    private static final int LONGEST_REQUEST = 16 * 1024;
    private static final byte[] UNREACHABLE = """
    HTTP/1.1 502 Bad Gateway\r
    Content-Type: text/html\r
    Cache-Control: no-store\r
    Connection: close\r
    \r
    <!doctype html><html lang="en"><title>Dandori</title>
    <p>Dandori's manager cannot be reached. This page opens as soon as it is back.</p>
    <script>setTimeout(() => location.reload(), 2000)</script>
    """.getBytes(StandardCharsets.UTF_8);

    private final Endpoint manager;
    private final ServerSocketChannel server;
    private final Semaphore places = new Semaphore(MOST_CONNECTIONS);

    /** @param port 0 for any */
    public LoopbackProxy(Endpoint manager, int port) throws IOException {
        this.manager = manager;
        server = ServerSocketChannel.open();
        try {
            server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
        } catch (IOException e) {
            server.close();
            throw e;
        }
        Threads.start("loopback-proxy", this::accept);
    }

    /** On that port if it is free, so that bookmarks keep working, and otherwise on any. */
    public static LoopbackProxy preferring(Endpoint manager, int port) throws IOException {
        try {
            return new LoopbackProxy(manager, port);
        } catch (BindException taken) {
            return new LoopbackProxy(manager, 0);
        }
    }

    public int port() {
        return server.socket().getLocalPort();
    }

    @Override
    public void close() throws IOException {
        server.close();
    }

    private void accept() {
        while (server.isOpen()) {
            try {
                SocketChannel browser = server.accept();
                if (places.tryAcquire()) {
                    Threads.start("loopback-proxy", () -> carry(Transport.of(browser)));
                } else {
                    browser.close();
                }
            } catch (IOException e) {
                // Closed, or one connection failed; the loop's test tells which.
            }
        }
    }

    private void carry(Transport browser) {
        try (browser) {
            byte[] first = new byte[1];
            // GET or POST: the line protocol stays as private as the manager made it.
            if (browser.read(first, 0, 1) == 1 && (first[0] == 'G' || first[0] == 'P')) {
                try (Transport far = dial(browser)) {
                    far.write(first, 0, 1);
                    Threads.start("loopback-proxy", () -> far.pumpTo(browser));
                    browser.pumpTo(far);
                }
            }
        } catch (IOException e) {
            // The page shows that the manager is away, and asks again.
        } finally {
            places.release();
        }
    }

    /** Tells the browser when it is the manager that is away, and not this proxy. */
    private Transport dial(Transport browser) throws IOException {
        try {
            return Dialer.dial(manager);
        } catch (IOException e) {
            // Closing with the request unread would reset the connection, and lose the answer.
            browser.read(new byte[LONGEST_REQUEST], 0, LONGEST_REQUEST);
            browser.write(UNREACHABLE, 0, UNREACHABLE.length);
            throw e;
        }
    }
}
