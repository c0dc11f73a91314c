package org.dandori.internal.wire;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.dandori.internal.json.Ability;
import org.dandori.internal.json.Additions;
import org.dandori.internal.json.Json;
import org.dandori.internal.json.JsonShape;
import org.dandori.internal.json.JsonWriter;
import org.dandori.internal.json.MalformedException;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.text.Printable;
import org.jspecify.annotations.Nullable;

/**
 * A blocking connection that carries one message a line, as {@code {"name":{…}}}. One thread receives; any may send or
 * close. A timeout closes the link.
 */
public final class Link implements Closeable {
    public static final int MAX_LINE_BYTES = Json.LONGEST_TEXT;

    private static final int BATCH_BYTES = 32 * 1024;
    private static final Duration HANDSHAKE_TIMEOUT = Duration.ofSeconds(30);
    private static final String REPLY = "ok";
    private static final String REFUSAL = "refusal";

    private final TimedTransport transport;
    private final LinkReader inlet;
    private Batch batch = new Batch();
    private @Nullable Welcome welcome;

    /** This end is a command or a scheduler, which would otherwise stall on a task that it cannot read. */
    boolean onlooker;

    /** Puts what is sent into an older peer's terms. */
    private volatile @Nullable UnaryOperator<Object> adapter;

    public Link(Transport transport) {
        this.transport = new TimedTransport(transport);
        inlet = new LinkReader(this.transport);
    }

    /**
     * Dials and shakes hands. The link then has no read timeout.
     *
     * @throws RefusedException if the manager turns the credential away
     */
    public static Link connect(Credential credential, Role role) throws IOException {
        Link link = new Link(Dialer.dial(credential.endpoint()));
        try {
            link.closeAfter(HANDSHAKE_TIMEOUT);
            link.send(Hello.of(credential, role));
            link.flush();
            Welcome welcome = link.receive(Welcome.class);
            ManagerTerm known = credential.term();
            if (known != null && known.replaces(welcome)) {
                throw new IOException("the manager that answers has been replaced by the one on " + known.place());
            }
            link.welcome = welcome;
            link.onlooker = role != Role.AGENT;
            if (!welcome.abilities().containsAll(Ability.OF_THIS_BUILD)) {
                link.adapter = part -> Additions.forManager(part, welcome.abilities());
            }
            link.closeAfter(Duration.ZERO);
            return link;
        } catch (IOException | RuntimeException e) {
            link.close();
            throw e;
        }
    }

    /** From now on, a command or a scheduler is sent tasks without the fields that it does not know. */
    public void adaptTo(Hello caller) {
        if (caller.role() != Role.AGENT && !caller.abilities().containsAll(Ability.OF_THIS_BUILD)) {
            adapter = part -> Additions.forOnlooker(part, caller.abilities());
        }
    }

    /** How the manager answered {@link #connect}. */
    public Welcome welcome() {
        return Objects.requireNonNull(welcome, "this link was accepted, not dialled");
    }

    /** The longest silence that a receiver bears; zero for any. */
    public void readTimeout(Duration timeout) {
        transport.readTimeout = timeout;
    }

    /** How long a write may stall; two minutes unless set, zero for ever. */
    public void writeTimeout(Duration timeout) {
        transport.writeTimeout = timeout;
    }

    /** A deadline that traffic does not extend; zero lifts it. */
    public void closeAfter(Duration time) {
        transport.closeAfter(time);
    }

    public void maxLineBytes(int limit) {
        inlet.maxLineBytes = limit;
    }

    /** The size of the message received last. */
    public int lastLineBytes() {
        return inlet.lastLineBytes;
    }

    /**
     * Queues a record. It leaves at {@link #flush}, or sooner if much is queued.
     *
     * @throws RefusedException if the manager is too old for it; nothing is sent then
     */
    public void send(Object message) throws IOException {
        send(Json.nameOf(message.getClass()), message, message.getClass());
    }

    /** Answers a request, and flushes. */
    public void reply(Object value, Type type) throws IOException {
        send(REPLY, value, type);
        flush();
    }

