package org.dandori.files.node;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.dandori.files.BandwidthProbe;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.PinnedTls;
import org.dandori.internal.wire.Secrets;
import org.dandori.internal.wire.Transport;
import org.dandori.manager.server.transport.Certificate;
import org.jspecify.annotations.Nullable;

/**
 * Where other nodes fetch from this one. It opens when the manager first sends someone, and closes when idle. The
 * caller knows this node by a key that the manager passed on, and gets only what its secret was issued for, once. It may
 * then give another secret on the same connection.
 */
final class PeerPort implements AutoCloseable {
    /** The port's number, or {@code off} to have everything go through the manager. */
    static final String VARIABLE = "DANDORI_FILE_PORT";

    static final Duration SILENCE = Duration.ofSeconds(30);

    /** Between two streams on one connection. */
    static final Duration LONGEST_IDLE = Duration.ofMinutes(2);

    private static final int IDLE_MILLIS = 120_000;
    private static final int CONNECT_MILLIS = 2000;
    private static final int MOST_STRANGERS = 64;

    private final Executor background;
    private final int port;
    private final Map<String, Offer> offers = new ConcurrentHashMap<>();
    private final Semaphore strangers = new Semaphore(MOST_STRANGERS);
    private @Nullable ServerKey key;
    private BufferingSocket.@Nullable Listener listener;

    /** What a caller says. */
    record Collect(String secret) {}

    /** Made afresh in each life of the agent. */
    private record ServerKey(SSLContext context, String pin) {
        static ServerKey fresh() throws IOException {
            try {
                Certificate certificate = Certificate.create("node");
                return new ServerKey(certificate.context(), certificate.pin());
            } catch (GeneralSecurityException e) {
                throw new IOException(e.getMessage(), e);
            }
        }
    }

    /** @param bytes null for a probe */
    private record Offer(Link.@Nullable Source bytes, Runnable release, long issued) {}

    PeerPort(Executor background) {
        this.background = background;
        String setting = System.getenv().getOrDefault(VARIABLE, "0");
        if (!setting.equals("off") && !(setting.matches("[0-9]{1,5}") && Integer.parseInt(setting) <= 65_535)) {
            throw new InputException(VARIABLE + " must be a port or off, not " + Printable.quote(setting));
        }
        port = setting.equals("off") ? -1 : Integer.parseInt(setting);
    }

    /**
     * @param bytes null to admit to a {@link #probe}
     * @param release called once, whatever happens
     * @return null if this node takes no calls
     */
    synchronized FileRequest.@Nullable Pass issue(Link.@Nullable Source bytes, Runnable release) {
        expire();
        try {
            if (port >= 0) {
                ServerKey own = key != null ? key : ServerKey.fresh();
                key = own;
                if (listener == null) {
                    BufferingSocket.Listener opened = new BufferingSocket.Listener(port);
                    opened.setSoTimeout(IDLE_MILLIS);
                    listener = opened;
                    background.execute(() -> accept(opened, own));
                }
                String secret = Secrets.fresh();
                offers.put(Secrets.hash(secret), new Offer(bytes, release, System.nanoTime()));
                return new FileRequest.Pass(new Endpoint(List.of(":" + listener.getLocalPort()), own.pin()), secret);
            }
        } catch (IOException portTaken) {
            // The manager then relays.
        }
        release.run();
        return null;
    }

    /**
     * Bytes a second from the node that gave the pass. A cipher that the JVM has not compiled yet is slower than the
     * lines that are to be told apart, so the burst is encrypted before any of it leaves, and is never decrypted.
     */
    static double probe(FileRequest.Pass pass) {
        for (String address : pass.endpoint().addresses()) {
            InetSocketAddress target = Endpoint.hostAndPort(address);
            try (Socket socket = new Socket(Proxy.NO_PROXY)) {
                socket.connect(new InetSocketAddress(target.getHostString(), target.getPort()), CONNECT_MILLIS);
                socket.setSoTimeout((int) SILENCE.toMillis());
                SSLSocket secure = (SSLSocket) PinnedTls.context(pass.endpoint().pin())
                        .getSocketFactory()
                        .createSocket(socket, target.getHostString(), target.getPort(), true);
                try (Link link = new Link(Transport.of(secure, socket))) {
                    link.send(new Collect(pass.secret()));
                    link.flush();
                    return BandwidthProbe.receive(socket.getInputStream());
                }
            } catch (IOException unreachable) {
                // Another of its addresses may do.
            }
        }
        return 0;
    }

    private void accept(BufferingSocket.Listener socket, ServerKey own) {
        while (true) {
            try {
                BufferingSocket caller = socket.accept();
                if (strangers.tryAcquire()) {
                    background.execute(() -> serve(caller, own));
                } else {
                    caller.close();
                }
            } catch (IOException idleOrClosed) {
                synchronized (this) {
                    expire();
                    if (offers.isEmpty() || socket.isClosed()) {
                        close();
                        return;
                    }
                }
            }
        }
    }

    private void serve(BufferingSocket caller, ServerKey own) {
        Offer offer = null;
        try (caller) {
            SSLSocket secure;
            Link link;
            try {
                caller.setTcpNoDelay(true);
                secure = (SSLSocket) own.context().getSocketFactory().createSocket(caller, null, true);
                secure.setEnabledProtocols(new String[] {"TLSv1.3"});
                link = new Link(Transport.of(secure, caller));
                link.maxLineBytes(1024);
                link.closeAfter(SILENCE);
                offer = nextOffer(link);
            } finally {
                strangers.release();
            }
            try (link) {
                for (; offer != null; offer = nextOffer(link)) {
                    Link.Source bytes = offer.bytes();
                    if (bytes == null) {
                        caller.startBuffering();
                        BandwidthProbe.send(secure.getOutputStream());
                        BandwidthProbe.send(caller.release(), caller.getOutputStream());
                        return;
                    }
                    link.closeAfter(Duration.ZERO);
                    link.sendBytes(bytes);
                    offer.release().run();
                    offer = null;
                    link.closeAfter(LONGEST_IDLE);
                }
            }
        } catch (IOException | RefusedException gone) {
            // The caller sees it too, and turns to another source.
        } finally {
            if (offer != null) {
                offer.release().run();
            }
        }
    }

    private @Nullable Offer nextOffer(Link link) throws IOException {
        return offers.remove(Secrets.hash(link.receive(Collect.class).secret()));
    }

    private void expire() {
        offers.forEach((secret, offer) -> {
            if (System.nanoTime() - offer.issued() > IDLE_MILLIS * 1_000_000L && offers.remove(secret, offer)) {
                offer.release().run();
            }
        });
    }

    @Override
    public synchronized void close() {
        try {
            if (listener != null) {
                listener.close();
            }
        } catch (IOException e) {
            // The port is released even so.
        }
        listener = null;
    }
}
