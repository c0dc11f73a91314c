package org.dandori.files.node;

import java.io.ByteArrayOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A socket that can keep back what TLS writes to it, so that encrypting and sending happen one after the other. */
final class BufferingSocket extends Socket {
    private volatile @Nullable ByteArrayOutputStream buffered;

    /** Accepts such sockets. */
    static final class Listener extends ServerSocket {
        Listener(int port) throws IOException {
            super(port);
        }

        @Override
        public BufferingSocket accept() throws IOException {
            BufferingSocket socket = new BufferingSocket();
            implAccept(socket);
            return socket;
        }
    }

    void startBuffering() {
        buffered = new ByteArrayOutputStream();
    }

    /** What was written since {@link #startBuffering}, for the caller to send. */
    byte[] release() {
        byte[] bytes = Objects.requireNonNull(buffered).toByteArray();
        buffered = null;
        return bytes;
    }

    @Override
    public OutputStream getOutputStream() throws IOException {
        return new FilterOutputStream(super.getOutputStream()) {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value});
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                Objects.requireNonNullElse(buffered, out).write(bytes, offset, length);
            }
        };
    }
}