    private synchronized void send(String name, Object value, Type type) throws IOException {
        int before = batch.size();
        try (JsonGenerator out = Json.FACTORY.createGenerator(batch)) {
            new JsonWriter(out, false, adapter).wrapped(name, value, JsonShape.of(type));
        } catch (RuntimeException e) {
            batch.truncate(before);
            throw e;
        }
        batch.write('\n');
        if (batch.size() >= BATCH_BYTES) {
            flush();
        }
    }

    public synchronized void flush() throws IOException {
        Batch full = batch;
        if (full.size() > 2 * BATCH_BYTES) {
            batch = new Batch();
        }
        full.emptyInto(transport);
    }

    /**
     * The next message, which must be the given record or one under the given sealed interface.
     *
     * @throws RefusedException if the other side sent a refusal instead
     * @throws MalformedException if it is something else; the link can go on to the next line
     * @throws java.io.EOFException when the other side has closed
     */
    public <T> T receive(Class<T> type) throws IOException {
        JsonShape shape = JsonShape.of(type);
        if (shape.kind == JsonShape.Kind.SEALED) {
            return type.cast(receive(name -> (Type) shape.choices().get(name)));
        }
        return type.cast(receive(name -> name.equals(Json.nameOf(type)) ? type : null));
    }

    /** The next message, of the type that {@code types} gives for its name. */
    public Object receive(Function<String, @Nullable Type> types) throws IOException {
        return inlet.line(reader -> {
            reader.onlooker(onlooker);
            String name = reader.unwrap();
            Type type = types.apply(name);
            if (type == null && name.equals(REFUSAL)) {
                throw new RefusedException((Refusal) reader.rest(JsonShape.of(Refusal.class)));
            }
            if (type == null) {
                throw new MalformedException("unknown message " + Printable.quote(name));
            }
            return reader.rest(JsonShape.of(type));
        });
    }

    public Object receiveReply(Type type) throws IOException {
        return receive(name -> name.equals(REPLY) ? type : null);
    }

    /** Waits until the next message has all arrived, or has proved longer than so many bytes; false in that case. */
    public boolean awaitLine(int bytes) throws IOException {
        return inlet.awaitLine(Math.min(bytes, inlet.maxLineBytes)) >= 0;
    }

    /** Whether bytes have been taken from the connection that have not been received yet. */
    public boolean hasUnread() {
        return inlet.available() > 0;
    }

    /** Waits for the next byte and leaves it unread. */
    public int peek() throws IOException {
        return inlet.peek();
    }

    /**
     * Sends what {@code source} writes as one stream. Flushing sends at once, and with nothing to send tests the
     * connection. If the source throws, so does the receiver: a stream cut short never looks whole.
     */
    public synchronized void sendBytes(Source source) throws IOException {
        flush();
        Frames.Output out = new Frames.Output(transport);
        try {
            source.writeTo(out);
        } catch (IOException | RuntimeException e) {
            try {
                out.end(false);
                send(
                        e instanceof RefusedException refused
                                ? refused.refusal()
                                : new Refusal(
                                        Refusal.Code.UNAVAILABLE, "the transfer was cut short: " + e.getMessage()));
                flush();
            } catch (IOException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
        out.end(true);
    }

    /** The stream that the other side sends next. Closing it before its end closes the link. */
    public InputStream receiveBytes() {
        return new Frames.Input(this, inlet);
    }

    /** The connection itself, from the first unread byte, for handing over to another protocol. */
    public Transport raw() {
        return new Transport() {
            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                return inlet.read(into, offset, length);
            }

            @Override
            public void write(byte[] from, int offset, int length) throws IOException {
                transport.write(from, offset, length);
            }

            @Override
            public void close() {
                transport.close();
            }
        };
    }

    public boolean isOpen() {
        return transport.isOpen();
    }

    /** Never blocks, and drops what was not flushed. */
    @Override
    public void close() {
        transport.close();
    }

    /** Writes the bytes of a stream. */
    public interface Source {
        void writeTo(OutputStream out) throws IOException;
    }

    private static final class Batch extends ByteArrayOutputStream {
        void truncate(int size) {
            count = size;
        }

        void emptyInto(Transport transport) throws IOException {
            int size = count;
            count = 0;
            if (size > 0) {
                transport.write(buf, 0, size);
            }
        }
    }
}
