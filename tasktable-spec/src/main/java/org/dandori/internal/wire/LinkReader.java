package org.dandori.internal.wire;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.dandori.internal.json.Json;
import org.dandori.internal.json.MalformedException;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;

/** The receiving half of a link: lines of bounded length, or plain bytes, from one buffer. */
final class LinkReader extends InputStream {
    private static final int USUAL_BYTES = 16 * 1024;

    /** A manager has a link to each node, and most carry only short lines. */
    private static final int FIRST_BYTES = 2 * 1024;

    private final Transport transport;
    private byte[] buffer = new byte[FIRST_BYTES];
    private int start;
    private int end;
    /** How much of the next line is known to hold no line end. */
    private int scanned;

    int maxLineBytes = Link.MAX_LINE_BYTES;
    int lastLineBytes;

    LinkReader(Transport transport) {
        this.transport = transport;
    }

    /** The length of the next line, once all of it is here; -1 if it is longer than the limit. */
    int awaitLine(int limit) throws IOException {
        while (true) {
            while (start + scanned < end && buffer[start + scanned] != '\n') {
                scanned++;
            }
            if (scanned > limit) {
                return -1;
            }
            if (start + scanned < end) {
                return scanned;
            }
            fill();
        }
    }

    <T> T line(Json.Parsing<T> parsing) throws IOException {
        int length = awaitLine(maxLineBytes);
        if (length < 0) {
            throw new RefusedException(
                    Refusal.Code.BAD_INPUT, "a message is longer than the limit of " + maxLineBytes + " bytes");
        }
        scanned = 0;
        int from = start;
        start += length + 1;
        lastLineBytes = length;
        try {
            return Json.parse(buffer, from, length, parsing);
        } catch (MalformedException e) {
            e.line = Arrays.copyOfRange(buffer, from, from + length);
            throw e;
        } finally {
            if (buffer.length > USUAL_BYTES && end - start <= USUAL_BYTES) {
                moveTo(new byte[USUAL_BYTES]);
            }
        }
    }

    int peek() throws IOException {
        if (start == end) {
            fill();
        }
        return buffer[start] & 0xff;
    }

    private void fill() throws IOException {
        if (end == buffer.length && buffer.length < USUAL_BYTES) {
            moveTo(new byte[2 * buffer.length]);
        } else if (start > 0) {
            moveTo(buffer);
        } else if (end == buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.min(2 * buffer.length, maxLineBytes + 1));
        }
        int count = transport.read(buffer, end, buffer.length - end);
        if (count < 0) {
            throw new EOFException("the connection was closed by the other side");
        }
        end += count;
    }

    private void moveTo(byte[] target) {
        System.arraycopy(buffer, start, target, 0, end - start);
        buffer = target;
        end -= start;
        start = 0;
    }

    @Override
    public int available() {
        return end - start;
    }

    @Override
    public int read() throws IOException {
        int next = peek();
        start++;
        return next;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (start == end) {
            return transport.read(into, offset, length);
        }
        int count = Math.min(length, end - start);
        System.arraycopy(buffer, start, into, offset, count);
        start += count;
        return count;
    }
}
