package org.dandori.files.node;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import org.dandori.agent.extension.RunException;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.wire.Dialer;
import org.dandori.internal.wire.Link;
import org.jspecify.annotations.Nullable;

/**
 * Collects streams from other nodes' {@link PeerPort}s. Connections are used again, since a handshake costs both ends more
 * than a small file does.
 */
final class PeerCalls implements AutoCloseable {
    private static final int MOST_IDLE = 32;

    /** Well within the time that the other end waits. */
    private static final Duration LONGEST_IDLE = PeerPort.LONGEST_IDLE.dividedBy(2);

    /** The oldest first. */
    private final Deque<Idle> idle = new ArrayDeque<>();

    private record Idle(String pin, Link link, long since) {}

    /** Reads a stream to its end. */
    interface Reader {
        void read(InputStream bytes) throws IOException, RunException;
    }

    void collect(FileRequest.Pass pass, Reader reader) throws IOException, RunException {
        Link link = ask(pass);
        boolean whole = false;
        try {
            InputStream bytes = link.receiveBytes();
            reader.read(bytes);
            whole = bytes.read() < 0;
        } finally {
            if (whole) {
                keep(new Idle(pass.endpoint().pin(), link, System.nanoTime()));
            } else {
                link.close();
            }
        }
    }

    private Link ask(FileRequest.Pass pass) throws IOException {
        Link used = take(pass.endpoint().pin());
        if (used != null) {
            try {
                return ask(used, pass);
            } catch (IOException hungUp) {
                // An agent of the first release serves one stream on a connection, and leaves the next pass unused.
            }
        }
        return ask(new Link(Dialer.dial(pass.endpoint())), pass);
    }

    private static Link ask(Link link, FileRequest.Pass pass) throws IOException {
        try {
            link.readTimeout(PeerPort.SILENCE);
            link.send(new PeerPort.Collect(pass.secret()));
            link.flush();
            link.peek();
            return link;
        } catch (IOException e) {
            link.close();
            throw e;
        }
    }

    private synchronized @Nullable Link take(String pin) {
        trim();
        for (Iterator<Idle> newestFirst = idle.descendingIterator(); newestFirst.hasNext(); ) {
            Idle each = newestFirst.next();
            if (each.pin().equals(pin)) {
                newestFirst.remove();
                return each.link();
            }
        }
        return null;
    }

    private synchronized void keep(Idle link) {
        idle.add(link);
        trim();
    }

    private void trim() {
        while (idle.size() > MOST_IDLE
                || (!idle.isEmpty() && System.nanoTime() - idle.element().since() > LONGEST_IDLE.toNanos())) {
            idle.remove().link().close();
        }
    }

    @Override
    public synchronized void close() {
        idle.forEach(each -> each.link().close());
        idle.clear();
    }
}
