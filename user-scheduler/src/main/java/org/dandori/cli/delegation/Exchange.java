package org.dandori.cli.delegation;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.dandori.internal.home.Home;
import org.dandori.internal.text.Utf8;

/**
 * Messages over a socket, each a list of byte strings. They are not JSON, as loading the binder would cost the command
 * more than all the rest. Both ends are of one build, so the format is free to change. An interrupt ends no wait here:
 * a command that has said "go" must learn its job in order to cancel it.
 */
final class Exchange implements Closeable {
    private static final int LONGEST_MESSAGE = 16 << 20;

    private final SocketChannel channel;
    private final Selector selector = Selector.open();
    private final SelectionKey key;

    Exchange(SocketChannel channel) throws IOException {
        this.channel = channel;
        key = channel.configureBlocking(false).register(selector, 0);
    }

    static Path socketIn(Home home) {
        return home.socket("runs");
    }

    void sendWords(List<String> words) throws IOException {
        List<byte[]> parts = new ArrayList<>();
        for (String word : words) {
            parts.add(Utf8.encode(word));
        }
        send(parts);
    }

    void send(List<byte[]> parts) throws IOException {
        int size = 0;
        for (byte[] part : parts) {
            size += Integer.BYTES + part.length;
        }
        ByteBuffer message = ByteBuffer.allocate(Integer.BYTES + size).putInt(size);
        for (byte[] part : parts) {
            message.putInt(part.length).put(part);
        }
        message.flip();
        long deadline = deadline(1000);
        while (channel.write(message) >= 0 && message.hasRemaining()) {
            await(SelectionKey.OP_WRITE, deadline);
        }
    }

    List<String> receiveWords(long millis) throws IOException {
        List<String> words = new ArrayList<>();
        for (byte[] part : receive(millis)) {
            words.add(Utf8.decode(part));
        }
        return words;
    }

    /** A whole message, or else an exception. */
    List<byte[]> receive(long millis) throws IOException {
        long deadline = deadline(millis);
        ByteBuffer message = read(read(Integer.BYTES, deadline).getInt(), deadline);
        List<byte[]> parts = new ArrayList<>();
        while (message.hasRemaining()) {
            byte[] part = new byte[message.getInt()];
            message.get(part);
            parts.add(part);
        }
        return parts;
    }

    private ByteBuffer read(int size, long deadline) throws IOException {
        if (size < 0 || size > LONGEST_MESSAGE) {
            throw new IOException("a message of " + size + " bytes");
        }
        ByteBuffer bytes = ByteBuffer.allocate(size);
        while (bytes.hasRemaining()) {
            int count = channel.read(bytes);
            if (count < 0) {
                throw new EOFException();
            }
            if (count == 0) {
                await(SelectionKey.OP_READ, deadline);
            }
        }
        return bytes.flip();
    }

    private static long deadline(long millis) {
        return System.nanoTime() + millis * 1_000_000;
    }

    private void await(int operation, long deadline) throws IOException {
        long left = deadline - System.nanoTime();
        if (left <= 0) {
            throw new SocketTimeoutException();
        }
        boolean interrupted = Thread.interrupted();
        key.interestOps(operation);
        selector.select(left / 1_000_000 + 1);
        selector.selectedKeys().clear();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() throws IOException {
        try (channel) {
            selector.close();
        }
    }
}
