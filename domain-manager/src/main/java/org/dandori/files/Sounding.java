package org.dandori.files;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Times a link with a short burst of zeros. */
public final class Sounding {
    private static final int BLOCK_BYTES = 64 * 1024;
    private static final int MOST_BYTES = 2 << 20;
    private static final long MOST_NANOS = 200_000_000;

    private Sounding() {}

    public static void send(OutputStream out) throws IOException {
        byte[] zeros = new byte[BLOCK_BYTES];
        long start = System.nanoTime();
        for (int sent = 0; sent < MOST_BYTES && System.nanoTime() - start < MOST_NANOS; sent += zeros.length) {
            out.write(zeros);
        }
    }

    /** Bytes a second, once the zeros have begun, so that dialling does not count. */
    public static double receive(InputStream in) throws IOException {
        if (in.readNBytes(BLOCK_BYTES / 2).length == 0) {
            return 0;
        }
        long start = System.nanoTime();
        long bytes = in.transferTo(OutputStream.nullOutputStream());
        return bytes * 1e9 / Math.max(1, System.nanoTime() - start);
    }
}
