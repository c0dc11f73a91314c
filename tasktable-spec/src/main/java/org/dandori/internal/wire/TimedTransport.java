package org.dandori.internal.wire;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.dandori.internal.threads.Threads;

/**
 * Closes a transport whose read or write stalls. Neither Unix sockets nor writes have timeouts of their own, so one
 * thread watches them all. It counts its own ticks, so a process that was stopped does not blame its peers on waking.
 */
final class TimedTransport implements Transport {
    private static final long TICK_NANOS = 500_000_000;
    private static final long NEVER = Long.MAX_VALUE;
    private static final Set<TimedTransport> OPEN = ConcurrentHashMap.newKeySet();
    private static volatile long ticks;

    static {
        Threads.start("link-timeouts", TimedTransport::watch);
    }

    private final Transport inner;
    volatile Duration readTimeout = Duration.ZERO;
    volatile Duration writeTimeout = Duration.ofMinutes(2);
    private volatile long readDue = NEVER;
    private volatile long writeDue = NEVER;
    private volatile long closeDue = NEVER;
    private volatile boolean expired;

    TimedTransport(Transport inner) {
        this.inner = inner;
        OPEN.add(this);
    }

    private static void watch() {
        for (long tick = 1; ; tick++) {
            LockSupport.parkNanos(TICK_NANOS);
            ticks = tick;
            for (TimedTransport transport : OPEN) {
                if (Math.min(transport.closeDue, Math.min(transport.readDue, transport.writeDue)) < tick) {
                    transport.expired = true;
                    transport.close();
                }
            }
        }
    }

    private static long due(Duration timeout) {
        return timeout.isZero() ? NEVER : ticks + (timeout.toNanos() + TICK_NANOS - 1) / TICK_NANOS;
    }

    void closeAfter(Duration time) {
        closeDue = due(time);
    }

    boolean isOpen() {
        return OPEN.contains(this);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        readDue = due(readTimeout);
        try {
            return inner.read(into, offset, length);
        } catch (IOException e) {
            throw explained(e);
        } finally {
            readDue = NEVER;
        }
    }

    @Override
    public void write(byte[] from, int offset, int length) throws IOException {
        writeDue = due(writeTimeout);
        try {
            inner.write(from, offset, length);
        } catch (IOException e) {
            throw explained(e);
        } finally {
            writeDue = NEVER;
        }
    }

    private IOException explained(IOException e) {
        if (expired) {
            return new SocketTimeoutException("no answer in time");
        }
        return e.getMessage() == null ? new IOException("the connection was closed", e) : e;
    }

    @Override
    public void close() {
        OPEN.remove(this);
        try {
            inner.close();
        } catch (IOException e) {
            // The descriptor is released even so, and nothing was waiting to be written.
        }
    }
}
