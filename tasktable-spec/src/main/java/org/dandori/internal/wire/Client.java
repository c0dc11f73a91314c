package org.dandori.internal.wire;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.Replies;
import org.dandori.internal.protocol.Request;

/**
 * Asks the manager one thing at a time. A {@link RefusedException} leaves it usable; after an {@link IOException},
 * connect again.
 */
public final class Client implements Closeable {
    public static final Duration USUAL_TIMEOUT = Duration.ofMinutes(2);

    private final Link link;
    private boolean posted;

    private Client(Link link) {
        this.link = link;
        link.readTimeout(USUAL_TIMEOUT);
    }

    public static Client connect(Credential credential) throws IOException {
        return new Client(Link.connect(credential, Role.CLIENT));
    }

    public Welcome welcome() {
        return link.welcome();
    }

    /** The longest silence to bear: two minutes unless set, zero for any. */
    public void timeout(Duration timeout) {
        link.readTimeout(timeout);
    }

    public synchronized <R> R call(Request<R> request) throws IOException {
        send(request, 0);
        return answer(request);
    }

    /** Sends a request without waiting for its answer, which is passed over even if it is a refusal. */
    public synchronized void post(Request<Done> request) throws IOException {
        send(request, 0);
        posted = true;
    }

    private void skipPosted() throws IOException {
        if (posted) {
            posted = false;
            try {
                link.receiveReply(Done.class);
            } catch (RefusedException unwanted) {
                // It was only a report.
            }
        }
    }

    /**
     * Sends each request while the manager works on the one before. The first refusal is thrown, by when one more
     * request may have been served.
     */
    public synchronized void callEach(List<? extends Request<Done>> requests) throws IOException {
        int unanswered = 0;
        for (Request<Done> request : requests) {
            send(request, unanswered);
            if (unanswered > 0) {
                receiveDone(1);
            }
            unanswered = 1;
        }
        if (unanswered > 0) {
            receiveDone(0);
        }
    }

    /** After a refusal the later replies are read too, so that the next call gets its own. */
    private void receiveDone(int later) throws IOException {
        try {
            link.receiveReply(Done.class);
        } catch (RefusedException refused) {
            try {
                if (later > 0) {
                    receiveDone(later - 1);
                }
            } catch (IOException | RefusedException e) {
                refused.addSuppressed(e);
            }
            throw refused;
        }
    }

    private void send(Request<?> request, int unanswered) throws IOException {
        skipPosted();
        try {
            link.send(request);
            link.flush();
        } catch (RefusedException tooOld) {
            if (unanswered > 0) {
                receiveDone(unanswered - 1);
            }
            throw tooOld;
        } catch (IOException cutOff) {
            // The manager hangs up on a message that is too long, after saying so. Reading throws that refusal.
            try {
                for (int reply = 0; reply <= unanswered; reply++) {
                    link.receiveReply(Done.class);
                }
            } catch (IOException e) {
                cutOff.addSuppressed(e);
            }
            throw cutOff;
        }
    }

    /** Copies the stream into {@code out}, flushing as it arrives. */
    public synchronized <R> R download(Request.Download<R> request, OutputStream out) throws IOException {
        R answer = call(request);
        try (InputStream in = bytes()) {
            byte[] buffer = new byte[64 * 1024];
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                out.write(buffer, 0, count);
                out.flush();
            }
        }
        return answer;
    }

    /** After {@link #call} with a {@link Request.Download}, its stream. Read it to its end before the next call. */
    public InputStream bytes() {
        return link.receiveBytes();
    }

    public synchronized <R> R upload(Request.Upload<R> request, Link.Source source) throws IOException {
        skipPosted();
        link.send(request);
        link.flush();
        link.receiveReply(Done.class);
        try {
            link.sendBytes(source);
        } catch (IOException | RuntimeException e) {
            link.close();
            throw e;
        }
        return answer(request);
    }

    /** Returns the connection, which from then on is the channel's and takes no more requests. */
    public synchronized Link open(Request.Channel<Done> request) throws IOException {
        call(request);
        return link;
    }

    @SuppressWarnings("unchecked") // The reply is read as the type that the request declares.
    private <R> R answer(Request<R> request) throws IOException {
        return (R) link.receiveReply(Replies.typeOf(request.getClass()));
    }

    public boolean isOpen() {
        return link.isOpen();
    }

    /** From any thread; a call in progress throws. */
    @Override
    public void close() {
        link.close();
    }
}
