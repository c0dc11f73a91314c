package org.dandori.manager.server.transport;

import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.dandori.internal.threads.Threads;

/**
 * Takes callers through TLS up to their first line, on a few threads. A thread for each of a campus's nodes would
 * leave the core and the compiler no time, and would finish all the handshakes last instead of some first.
 */
final class Handshakes implements Closeable {
    static final int THREADS = Math.max(2, Runtime.getRuntime().availableProcessors() / 2);

    private final Duration longestWait;

    private final Readiness readiness = new Readiness();
    private final AtomicLong arrivals = new AtomicLong();

    /** Its threads end by themselves, once they have seen the last connections out. */
    private final ThreadPoolExecutor workers;

    /** @param longestWait for a thread, beyond which it {@linkplain #isBehind is behind} */
    Handshakes(Duration longestWait) throws IOException {
        this.longestWait = longestWait;
        workers = new ThreadPoolExecutor(
                THREADS, THREADS, 10, TimeUnit.SECONDS, new PriorityBlockingQueue<>(), Threads.named("handshakes"));
        workers.allowCoreThreadTimeOut(true);
    }

    /** Whether one more might wait until its caller has given up, and so waste the work of both ends. */
    boolean isBehind() {
        return workers.getQueue().peek() instanceof Handshake oldest
                && System.nanoTime() - oldest.queuedAt > longestWait.toNanos();
    }

    /** Afterwards the transport blocks. Closing it ends the handshake. */
    CompletableFuture<?> begin(SecureTransport transport) {
        Handshake handshake = new Handshake(arrivals.incrementAndGet(), transport, new CompletableFuture<>());
        try {
            transport.waitThrough(readiness);
            awaitMore(handshake);
        } catch (IOException e) {
            handshake.done.completeExceptionally(e);
        }
        return handshake.done;
    }

    private void awaitMore(Handshake handshake) {
        handshake.transport.whenMoreArrives(() -> {
            handshake.queuedAt = System.nanoTime();
            workers.execute(handshake);
        });
    }

    /** The oldest goes first, so that one which has begun is not kept waiting by new ones. */
    private final class Handshake implements Runnable, Comparable<Handshake> {
        private final long arrival;
        private final SecureTransport transport;
        private final CompletableFuture<Boolean> done;
        private volatile long queuedAt;

        Handshake(long arrival, SecureTransport transport, CompletableFuture<Boolean> done) {
            this.arrival = arrival;
            this.transport = transport;
            this.done = done;
        }

        @Override
        public void run() {
            try {
                if (transport.advanceToFirstLine(Connections.HELLO_BYTES)) {
                    transport.block();
                    done.complete(true);
                } else {
                    awaitMore(this);
                }
            } catch (IOException | RuntimeException e) {
                done.completeExceptionally(e);
            }
        }

        @Override
        public int compareTo(Handshake other) {
            return Long.compare(arrival, other.arrival);
        }
    }

    @Override
    public void close() throws IOException {
        readiness.close();
    }
}
