package org.dandori.agent.terminal;

import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.dandori.agent.process.Proc;
import org.dandori.internal.terminal.Loopbacks;
import org.dandori.internal.terminal.TcpSocket;

/**
 * Connects to a port on which a task listens, and to no other. On a shared node the number may belong to someone
 * else's server, which must neither be reached this way nor be sent the user's password.
 */
final class TaskPorts {
    private static final int CONNECT_MILLIS = 5000;

    private TaskPorts() {}

    /** @throws IOException in words for the user */
    static Socket connect(List<Long> pids, int port) throws IOException {
        List<TcpSocket> listening =
                TcpSocket.all().stream().filter(TcpSocket::listens).toList();
        List<TcpSocket> own = listening.stream().filter(heldBy(pids)).toList();
        for (TcpSocket listener : own) {
            if (listener.local().getPort() == port) {
                return dial(listener, listening);
            }
        }
        boolean taken = listening.stream().anyMatch(other -> other.local().getPort() == port);
        String others = own.stream()
                .map(other -> other.local().getPort())
                .distinct()
                .sorted()
                .map(String::valueOf)
                .collect(Collectors.joining(", "));
        throw new IOException((taken ? "another program has that port on the node" : "the task does not listen on it")
                + (others.isEmpty() ? "" : "; the task listens on " + others));
    }

    private static Socket dial(TcpSocket listener, List<TcpSocket> listening) throws IOException {
        InetAddress address = listener.local().getAddress();
        int port = listener.local().getPort();
        if (!address.isAnyLocalAddress()) {
            return dial(address, port);
        }
        // A socket on all of IPv6's addresses may or may not take IPv4 too, unless another has the port there.
        boolean alone = listening.stream()
                        .filter(other -> other.local().getPort() == port)
                        .count()
                == 1;
        if (address instanceof Inet6Address) {
            try {
                return dial(Loopbacks.versionSix(), port);
            } catch (IOException noLoopback) {
                if (!alone) {
                    throw noLoopback;
                }
            }
        }
        return dial(Loopbacks.versionFour(), port);
    }

    private static Socket dial(InetAddress address, int port) throws IOException {
        Socket socket = new Socket(Proxy.NO_PROXY);
        try {
            socket.connect(new InetSocketAddress(address, port), CONNECT_MILLIS);
            return socket;
        } catch (IOException refused) {
            socket.close();
            throw refused;
        }
    }

    /** A process in a container of its own users may hide its descriptors, and is then known by its account. */
    private static Predicate<TcpSocket> heldBy(List<Long> pids) {
        Set<String> descriptors = new HashSet<>();
        Set<String> hiddenAccounts = new HashSet<>();
        for (long pid : pids) {
            try (DirectoryStream<Path> open = Files.newDirectoryStream(Path.of("/proc/" + pid + "/fd"))) {
                for (Path descriptor : open) {
                    try {
                        descriptors.add(Files.readSymbolicLink(descriptor).toString());
                    } catch (NoSuchFileException closed) {
                        // It was closed meanwhile.
                    }
                }
            } catch (AccessDeniedException hidden) {
                List<String> status = Proc.words(Proc.read("/proc/" + pid + "/status"));
                if (status.contains("Uid:")) {
                    hiddenAccounts.add(status.get(status.indexOf("Uid:") + 1));
                }
            } catch (IOException | DirectoryIteratorException ended) {
                // It has ended meanwhile.
            }
        }
        return socket -> descriptors.contains("socket:[" + socket.inode() + "]")
                || hiddenAccounts.contains(Long.toString(socket.uid()));
    }
}
