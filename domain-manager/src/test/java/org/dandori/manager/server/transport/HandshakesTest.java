package org.dandori.manager.server.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class HandshakesTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final List<Closeable> opened = new ArrayList<>();
    private final StallingRandom random = new StallingRandom();

    /** Keeps each handshake's thread busy, from when it makes its key until it is let go. */
    @SuppressWarnings("serial")
    private static final class StallingRandom extends SecureRandom {
        final CompletableFuture<Boolean> letGo = new CompletableFuture<>();
        final AtomicInteger stalled = new AtomicInteger();

        @Override
        public void nextBytes(byte[] bytes) {
            if (Thread.currentThread().getName().contains("handshakes")) {
                stalled.incrementAndGet();
                letGo.join();
            }
            super.nextBytes(bytes);
        }
    }

    @AfterEach
    void close() throws IOException {
        random.letGo.complete(true);
        for (Closeable each : opened) {
            each.close();
        }
    }

    @Test
    void itIsBehindOnlyWhileACallerHasWaitedTooLongForAThread() throws Exception {
        Handshakes handshakes = keep(new Handshakes(Duration.ofMillis(1)));
        List<CompletableFuture<?>> begun = new ArrayList<>();
        for (int count = 0; count < Handshakes.THREADS; count++) {
            begun.add(handshakes.begin(greeted()));
        }
        await().atMost(PATIENCE).until(() -> random.stalled.get() == Handshakes.THREADS);
        assertThat(handshakes.isBehind()).isFalse();

        begun.add(handshakes.begin(greeted()));
        await().atMost(PATIENCE).until(handshakes::isBehind);

        random.letGo.complete(true);
        await().atMost(PATIENCE).until(() -> begun.stream().allMatch(CompletableFuture::isDone));
        assertThat(handshakes.isBehind()).isFalse();
    }

    /** A connection whose caller has sent its first record. This end has no certificate, so the handshake will fail. */
    private SecureTransport greeted() throws Exception {
        SSLEngine caller = SSLContext.getDefault().createSSLEngine();
        caller.setUseClientMode(true);
        ByteBuffer hello = ByteBuffer.allocate(caller.getSession().getPacketBufferSize());
        caller.wrap(ByteBuffer.allocate(0), hello);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, null, random);
        try (ServerSocketChannel port = ServerSocketChannel.open()) {
            port.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            keep(SocketChannel.open(port.getLocalAddress())).write(hello.flip());
            return new SecureTransport(keep(port.accept()), context);
        }
    }

    private <T extends Closeable> T keep(T closeable) {
        opened.add(closeable);
        return closeable;
    }
}
