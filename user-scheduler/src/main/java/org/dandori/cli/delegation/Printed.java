package org.dandori.cli.delegation;

import java.io.BufferedOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.internal.text.Utf8;

/** What a command printed to its two streams, in order, as parts that each begin with their descriptor. */
final class Printed {
    private static final int MOST_BYTES = 64 * 1024;
    private static final byte OUT = 1;
    private static final byte ERR = 2;

    private final List<byte[]> parts = new ArrayList<>();
    private long size;

    PrintStream out() {
        return new PrintStream(new BufferedOutputStream(new Stream(OUT)), false, StandardCharsets.UTF_8);
    }

    PrintStream err() {
        return new PrintStream(new Stream(ERR), true, StandardCharsets.UTF_8);
    }

    /** The message that has this word, and then what was printed since the last. */
    List<byte[]> takeAfter(String word) {
        List<byte[]> message = new ArrayList<>(List.of(Utf8.encode(word)));
        message.addAll(parts);
        parts.clear();
        return message;
    }

    /** Prints what a message holds, and returns its word. */
    static String replay(List<byte[]> message, Context context) {
        for (byte[] part : message.subList(1, message.size())) {
            PrintStream stream = part[0] == OUT ? context.out() : context.err();
            stream.write(part, 1, part.length - 1);
            stream.flush();
        }
        return new String(message.get(0), StandardCharsets.UTF_8);
    }

    /** Unchecked, since a {@link PrintStream} would swallow anything else. */
    static final class TooMuchException extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private final class Stream extends OutputStream {
        private final byte descriptor;

        Stream(byte descriptor) {
            this.descriptor = descriptor;
        }

        @Override
        public void write(int single) {
            write(new byte[] {(byte) single}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            size += length;
            if (size > MOST_BYTES) {
                throw new TooMuchException();
            }
            byte[] part = new byte[1 + length];
            part[0] = descriptor;
            System.arraycopy(bytes, offset, part, 1, length);
            parts.add(part);
        }
    }
}
