package org.dandori.manager.server.transport;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;
import org.dandori.internal.wire.Transport;
import org.jspecify.annotations.Nullable;

/** A connection that came in over TLS. It can block as any other, or be made to need no thread while it is silent. */
final class SecureTransport implements Transport {
    /** The engine wants room for its longest record, however short the data. */
    private static final ThreadLocal<ByteBuffer> OUTGOING =
            ThreadLocal.withInitial(() -> ByteBuffer.allocate(68 * 1024));

    /** Records without data must not keep the threads that all handshakes share. */
    private static final int MOST_BYTES_BEFORE_A_LINE = 48 * 1024;

    private final SocketChannel channel;
    private final SSLEngine engine;
    private final TlsRecords incoming;
    private final Object writing = new Object();

    private int bytesBeforeALine;

    /** Null while the channel blocks. */
    private volatile Readiness.@Nullable Watch watch;

    /** {@link Handshakes} must see it through before it is used. */
    SecureTransport(SocketChannel channel, SSLContext context) throws IOException {
        this.channel = channel;
        channel.socket().setTcpNoDelay(true);
        channel.socket().setKeepAlive(true);
        engine = context.createSSLEngine();
        engine.setUseClientMode(false);
        engine.setEnabledProtocols(new String[] {"TLSv1.3"});
        incoming = new TlsRecords(engine);
    }

    /** From now on it waits through the one thread. Nobody may be reading or writing meanwhile. */
    void waitThrough(Readiness readiness) throws IOException {
        watch = readiness.watch(channel);
    }

    /** Undoes {@link #waitThrough}. */
    void block() throws IOException {
        Objects.requireNonNull(watch).cancel();
        watch = null;
        channel.configureBlocking(true);
    }

    /**
     * Goes on with the handshake as far as what has arrived allows, and never waits.
     *
     * @return true once the caller's first line is here too, or is longer than so many bytes
     */
    boolean advanceToFirstLine(int longest) throws IOException {
        try {
            while (true) {
                if (engine.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.NEED_WRAP) {
                    sendOwnRecords();
                } else if (incoming.hasLine(longest)) {
                    return true;
                } else if (!incoming.open()) {
                    if (bytesBeforeALine > MOST_BYTES_BEFORE_A_LINE) {
                        throw new IOException("the handshake is too long");
                    }
                    int count = engine.isInboundDone() ? -1 : incoming.fill(channel::read);
                    if (count < 0) {
                        throw new EOFException("the connection was closed by the other side");
                    } else if (count == 0) {
                        return false;
                    }
                    bytesBeforeALine += count;
                }
            }
        } catch (SSLException refused) {
            // The alert tells the caller why.
            sendOwnRecords();
            throw refused;
        }
    }

    /** They are a few kilobytes in all, which a socket takes at once. */
    private void sendOwnRecords() throws IOException {
        ByteBuffer out = OUTGOING.get().clear();
        SSLEngineResult result;
        do {
            result = engine.wrap(ByteBuffer.allocate(0), out);
        } while (result.getStatus() == SSLEngineResult.Status.OK && result.bytesProduced() > 0);
        channel.write(out.flip());
        if (out.hasRemaining() || result.getStatus() != SSLEngineResult.Status.OK) {
            throw new IOException("the handshake was broken off");
        }
    }

    /** Has the action run when more bytes have come from the network, or the connection has been closed. */
    void whenMoreArrives(Runnable action) {
        Objects.requireNonNull(watch).when(SelectionKey.OP_READ, action);
    }

    /** As {@link #whenMoreArrives}. False, and nothing runs, if a read would not have to wait. */
    boolean whenReadable(Runnable action) throws IOException {
        if (incoming.hasData() || engine.isInboundDone()) {
            return false;
        }
        whenMoreArrives(action);
        return true;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        while (length > 0 && !incoming.hasData()) {
            int count = engine.isInboundDone() ? -1 : incoming.fill(channel::read);
            if (count < 0) {
                return -1;
            } else if (count == 0) {
                await(SelectionKey.OP_READ);
            }
        }
        return incoming.take(into, offset, length);
    }

    @Override
    public void write(byte[] from, int offset, int length) throws IOException {
        ByteBuffer data = ByteBuffer.wrap(from, offset, length);
        synchronized (writing) {
            while (data.hasRemaining()) {
                ByteBuffer out = OUTGOING.get().clear();
                SSLEngineResult.Status status;
                do {
                    status = engine.wrap(data, out).getStatus();
                } while (status == SSLEngineResult.Status.OK && data.hasRemaining());
                if (out.position() == 0) {
                    throw new IOException("the connection was closed");
                }
                for (out.flip(); out.hasRemaining(); ) {
                    if (channel.write(out) == 0) {
                        await(SelectionKey.OP_WRITE);
                    }
                }
            }
        }
    }

    /** A pool that the thread belongs to sees it wait on a future, and goes on with another. */
    private void await(int operation) {
        CompletableFuture<Boolean> ready = new CompletableFuture<>();
        Objects.requireNonNull(watch).when(operation, () -> ready.complete(true));
        ready.join();
    }

    /** Says no goodbye, as that could wait for a blocked writer. */
    @Override
    public void close() throws IOException {
        channel.close();
        Optional.ofNullable(watch).ifPresent(Readiness.Watch::closed);
    }
}
