package org.dandori.manager.server.transport;

import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.dandori.internal.wire.Transport;
import org.jspecify.annotations.Nullable;

/** A connection that came in over TLS. It begins as one that blocks, and can be made to need no thread while silent. */
final class SecureTransport implements Transport {
    private final ChannelSocket socket;
    private final SSLSocket secure;
    private final Transport bytes;
    private Readiness.@Nullable Watch watch;

    /** The handshake happens at the first read. */
    SecureTransport(SocketChannel channel, SSLSocketFactory factory) throws IOException {
        channel.socket().setTcpNoDelay(true);
        channel.socket().setKeepAlive(true);
        socket = new ChannelSocket(channel);
        secure = (SSLSocket) factory.createSocket(socket, null, true);
        secure.setEnabledProtocols(new String[] {"TLSv1.3"});
        bytes = Transport.of(secure, socket);
    }

    void waitThrough(Readiness readiness) throws IOException {
        watch = socket.waitThrough(readiness);
    }

    /** Has the action run when more has arrived. False, and nothing runs, if some is here already. */
    boolean whenReadable(Runnable action) throws IOException {
        // TLS reads one record at a time, so only what it has decrypted can be left over.
        if (secure.getInputStream().available() > 0) {
            return false;
        }
        Objects.requireNonNull(watch).when(SelectionKey.OP_READ, action);
        return true;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        return bytes.read(into, offset, length);
    }

    @Override
    public void write(byte[] from, int offset, int length) throws IOException {
        bytes.write(from, offset, length);
    }

    @Override
    public void close() throws IOException {
        bytes.close();
    }
}
