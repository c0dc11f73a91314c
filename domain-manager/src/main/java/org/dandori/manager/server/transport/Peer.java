package org.dandori.manager.server.transport;

import java.io.IOException;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.Role;
import org.dandori.internal.wire.Transport;
import org.dandori.manager.server.access.Authenticator;
import org.jspecify.annotations.Nullable;

/** A connection that has passed the handshake. */
public final class Peer {
    public static final int LARGEST_MESSAGE_BYTES =
            (int) Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 32);

    private static final int USUAL_MESSAGE_BYTES = 1 << 20;
    private static final Duration LARGE_MESSAGE_STALL = Duration.ofSeconds(60);

    private final Link link;
    private final Transport transport;
    private final Role role;
    private final Authenticator.Admitted admitted;
    private final boolean unix;
    private final Semaphore largeMessages;
    private volatile boolean revoked;
    private volatile boolean hungUp;

    Peer(
            Link link,
            Transport transport,
            Role role,
            Authenticator.Admitted admitted,
            boolean unix,
            Semaphore largeMessages) {
        this.link = link;
        this.transport = transport;
        this.role = role;
        this.admitted = admitted;
        this.unix = unix;
        this.largeMessages = largeMessages;
        link.maxLineBytes(LARGEST_MESSAGE_BYTES);
    }

    Link link() {
        return link;
    }

    /** Null on the Unix socket. */
    @Nullable
    SecureTransport secure() {
        return transport instanceof SecureTransport secure ? secure : null;
    }

    public Role role() {
        return role;
    }

    public Authenticator.Admitted admitted() {
        return admitted;
    }

    public boolean unix() {
        return unix;
    }

    interface Receiving<T> {
        T from(Link link) throws IOException;
    }

    Object receive(Function<String, @Nullable Type> types) throws IOException {
        return guarded(from -> from.receive(types));
    }

    <T> T receive(Class<T> type) throws IOException {
        return guarded(from -> from.receive(type));
    }

    /** A caller has only a few large messages in memory at once, however many connections they open. */
    private <T> T guarded(Receiving<T> receiving) throws IOException {
        boolean large = !link.awaitLine(USUAL_MESSAGE_BYTES);
        if (hungUp) {
            throw new IOException("the manager has hung up");
        }
        admitted.permit().requireUnexpired();
        if (revoked) {
            throw new RefusedException(Code.UNAUTHENTICATED, "this credential was revoked, or its user disabled");
        }
        if (!large) {
            return receiving.from(link);
        }
        largeMessages.acquireUninterruptibly();
        try {
            link.readTimeout(LARGE_MESSAGE_STALL);
            return receiving.from(link);
        } finally {
            link.readTimeout(Duration.ZERO);
            largeMessages.release();
        }
    }

    void hangUp() {
        hungUp = true;
        revoke();
    }

    void revoke() {
        // Once only, as each time would put the closing off.
        if (!revoked) {
            revoked = true;
            link.closeAfter(Duration.ofSeconds(1));
        }
    }
}
