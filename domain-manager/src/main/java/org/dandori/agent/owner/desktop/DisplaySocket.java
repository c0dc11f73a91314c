package org.dandori.agent.owner.desktop;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;

/** A connection to a display server, in this machine's byte order. A server that hangs costs one short wait. */
final class DisplaySocket implements Closeable {
    private static final long PATIENCE_MILLIS = 3000;

    private final Selector selector;
    private final SocketChannel channel;

    /** What is said first on a new connection. */
    interface Greeting<T> {
        T perform(DisplaySocket socket) throws IOException;
    }

    private DisplaySocket() throws IOException {
        selector = Selector.open();
        channel = SocketChannel.open(StandardProtocolFamily.UNIX);
    }

    /** Connects and greets. If either fails, nothing stays open. */
    static <T> T open(Path address, Greeting<T> greeting) throws IOException {
        DisplaySocket socket = new DisplaySocket();
        try {
            socket.channel.configureBlocking(false).register(socket.selector, SelectionKey.OP_READ);
            socket.channel.connect(UnixDomainSocketAddress.of(address));
            return greeting.perform(socket);
        } catch (IOException | RuntimeException failed) {
            socket.close();
            throw new IOException(address + " cannot be used: " + failed, failed);
        }
    }

    static ByteBuffer buffer(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.nativeOrder());
    }

    /** Both X11 and Wayland fill texts up to a multiple of four bytes. */
    static int padded(int length) {
        return (length + 3) & ~3;
    }

    /** Sends the whole buffer, whatever its position. */
    void send(ByteBuffer message) throws IOException {
        if (channel.write(message.clear()) < message.capacity()) {
            throw new IOException("the display server does not read");
        }
    }

    ByteBuffer receive(int bytes) throws IOException {
        ByteBuffer message = buffer(bytes);
        while (message.hasRemaining()) {
            int count = channel.read(message);
            if (count < 0) {
                throw new EOFException("the display server has hung up");
            }
            if (count == 0 && selector.select(ready -> {}, PATIENCE_MILLIS) == 0) {
                throw new IOException("the display server does not answer");
            }
        }
        return message.flip();
    }

    /** Whether something has arrived, or the server has hung up. */
    boolean hasNews() throws IOException {
        return selector.selectNow(ready -> {}) > 0;
    }

    @Override
    public void close() throws IOException {
        try (selector) {
            channel.close();
        }
    }
}
