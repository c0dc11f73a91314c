package org.dandori.manager.server.transport;

import java.io.IOException;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;

/** The receiving half of TLS. Its buffers start small and grow with the traffic, as most connections carry little. */
final class TlsRecords {
    private static final int FIRST_BYTES = 1024;

    /** Several of the longest records. */
    private static final int MOST_BYTES = 128 * 1024;

    private final SSLEngine engine;

    // Both are kept ready to be read from.
    private ByteBuffer sealed = ByteBuffer.allocate(FIRST_BYTES).flip();
    private ByteBuffer plain = ByteBuffer.allocate(FIRST_BYTES).flip();

    /** Gives the count of bytes, or -1 at the end. */
    interface Source {
        int read(ByteBuffer into) throws IOException;
    }

    TlsRecords(SSLEngine engine) {
        this.engine = engine;
    }

    /** Reads once, and returns what the source did. */
    int fill(Source source) throws IOException {
        boolean wasFull = sealed.limit() == sealed.capacity();
        sealed = wasFull && sealed.capacity() < MOST_BYTES ? doubled(sealed) : sealed;
        try {
            return source.read(sealed.compact());
        } finally {
            sealed.flip();
        }
    }

    /** Opens the next record, which may hold no data. False if it has not all arrived, or the peer has said goodbye. */
    boolean open() throws SSLException {
        while (sealed.hasRemaining()) {
            SSLEngineResult result;
            try {
                result = engine.unwrap(sealed, plain.compact());
            } finally {
                plain.flip();
            }
            if (result.getStatus() == SSLEngineResult.Status.BUFFER_OVERFLOW) {
                plain = doubled(plain);
            } else if (result.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.NEED_TASK) {
                for (Runnable task = engine.getDelegatedTask(); task != null; task = engine.getDelegatedTask()) {
                    task.run();
                }
                return true;
            } else {
                return result.getStatus() == SSLEngineResult.Status.OK && result.bytesConsumed() > 0;
            }
        }
        return false;
    }

    /** Whether there is data, once the records that have arrived are opened as far as need be. */
    boolean hasData() throws SSLException {
        while (!plain.hasRemaining()) {
            if (!open()) {
                return false;
            }
        }
        return true;
    }

    /** Whether the data so far has a line's end, or more than so many bytes. */
    boolean hasLine(int longest) {
        for (int at = plain.position(); at < plain.limit(); at++) {
            if (plain.get(at) == '\n') {
                return true;
            }
        }
        return plain.remaining() > longest;
    }

    /** As much as has arrived and fits. */
    int take(byte[] into, int offset, int length) throws SSLException {
        int taken = 0;
        while (taken < length && hasData()) {
            int count = Math.min(length - taken, plain.remaining());
            plain.get(into, offset + taken, count);
            taken += count;
        }
        return taken;
    }

    private static ByteBuffer doubled(ByteBuffer buffer) {
        return ByteBuffer.allocate(2 * buffer.capacity()).put(buffer).flip();
    }
}
