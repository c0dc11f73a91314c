package org.dandori.internal.terminal;

import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Link;

/** Carries one TCP connection over a channel. Each direction ends by itself, as some protocols need. */
public final class SocketRelay {
    private SocketRelay() {}

    /** Returns when both directions have ended, and closes both. */
    public static void carry(Socket socket, Link channel) throws IOException {
        try (socket;
                channel) {
            socket.setTcpNoDelay(true);
            // A notebook may be silent for days, and its task frozen for hours.
            channel.readTimeout(Duration.ZERO);
            channel.writeTimeout(Duration.ZERO);
            CompletableFuture<Void> sent =
                    CompletableFuture.runAsync(() -> send(socket, channel), work -> Threads.start("port", work));
            receive(socket, channel);
            sent.join();
        }
    }

    private static void send(Socket socket, Link channel) {
        try {
            channel.sendBytes(out -> {
                InputStream in = socket.getInputStream();
                byte[] buffer = new byte[32 * 1024];
                for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                    out.write(buffer, 0, count);
                    out.flush();
                }
            });
        } catch (IOException broken) {
            channel.close();
        }
    }

    private static void receive(Socket socket, Link channel) {
        InputStream in = channel.receiveBytes();
        byte[] buffer = new byte[32 * 1024];
        try {
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                if (!write(socket, buffer, count)) {
                    return;
                }
            }
            socket.shutdownOutput();
        } catch (IOException | RefusedException cutShort) {
            reset(socket);
        }
    }

    /** Closes it so that half a download does not look like a whole one. */
    public static void reset(Socket socket) {
        try (socket) {
            socket.setSoLinger(true, 0);
        } catch (IOException closed) {
            // It has ended already.
        }
    }

    /** False if the program has hung up. What it said before that still has to be passed on. */
    private static boolean write(Socket socket, byte[] bytes, int count) {
        try {
            socket.getOutputStream().write(bytes, 0, count);
            return true;
        } catch (IOException hungUp) {
            return false;
        }
    }
}
