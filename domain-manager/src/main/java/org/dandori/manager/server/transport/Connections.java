package org.dandori.manager.server.transport;

import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.function.Predicate;
import org.dandori.internal.json.MalformedException;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Hello;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.ManagerTerm;
import org.dandori.internal.wire.Transport;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.server.access.Authenticator;
import org.dandori.manager.server.loop.BackgroundThread;
import org.dandori.manager.store.StoreException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sees each connection through its handshake, and keeps strangers and any one member from taking them all. */
public final class Connections {
    public static final int MOST_PER_CALLER = 256;
    public static final int HELLO_BYTES = 8 * 1024;

    private static final Logger LOG = LoggerFactory.getLogger(Connections.class);
    private static final Duration HANDSHAKE_TIME = Duration.ofSeconds(20);
    private static final int MOST_STRANGERS = 4096;
    private static final int MOST_STRANGERS_PER_ADDRESS = 128;
    /** Tunnels bring many nodes from this one address. */
    private static final int MOST_STRANGERS_ON_LOOPBACK = 2048;

    private final Authenticator authenticator;
    private final Handler handler;
    private final ExecutorService readers = Threads.largePool("connection");
    private final Set<Link> links = new HashSet<>();
    private final Map<Optional<InetAddress>, Integer> strangers = new HashMap<>();
    private final Map<Caller, Share> shares = new HashMap<>();
    private int strangerCount;
    /** Made for the first caller on the network. */
    private @Nullable Handshakes handshakes;

    /** Apart from the manager's background thread, whose steps may take long. It starts when it is first needed. */
    private final BackgroundThread expiries = new BackgroundThread();

    private boolean watchingExpiries;

    /** Empty while everyone is served. */
    private volatile String closedBecause = "";

    public interface Handler {
        /** Comes before the caller is known, and may refuse. Gives the term for the welcome. */
        @Nullable
        ManagerTerm greet(Hello hello) throws IOException;

        /** For the welcome. */
        String laterPin();

        /** What it returns is complete when the connection is over, which may be after this thread has left it. */
        CompletableFuture<?> serve(Peer peer) throws IOException;

        /** The first byte was not JSON's. */
        void serveHttp(Link link) throws IOException;
    }

    /** What the connections of one caller have between them. */
    private static final class Share {
        final Set<Peer> peers = new HashSet<>();
        final Semaphore largeMessages = new Semaphore(2, true);
    }

