package org.dandori.manager.server.succession;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.dandori.internal.home.Home;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Backoff;
import org.dandori.internal.wire.Dialer;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Transport;
import org.dandori.manager.server.disk.ManagerFolder;
import org.dandori.manager.server.transport.Listeners;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes whatever reaches a replaced manager's port or socket on to its successor. It reads nothing: TLS runs from end
 * to end, and the successor's welcome tells the caller the new address. So it serves callers of any release.
 */
public final class Relay implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Relay.class);
    private static final int MOST_CONNECTIONS = 4096;
    private static final int CONNECT_MILLIS = 4_000;
    private static final Duration PAUSE = Duration.ofSeconds(1);

    private final Forwarding forwarding;
    private final ExecutorService threads = Threads.largePool("relay");
    private final Semaphore places = new Semaphore(MOST_CONNECTIONS);

    /** The one that answered last comes first. */
    private volatile List<String> addresses;

    private interface Opener<T> {
        T open() throws IOException;
    }

    /** Hold the lock of the home's domain. */
    public Relay(Home home, Forwarding forwarding) {
        this.forwarding = forwarding;
        addresses = forwarding.successor().endpoint().addresses().stream()
                .filter(address -> !leadsHere(address))
                .toList();
        Path socket = home.socket(ManagerFolder.NAME);
        threads.execute(() -> serve(
                () -> openUnix(socket), () -> Dialer.dial(forwarding.successor().endpoint())));
        if (!forwarding.listen().isEmpty()) {
            threads.execute(
                    () -> serve(() -> Listeners.bindPlainly(forwarding.listen()).getChannel(), this::dialPlainly));
        }
        if (!forwarding.ticket().isEmpty()) {
            threads.execute(this::releaseSuccessor);
        }
    }

    private boolean leadsHere(String address) {
        InetSocketAddress target = Endpoint.hostAndPort(address);
        return !forwarding.listen().isEmpty()
                && target.getPort() == Endpoint.hostAndPort(forwarding.listen()).getPort()
                && (forwarding.listen().startsWith("0.0.0.0:")
                        ? Listeners.isOwn(target.getHostString())
                        : address.equals(forwarding.listen()));
    }

    /** The command that moved the domain does this too, unless it was killed first. */
    private void releaseSuccessor() {
        Backoff backoff = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(5));
        try {
            while (!ArrivalPort.release(forwarding.ticket(), addresses) && !successorRuns()) {
                Thread.sleep(backoff.next().toMillis());
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean successorRuns() {
        return Dialer.answers(forwarding.successor().endpoint());
    }

    private static ServerSocketChannel openUnix(Path socket) throws IOException {
        Files.deleteIfExists(socket);
        return ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket));
    }

    private void serve(Opener<ServerSocketChannel> port, Opener<Transport> successor) {
        try {
            for (boolean said = false; !threads.isShutdown(); Thread.sleep(PAUSE.toMillis())) {
                try (ServerSocketChannel server = port.open()) {
                    while (true) {
                        SocketChannel caller = server.accept();
                        if (places.tryAcquire()) {
                            threads.execute(() -> carry(caller, successor));
                        } else {
                            caller.close();
                        }
                    }
                } catch (IOException | RejectedExecutionException e) {
                    if (!said && !threads.isShutdown()) {
                        LOG.warn("Cannot forward connections, and will try again: {}", e.getMessage());
                    }
                    said = true;
                }
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    private void carry(SocketChannel caller, Opener<Transport> successor) {
        try (Transport near = Transport.of(tuned(caller));
                Transport far = successor.open()) {
            threads.execute(() -> far.pumpTo(near));
            near.pumpTo(far);
        } catch (IOException | RejectedExecutionException e) {
            LOG.debug("A connection was not passed on: {}", e.getMessage());
        } finally {
            places.release();
        }
    }

    private static SocketChannel tuned(SocketChannel channel) throws IOException {
        return channel.supportedOptions().contains(StandardSocketOptions.TCP_NODELAY)
                ? channel.setOption(StandardSocketOptions.TCP_NODELAY, true)
                        .setOption(StandardSocketOptions.SO_KEEPALIVE, true)
                : channel;
    }

    private Transport dialPlainly() throws IOException {
        List<String> known = addresses;
        for (String address : known) {
            InetSocketAddress target = Endpoint.hostAndPort(address);
            SocketChannel channel = SocketChannel.open();
            try {
                channel.socket()
                        .connect(new InetSocketAddress(target.getHostString(), target.getPort()), CONNECT_MILLIS);
                addresses = Stream.concat(Stream.of(address), known.stream())
                        .distinct()
                        .toList();
                return Transport.of(tuned(channel));
            } catch (IOException e) {
                channel.close();
            }
        }
        throw new IOException("cannot reach " + forwarding.successor().place());
    }

    /** Interrupting a thread closes the channel that it waits on. */
    @Override
    public void close() {
        threads.shutdownNow();
    }
}
