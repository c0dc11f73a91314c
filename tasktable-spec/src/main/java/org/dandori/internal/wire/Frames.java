package org.dandori.internal.wire;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;

/** A stream of bytes inside a link: frames of a four-byte length and that many bytes, then {@link #END}. */
final class Frames {
    private static final int END = 0;
    /** Followed by a refusal's line, in place of the rest of the stream. */
    private static final int ABORT = -1;
    /** No bytes; shows that an idle stream's two ends are still there. */
    private static final int IDLE = -2;

    private Frames() {}

    static final class Output extends OutputStream {
        private final Transport transport;
        private final ByteBuffer frame = ByteBuffer.allocate(64 * 1024).position(Integer.BYTES);

        Output(Transport transport) {
            this.transport = transport;
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] from, int offset, int length) throws IOException {
            for (int done = 0; done < length; ) {
                int count = Math.min(length - done, frame.remaining());
                frame.put(from, offset + done, count);
                done += count;
                if (!frame.hasRemaining()) {
                    flush();
                }
            }
        }

        @Override
        public void flush() throws IOException {
            int length = frame.position() - Integer.BYTES;
            send(length == 0 ? IDLE : length);
        }

        void end(boolean whole) throws IOException {
            if (frame.position() > Integer.BYTES) {
                flush();
            }
            send(whole ? END : ABORT);
        }

        private void send(int header) throws IOException {
            transport.write(frame.putInt(0, header).array(), 0, frame.position());
            frame.position(Integer.BYTES);
        }
    }

    static final class Input extends InputStream {
        private final Link link;
        private final DataInputStream in;
        private int left;
        private boolean ended;

        Input(Link link, LinkReader inlet) {
            this.link = link;
            in = new DataInputStream(inlet);
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            while (left == 0 && !ended && length > 0) {
                int header = in.readInt();
                ended = header == END || header == ABORT;
                if (header == ABORT) {
                    throw new RefusedException(link.receive(Refusal.class));
                }
                left = Math.max(0, header);
            }
            if (left == 0) {
                return length == 0 ? 0 : -1;
            }
            int count = in.read(into, offset, Math.min(length, left));
            if (count < 0) {
                throw new EOFException("the transfer was cut short");
            }
            left -= count;
            return count;
        }

        /** A stream left half read would be taken for the next message, so that ends the link. */
        @Override
        public void close() {
            if (!ended) {
                link.close();
            }
        }
    }
}
