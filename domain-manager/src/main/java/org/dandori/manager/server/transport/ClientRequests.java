package org.dandori.manager.server.transport;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import org.dandori.internal.json.MalformedException;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.Replies;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.wire.Link;
import org.dandori.manager.server.service.Call;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.store.StoreException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves a client's requests, one after another. */
public final class ClientRequests {
    private static final Logger LOG = LoggerFactory.getLogger(ClientRequests.class);
    private static final int MOST_MALFORMED = 10;
    private static final Duration UPLOAD_STALL = Duration.ofMinutes(2);

    private final Peer peer;
    private final Link link;
    private final Routes routes;
    private final Call call;

    public ClientRequests(Peer peer, Routes routes, Call call) {
        this.peer = peer;
        this.routes = routes;
        this.call = call;
        link = peer.link();
    }

    public void serve() throws IOException {
        try {
            for (int malformed = 0; malformed < MOST_MALFORMED; ) {
                Request<?> request;
                try {
                    request = (Request<?>) peer.receive(routes::typeOf);
                } catch (MalformedException e) {
                    Connections.refuse(link, e);
                    malformed++;
                    continue;
                }
                answer(request);
                if (call.successor().isPresent()) {
                    call.successor().get().take(link);
                    return;
                }
            }
        } finally {
            call.end();
        }
    }

    private void answer(Request<?> request) throws IOException {
        Upload upload = new Upload();
        boolean uploading = request instanceof Request.Upload;
        Routes.Streamed<?> answer;
        try {
            answer = routes.serve(call, request, uploading ? upload : InputStream.nullInputStream());
        } catch (IOException | RuntimeException e) {
            if (!(e instanceof RefusedException || e instanceof StoreException || e instanceof IOException)) {
                LOG.error("A request failed", e);
            }
            upload.skipRest();
            Connections.refuse(
                    link,
                    e instanceof RefusedException || e instanceof StoreException
                            ? e
                            : new RefusedException(Code.UNAVAILABLE, "the manager could not do that: " + e));
            return;
        }
        if (uploading) {
            upload.begin();
            upload.skipRest();
        }
        link.reply(answer.reply(), Replies.typeOf(request.getClass()));
        if (answer.bytes() != null) {
            try {
                link.sendBytes(answer.bytes());
            } catch (RefusedException passedOn) {
                LOG.debug("A stream was cut short: {}", passedOn.getMessage());
            }
        }
    }

    /** The bytes that follow a request, asked for at the first read. */
    private final class Upload extends InputStream {
        private @Nullable InputStream bytes;

        InputStream begin() throws IOException {
            if (bytes == null) {
                link.reply(new Done(), Done.class);
                link.readTimeout(UPLOAD_STALL);
                bytes = link.receiveBytes();
            }
            return bytes;
        }

        /** The sender listens only once it has sent everything. */
        void skipRest() throws IOException {
            if (bytes != null) {
                bytes.transferTo(OutputStream.nullOutputStream());
                link.readTimeout(Duration.ZERO);
            }
        }

        @Override
        public int read() throws IOException {
            return begin().read();
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            return begin().read(into, offset, length);
        }
    }
}
