package org.dandori.remote.login;

import com.jcraft.jsch.Proxy;
import com.jcraft.jsch.SocketFactory;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.dandori.internal.threads.Threads;

/**
 * Two streams, of a jump host's channel or a ProxyCommand, as a socket. Timeouts and keep-alives, in JSch and in TLS,
 * work only on a real one.
 */
final class StreamSocket implements Proxy {
    private final Socket near;
    private final Socket far;
    private final Runnable end;

    StreamSocket(InputStream from, OutputStream to, Runnable end) throws IOException {
        this.end = end;
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            near = new Socket(listener.getInetAddress(), listener.getLocalPort());
            far = listener.accept();
        }
        if (far.getPort() != near.getLocalPort()) {
            close();
            throw new SshException("another program on this machine took the connection's place");
        }
        near.setTcpNoDelay(true);
        far.setTcpNoDelay(true);
        pump(from, far.getOutputStream());
        pump(far.getInputStream(), to);
    }

    private void pump(InputStream from, OutputStream to) {
        Threads.start("ssh-relay", () -> {
            byte[] buffer = new byte[1 << 16];
            try (far) {
                for (int count = from.read(buffer); count >= 0; count = from.read(buffer)) {
                    to.write(buffer, 0, count);
                    to.flush();
                }
            } catch (IOException e) {
                // Whoever uses the socket sees it close, and reports that.
            }
            end.run();
        });
    }

    @Override
    public void connect(SocketFactory factory, String host, int port, int timeout) throws IOException {
        near.setSoTimeout(timeout);
    }

    @Override
    public InputStream getInputStream() {
        try {
            return near.getInputStream();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public OutputStream getOutputStream() {
        try {
            return near.getOutputStream();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public Socket getSocket() {
        return near;
    }

    @Override
    public void close() {
        try (near;
                far) {
            end.run();
        } catch (IOException e) {
            // Nothing is left to do with either socket.
        }
    }
}
