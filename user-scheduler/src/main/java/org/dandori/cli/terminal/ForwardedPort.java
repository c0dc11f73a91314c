package org.dandori.cli.terminal;

import java.io.Closeable;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.terminal.Loopbacks;
import org.dandori.internal.terminal.SocketRelay;
import org.dandori.internal.terminal.TcpSocket;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Link;

/** A port on this machine's loopback that leads to a port of a task. It serves this account's programs, and no others. */
final class ForwardedPort implements AutoCloseable {
    /** Well within what the manager allows a user, so that their commands still get through. */
    private static final int MOST_CONNECTIONS = 64;

    private static final int MOST_TRIES = 20;

    private final int port;
    private final Channels channels;
    private final Consumer<String> say;
    private final long account;
    private final List<ServerSocket> listeners;
    private final Set<Socket> connections = ConcurrentHashMap.newKeySet();
    private final Semaphore places = new Semaphore(MOST_CONNECTIONS);
    private final Set<String> said = ConcurrentHashMap.newKeySet();

    interface Channels {
        Link open(int port) throws IOException, InterruptedException;
    }

    /** @param sameNumber whether to try the task's own number first */
    ForwardedPort(int port, boolean sameNumber, Channels channels, Consumer<String> say) throws IOException {
        if (!TcpSocket.canBeListed()) {
            throw new IOException("only Linux tells which account connects to a port");
        }
        this.port = port;
        this.channels = channels;
        this.say = say;
        account = Integer.toUnsignedLong((Integer) Files.getAttribute(Path.of("/proc/self"), "unix:uid"));
        listeners = listen(sameNumber ? port : 0);
        listeners.forEach(listener -> Threads.start("port", () -> accept(listener)));
    }

    int localPort() {
        return listeners.get(0).getLocalPort();
    }

    /** On both loopbacks, or another account could take the one that a browser tries first for "localhost". */
    private static List<ServerSocket> listen(int wanted) throws IOException {
        InetAddress second = Loopbacks.versionSix();
        boolean both = NetworkInterface.getByInetAddress(second) != null;
        for (int tries = 1; ; tries++) {
            List<ServerSocket> bound = new ArrayList<>();
            try {
                bound.add(new ServerSocket(tries == 1 ? wanted : 0, 0, Loopbacks.versionFour()));
                if (both) {
                    bound.add(new ServerSocket(bound.get(0).getLocalPort(), 0, second));
                }
                return bound;
            } catch (BindException taken) {
                bound.forEach(ForwardedPort::closeQuietly);
                if (tries == MOST_TRIES) {
                    throw taken;
                }
            }
        }
    }

    private void accept(ServerSocket listener) {
        while (!listener.isClosed()) {
            try {
                Socket socket = listener.accept();
                // Before it takes a place, so that another account cannot use them up.
                if (isOwn(socket)) {
                    connections.add(socket);
                    places.acquireUninterruptibly();
                    Threads.start("port", () -> carry(socket));
                } else {
                    closeQuietly(socket);
                }
            } catch (IOException failed) {
                // Closed, or one connection failed; the loop's test tells which.
            }
        }
    }

    private boolean isOwn(Socket socket) {
        try {
            // The kernel's table may skip a row while other sockets come and go.
            for (int looks = 0; looks < 3; looks++) {
                for (TcpSocket caller : TcpSocket.all()) {
                    if (caller.inode() != 0
                            && caller.local().equals(socket.getRemoteSocketAddress())
                            && caller.remote().equals(socket.getLocalSocketAddress())) {
                        if (caller.uid() != account) {
                            sayOnce("Another account (uid " + caller.uid() + ") was refused at port " + localPort()
                                    + ".");
                        }
                        return caller.uid() == account;
                    }
                }
            }
        } catch (IOException unreadable) {
            sayOnce("Cannot tell who connects to port " + localPort() + ": " + unreadable.getMessage());
        }
        return false;
    }

    private void carry(Socket socket) {
        try (socket) {
            SocketRelay.carry(socket, channels.open(port));
        } catch (RefusedException refused) {
            sayOnce("Port " + port + " cannot be reached: " + refused.getMessage() + ".");
        } catch (IOException | InterruptedException broken) {
            // The program that connected sees that, and a lost manager is reported by itself.
        } finally {
            connections.remove(socket);
            places.release();
        }
    }

    /** A browser tries again and again. */
    private void sayOnce(String notice) {
        if (said.add(notice)) {
            say.accept(notice);
        }
    }

    @Override
    public void close() {
        listeners.forEach(ForwardedPort::closeQuietly);
        for (Socket socket : connections) {
            SocketRelay.reset(socket);
        }
    }

    private static void closeQuietly(Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            // The descriptor is released even so.
        }
    }
}
