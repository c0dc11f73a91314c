package org.dandori.internal.wire;

import java.io.Closeable;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import javax.net.ssl.SSLSocket;

/** Bytes both ways. One thread may read while another writes, and closing from a third releases both. */
public interface Transport extends Closeable {
    /** As {@link java.io.InputStream#read(byte[], int, int)}. */
    int read(byte[] into, int offset, int length) throws IOException;

    void write(byte[] from, int offset, int length) throws IOException;

    /** Copies until either side ends, and then closes both. */
    default void pumpTo(Transport other) {
        try (this;
                other) {
            byte[] buffer = new byte[16 * 1024];
            for (int count = 0; count >= 0; count = read(buffer, 0, buffer.length)) {
                other.write(buffer, 0, count);
            }
        } catch (IOException e) {
            // One side has gone, and closing tells the other.
        }
    }

    /** Not through the JDK's channel streams, whose reads and writes share one lock. */
    static Transport of(SocketChannel channel) {
        return new Transport() {
            // The JDK keeps a native buffer per thread, as large as the largest slice that it was ever given.
            private static final int SLICE = 128 * 1024;

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                return channel.read(ByteBuffer.wrap(into, offset, Math.min(length, SLICE)));
            }

            @Override
            public void write(byte[] from, int offset, int length) throws IOException {
                for (int done = 0; done < length; ) {
                    done += channel.write(ByteBuffer.wrap(from, offset + done, Math.min(length - done, SLICE)));
                }
            }

            @Override
            public void close() throws IOException {
                channel.close();
            }
        };
    }

    /** Closes the socket underneath, because closing TLS itself waits for a blocked writer. */
    static Transport of(SSLSocket secure, Socket underneath) {
        return new Transport() {
            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                return secure.getInputStream().read(into, offset, length);
            }

            @Override
            public void write(byte[] from, int offset, int length) throws IOException {
                secure.getOutputStream().write(from, offset, length);
            }

            @Override
            public void close() throws IOException {
                underneath.close();
            }
        };
    }
}
