package org.dandori.manager.server.transport;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketImpl;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What TLS is laid over, so that its connection can be left without a thread. The JDK's own view of a channel as a socket
 * works only while the channel blocks. This has just the methods that TLS uses.
 */
final class ChannelSocket extends Socket {
    private final SocketChannel channel;
    private volatile Readiness.@Nullable Watch watch;

    ChannelSocket(SocketChannel channel) throws IOException {
        super((SocketImpl) null);
        this.channel = channel;
    }

    /** From now on it waits through the one thread. Nobody may be reading or writing meanwhile. */
    Readiness.Watch waitThrough(Readiness readiness) throws IOException {
        Readiness.Watch fresh = readiness.watch(channel);
        watch = fresh;
        return fresh;
    }

    /** A pool that the thread belongs to sees it wait on a future, and goes on with another. */
    private void await(int operation) {
        CompletableFuture<Boolean> ready = new CompletableFuture<>();
        Objects.requireNonNull(watch).when(operation, () -> ready.complete(true));
        ready.join();
    }

    @Override
    public InputStream getInputStream() {
        return new InputStream() {
            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                ByteBuffer buffer = ByteBuffer.wrap(into, offset, length);
                int count;
                while ((count = channel.read(buffer)) == 0 && length > 0) {
                    await(SelectionKey.OP_READ);
                }
                return count;
            }
        };
    }

    @Override
    public OutputStream getOutputStream() {
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] from, int offset, int length) throws IOException {
                ByteBuffer buffer = ByteBuffer.wrap(from, offset, length);
                while (buffer.hasRemaining()) {
                    if (channel.write(buffer) == 0) {
                        await(SelectionKey.OP_WRITE);
                    }
                }
            }
        };
    }

    @Override
    @SuppressWarnings("UnsynchronizedOverridesSynchronized") // Closing must never wait.
    public void close() throws IOException {
        channel.close();
        Optional.ofNullable(watch).ifPresent(Readiness.Watch::closed);
    }

    @Override
    public boolean isConnected() {
        return channel.socket().isConnected();
    }

    @Override
    public boolean isClosed() {
        return channel.socket().isClosed();
    }

    @Override
    public boolean isInputShutdown() {
        return channel.socket().isInputShutdown();
    }

    @Override
    public boolean isOutputShutdown() {
        return channel.socket().isOutputShutdown();
    }

    @Override
    public InetAddress getInetAddress() {
        return channel.socket().getInetAddress();
    }

    @Override
    public int getPort() {
        return channel.socket().getPort();
    }

    @Override
    public void shutdownInput() throws IOException {
        channel.shutdownInput();
    }

    @Override
    public void shutdownOutput() throws IOException {
        channel.shutdownOutput();
    }

    @Override
    public synchronized int getSoTimeout() {
        return 0;
    }

    /** The link has timeouts of its own. */
    @Override
    public synchronized void setSoTimeout(int millis) {}

    @Override
    public int getSoLinger() {
        return -1;
    }

    @Override
    public String toString() {
        return channel.toString();
    }
}