    public Connections(Authenticator authenticator, Handler handler) {
        this.authenticator = authenticator;
        this.handler = handler;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Ending a connection throws nothing.
    public synchronized void accept(Transport transport, @Nullable InetAddress address) {
        Optional<InetAddress> from = Optional.ofNullable(address);
        Link link = new Link(transport);
        int most = address == null || address.isLoopbackAddress()
                ? MOST_STRANGERS_ON_LOOPBACK
                : MOST_STRANGERS_PER_ADDRESS;
        boolean crowded = strangerCount >= MOST_STRANGERS || (handshakes != null && handshakes.isBehind());
        if (strangers.getOrDefault(from, 0) >= most || (address != null && crowded)) {
            link.close();
            return;
        }
        link.closeAfter(HANDSHAKE_TIME);
        links.add(link);
        countStranger(from, 1);
        firstLine(transport).whenComplete((unused, fault) -> {
            if (fault != null || !gotThread(() -> run(link, transport, from))) {
                countStranger(from, -1);
                end(link, null, fault);
            }
        });
    }

    /** A caller on the network gets no thread until it has said who it is. */
    private CompletableFuture<?> firstLine(Transport transport) {
        if (!(transport instanceof SecureTransport secure) || readers.isShutdown()) {
            return CompletableFuture.completedFuture(true);
        }
        try {
            handshakes = handshakes == null ? new Handshakes(HANDSHAKE_TIME.dividedBy(2)) : handshakes;
            return handshakes.begin(secure);
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private boolean gotThread(Runnable work) {
        try {
            readers.execute(work);
            return true;
        } catch (RejectedExecutionException | OutOfMemoryError noThread) {
            return false;
        }
    }

    private synchronized void countStranger(Optional<InetAddress> from, int change) {
        strangerCount += change;
        strangers.merge(from, change, (a, b) -> a + b == 0 ? null : a + b);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Ending a connection throws nothing.
    private void run(Link link, Transport transport, Optional<InetAddress> from) {
        Peer peer = null;
        CompletableFuture<?> over;
        try {
            try {
                peer = greet(link, transport, from.isEmpty());
            } finally {
                countStranger(from, -1);
            }
            over = peer == null ? CompletableFuture.completedFuture(true) : serve(peer);
        } catch (IOException | RuntimeException | Error e) {
            over = CompletableFuture.failedFuture(e);
        }
        Peer served = peer;
        over.whenComplete((unused, fault) -> end(link, served, fault));
    }

    private void end(Link link, @Nullable Peer peer, @Nullable Throwable fault) {
        try (link) {
            if (peer != null
                    && (fault instanceof MalformedException
                            || fault instanceof RefusedException
                            || fault instanceof StoreException)) {
                refuse(link, (Exception) fault);
            } else if (fault instanceof IOException) {
                LOG.debug("A connection ended: {}", fault.getMessage());
            } else if (fault != null) {
                LOG.error("A connection failed", fault);
            }
        } catch (IOException e) {
            LOG.debug("A refusal was not delivered: {}", e.getMessage());
        } finally {
            synchronized (this) {
                Optional.ofNullable(peer).ifPresent(this::leave);
                links.remove(link);
            }
        }
    }

    private @Nullable Peer greet(Link link, Transport transport, boolean unix) throws IOException {
        link.maxLineBytes(HELLO_BYTES);
        if (link.peek() >= 'A' && link.peek() <= 'Z') {
            link.closeAfter(Duration.ZERO);
            if (closedBecause.isEmpty()) {
                handler.serveHttp(link);
            }
            return null;
        }
        try {
            Hello hello = link.receive(Hello.class);
            link.adaptTo(hello);
            ManagerTerm term = handler.greet(hello);
            if (!closedBecause.isEmpty()) {
                throw new RefusedException(Code.UNAVAILABLE, closedBecause);
            }
            return join(link, transport, hello, authenticator.admit(hello).by(term, handler.laterPin()), unix);
        } catch (MalformedException | RefusedException | StoreException e) {
            refuse(link, e);
            return null;
        }
    }

    private synchronized Peer join(
            Link link, Transport transport, Hello hello, Authenticator.Admitted admitted, boolean unix) {
        Share share = shares.computeIfAbsent(admitted.caller(), key -> new Share());
        if (share.peers.size() >= MOST_PER_CALLER) {
            throw new RefusedException(
                    Code.UNAVAILABLE,
                    "you have " + MOST_PER_CALLER + " connections to the manager open, which is the limit");
        }
        Peer peer = new Peer(link, transport, hello.role(), admitted, unix, share.largeMessages);
        share.peers.add(peer);
        if (admitted.permit().expires() > 0 && !watchingExpiries) {
            watchingExpiries = true;
            expiries.every(1, 1, List.of(() -> cut(other -> other.permit().hasExpired())));
        }
        return peer;
    }

    private CompletableFuture<?> serve(Peer peer) throws IOException {
        peer.link().closeAfter(Duration.ZERO);
        // A revocation between the first check and joining would have found no connection to cut.
        authenticator.requireValid(peer.admitted().permit().hash());
        peer.link().send(peer.admitted().welcome());
        peer.link().flush();
        return handler.serve(peer);
    }

    private synchronized void leave(Peer peer) {
        shares.computeIfPresent(peer.admitted().caller(), (caller, share) -> {
            share.peers.remove(peer);
            return share.peers.isEmpty() ? null : share;
        });
    }

    static void refuse(Link link, Exception cause) throws IOException {
        Code code = cause instanceof MalformedException ? Code.BAD_INPUT : Code.UNAVAILABLE;
        link.send(
                cause instanceof RefusedException refused
                        ? refused.refusal()
                        : new Refusal(code, String.valueOf(cause.getMessage())));
        link.flush();
    }

    /** They can make no further request from now, and have a moment to hear the answer to their last. */
    public synchronized void cut(Predicate<Authenticator.Admitted> whom) {
        for (Share share : shares.values()) {
            share.peers.stream().filter(peer -> whom.test(peer.admitted())).forEach(Peer::revoke);
        }
    }

    /** Hangs up on all others, who hear nothing more, and refuses newcomers until {@link #serveAll}. */
    public synchronized void serveOnly(Link spared, String reason) {
        closedBecause = reason;
        links.stream().filter(link -> !link.equals(spared)).toList().forEach(Link::close);
    }

    public void serveAll() {
        closedBecause = "";
    }

    /** As {@link #cut}, but without a refusal, so that they take it for a break and connect again. */
    public synchronized void hangUp(Predicate<Peer> whom) {
        shares.values().forEach(share -> share.peers.stream().filter(whom).forEach(Peer::hangUp));
    }

    public synchronized int count() {
        return links.size();
    }

    public void close() throws IOException {
        synchronized (this) {
            readers.shutdown();
            watchingExpiries = true;
            List.copyOf(links).forEach(Link::close);
            if (handshakes != null) {
                handshakes.close();
            }
        }
        expiries.close();
    }
}
