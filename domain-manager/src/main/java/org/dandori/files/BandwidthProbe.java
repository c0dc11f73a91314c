package org.dandori.files;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Times a link with a short burst of zeros. */
public final class BandwidthProbe {
    private static final int BLOCK_BYTES = 64 * 1024;
    private static final int MOST_BYTES = 2 << 20;
    private static final int STRETCH_BYTES = 600 * 1024;
    private static final long MOST_NANOS = 1_000_000_000;

    private BandwidthProbe() {}

    public static void send(OutputStream out) throws IOException {
        send(new byte[MOST_BYTES], out);
    }

    /** Sends as much of the burst as the line takes in a second. */
    public static void send(byte[] burst, OutputStream out) throws IOException {
        long start = System.nanoTime();
        for (int sent = 0; sent < burst.length && System.nanoTime() - start < MOST_NANOS; sent += BLOCK_BYTES) {
            out.write(burst, sent, Math.min(BLOCK_BYTES, burst.length - sent));
        }
    }

    /** Bytes a second in the fastest stretch: a process that stood still for a moment says nothing about the line. */
    public static double receive(InputStream in) throws IOException {
        byte[] block = new byte[BLOCK_BYTES];
        // What has piled up while dialling would arrive too fast.
        in.readNBytes(block, 0, block.length);
        long start = System.nanoTime();
        double best = 0;
        long stretch = 0;
        for (int count = in.read(block); count >= 0; count = in.read(block)) {
            stretch += count;
            if (stretch >= STRETCH_BYTES) {
                long now = System.nanoTime();
                best = Math.max(best, stretch * 1e9 / Math.max(1, now - start));
                start = now;
                stretch = 0;
            }
        }
        return best > 0 ? best : stretch * 1e9 / Math.max(1, System.nanoTime() - start);
    }
}
