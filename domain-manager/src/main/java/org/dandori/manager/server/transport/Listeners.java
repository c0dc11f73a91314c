package org.dandori.manager.server.transport;

import java.io.Closeable;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import javax.net.ssl.SSLContext;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.Audit;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Transport;
import org.dandori.manager.store.AuditLog;
import org.dandori.manager.store.Store;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The Unix socket, and TLS ports when asked for. A private domain never loads TLS. */
public final class Listeners implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Listeners.class);
    private static final String OFF = "off";
    private static final int BACKLOG = 4096;

    private final Path socketFile;
    private final Store store;
    private final String domain;
    private final String host;
    private final Acceptor acceptor;
    private @Nullable ServerSocketChannel unix;
    private @Nullable ServerSocket network;
    private @Nullable ServerSocket tunnel;
    private volatile @Nullable SSLContext tls;
    private volatile String laterPin;
    private boolean closed;

    /** Stored. The host as typed, and the port as bound; empty for none. */
    record Listening(String address) {}

    public interface Acceptor {
        /** @param from null on the Unix socket */
        void accept(Transport transport, @Nullable InetAddress from);
    }

    public Listeners(Path socketFile, Store store, String domain, String host, Acceptor acceptor) {
        this.socketFile = socketFile;
        this.store = store;
        this.domain = domain;
        this.host = host;
        this.acceptor = acceptor;
        laterPin = store.setting(Certificate.class)
                .filter(certificate -> !certificate.earlier().isEmpty())
                .map(Certificate::pin)
                .orElse("");
    }

    /** The manager's lock is held, so a socket file that is there is a dead one's. */
    public synchronized void openUnix() throws IOException {
        Files.deleteIfExists(socketFile);
        ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        unix = server;
        server.bind(UnixDomainSocketAddress.of(socketFile), BACKLOG);
        Files.setPosixFilePermissions(socketFile, PosixFilePermissions.fromString("rw-------"));
        acceptWhile(server::isOpen, () -> acceptor.accept(Transport.of(server.accept()), null));
    }

    /** Where it listens, or is meant to; empty in a private domain. */
    public String address() {
        return address(store);
    }

    public static void setAddress(Store store, String address) {
        store.set(new Listening(address));
    }

    public static String address(Store store) {
        return store.setting(Listening.class).map(Listening::address).orElse("");
    }

    /** Binds the remembered address, if it is not bound. */
    public synchronized void resume() throws IOException {
        if (network == null && !address().isEmpty()) {
            listen(address());
        }
    }

    /** If the new address cannot be had, the old one stays. */
    public synchronized void listen(String address) throws IOException {
        String before = address();
        if (address.equals(OFF)) {
            store.set(new Listening(""));
            closeNetwork();
            return;
        }
        InetSocketAddress wanted = Endpoint.hostAndPort(address);
        String name = wanted.getHostString().isEmpty() || wanted.getHostString().equals("*")
                ? "0.0.0.0"
                : wanted.getHostString();
        // "Any port" prefers the one that nodes know already.
        int port = wanted.getPort() == 0 && !before.isEmpty()
                ? Endpoint.hostAndPort(before).getPort()
                : wanted.getPort();
        if (network != null && Endpoint.address(name, port).equals(before)) {
            return;
        }
        boolean displaced = network != null && network.getLocalPort() == port;
        if (displaced) {
            closeNetwork();
        }
        ServerSocket server;
        try {
            server = bind(new InetSocketAddress(name, port));
        } catch (IOException e) {
            if (displaced) {
                resume();
            }
            throw new RefusedException(
                    Code.BAD_INPUT, "cannot listen on " + Endpoint.address(name, port) + ": " + e.getMessage());
        }
        closeNetwork();
        network = server;
        Listening now = new Listening(Endpoint.address(name, server.getLocalPort()));
        if (!now.address().equals(before)) {
            store.set(now);
        }
        LOG.info("Listening on {}", now.address());
    }

    public synchronized InetSocketAddress tunnelTarget() throws IOException {
        if (tunnel == null) {
            tunnel = bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        }
        return (InetSocketAddress) tunnel.getLocalSocketAddress();
    }

    /** Whether other machines can connect. */
    public synchronized boolean remote() {
        return network != null && !network.getInetAddress().isLoopbackAddress();
    }

    /** What invites carry. In a private domain that is the socket, and the key for a tunnel that may replace it. */
    public synchronized Endpoint forInvites() throws IOException {
        List<String> addresses = networkAddresses();
        return new Endpoint(
                addresses.isEmpty() ? Endpoint.unix(socketFile).addresses() : addresses,
                certificate().pin());
    }

    /** What the manager's own account uses, here or on another host that shares its home. */
    public synchronized Endpoint forOwner() throws IOException {
        List<String> addresses = new ArrayList<>(Endpoint.unix(socketFile).addresses());
        addresses.addAll(networkAddresses());
        return new Endpoint(addresses, network == null ? "" : certificate().pin());
    }

    private List<String> networkAddresses() throws IOException {
        return network == null ? List.of() : addressesOf(address(), host);
    }

    /** Whether the name or address is one of this machine's. */
    public static boolean isOwn(String name) {
        try {
            InetAddress address = InetAddress.getByName(name);
            return address.isAnyLocalAddress()
                    || address.isLoopbackAddress()
                    || NetworkInterface.getByInetAddress(address) != null;
        } catch (IOException unknown) {
            return false;
        }
    }

    /** A port without TLS, for what stands in for a manager. It has a channel. */
    public static ServerSocket bindPlainly(String listen) throws IOException {
        InetSocketAddress wanted = Endpoint.hostAndPort(listen);
        return bound(
                ServerSocketChannel.open().socket(), new InetSocketAddress(wanted.getHostString(), wanted.getPort()));
    }

    private static ServerSocket bound(ServerSocket server, InetSocketAddress address) throws IOException {
        try {
            server.setReuseAddress(true);
            server.bind(address, BACKLOG);
            return server;
        } catch (IOException e) {
            server.close();
            throw e;
        }
    }

    /** Where others find a manager that listens so on this machine. */
    public static List<String> addressesOf(String listen, String host) throws IOException {
        InetSocketAddress bound = Endpoint.hostAndPort(listen);
        if (!bound.getHostString().matches("[0.:]+")) {
            return List.of(listen);
        }
        List<String> hosts = new ArrayList<>();
        for (NetworkInterface card : Collections.list(NetworkInterface.getNetworkInterfaces())) {
            if (card.isUp() && !card.isLoopback()) {
                // Container and VM bridges have the same address on many machines, so they come after the real cards.
                boolean bridge = card.getName().matches("(docker|br-|virbr|lxc|lxd|cni|podman).*");
                card.inetAddresses()
                        .filter(address -> address instanceof Inet4Address && !address.isLinkLocalAddress())
                        .forEach(address -> hosts.add(bridge ? hosts.size() : 0, address.getHostAddress()));
            }
        }
        hosts.add(host);
        hosts.add(InetAddress.getLoopbackAddress().getHostAddress());
        return hosts.stream()
                .map(name -> Endpoint.address(name, bound.getPort()))
                .toList();
    }

    /** The pin of the manager's key; empty if it has never been replaced. */
    public String laterPin() {
        return laterPin;
    }

    /** New connections get a new key, and the old one is overwritten in the store. Returns the new pin. */
    public synchronized String rotateKey() throws IOException {
        try {
            Certificate next = certificate().successor(domain);
            SSLContext context = next.context();
            store.set(next);
            tls = context;
            laterPin = next.pin();
            return laterPin;
        } catch (GeneralSecurityException e) {
            throw new IOException("cannot make the manager's key", e);
        }
    }

    private Certificate certificate() throws IOException {
        Certificate certificate = store.setting(Certificate.class).orElse(null);
        if (certificate == null) {
            try {
                certificate = Certificate.create(domain);
            } catch (GeneralSecurityException e) {
                throw new IOException("cannot make the manager's key", e);
            }
            Certificate made = certificate;
            store.audit()
                    .with(
                            AuditLog.entry(Audit.MANAGER, "make key", "", Map.of("pin", made.pin())),
                            () -> store.set(made));
        }
        return certificate;
    }

    private ServerSocket bind(InetSocketAddress address) throws IOException {
        if (closed) {
            throw new IOException("the manager is stopping");
        }
        if (tls == null) {
            try {
                tls = certificate().context();
            } catch (GeneralSecurityException e) {
                throw new IOException("cannot use the manager's key", e);
            }
        }

        ServerSocketChannel channel = ServerSocketChannel.open();
        ServerSocket server = bound(channel.socket(), address);
        acceptWhile(channel::isOpen, () -> secure(channel.accept()));
        return server;
    }

    private void secure(SocketChannel channel) throws IOException {
        try {
            acceptor.accept(
                    new SecureTransport(channel, Objects.requireNonNull(tls)),
                    channel.socket().getInetAddress());
        } catch (IOException e) {
            channel.close();
        }
    }

    private interface Accepting {
        void once() throws IOException;
    }

    private static void acceptWhile(BooleanSupplier open, Accepting accepting) {
        Threads.start("accept", () -> {
            while (open.getAsBoolean()) {
                try {
                    accepting.once();
                } catch (IOException e) {
                    if (open.getAsBoolean()) {
                        LOG.warn("Cannot accept a connection: {}", e.getMessage());
                        pause();
                    }
                }
            }
        });
    }

    private static void pause() {
        LockSupport.parkNanos(500_000_000);
    }

    private void closeNetwork() throws IOException {
        if (network != null) {
            network.close();
            network = null;
        }
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        closeNetwork();
        if (tunnel != null) {
            tunnel.close();
        }
        if (unix != null) {
            unix.close();
            Files.deleteIfExists(socketFile);
        }
    }
}
