package org.dandori.internal.folder;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.dandori.internal.threads.Threads;

/** Copies a large content on three threads, so that decrypting, hashing and writing it take only as long as the slowest. */
final class ParallelCopy {
    /** Less than this is copied on one thread. */
    static final long WORTHWHILE_BYTES = 2 << 20;

    private static final int BLOCK_BYTES = 256 * 1024;
    private static final int BLOCKS = 6;
    private static final ExecutorService THREADS = Threads.pool("copy");

    private ParallelCopy() {}

    /** However it ends, nothing is written afterwards. */
    static void copy(InputStream in, MessageDigest digest, OutputStream out, long size) throws IOException {
        CompletableFuture<Void> hashed = CompletableFuture.completedFuture(null);
        CompletableFuture<Void> written = hashed;
        Deque<Future<byte[]>> inUse = new ArrayDeque<>();
        try {
            for (long left = size; left > 0; ) {
                byte[] block = inUse.size() < BLOCKS ? new byte[BLOCK_BYTES] : Threads.await(inUse.remove());
                int count = Digests.readSome(in, block, left, size);
                hashed = hashed.thenRunAsync(() -> Digests.update(digest, block, count), THREADS);
                written = written.thenRunAsync(() -> write(out, block, count), THREADS);
                inUse.add(hashed.thenCombine(written, (one, other) -> block));
                left -= count;
            }
            Threads.await(CompletableFuture.allOf(hashed, written));
        } finally {
            written.exceptionally(thrownAbove -> null).join();
        }
    }

    private static void write(OutputStream out, byte[] block, int count) {
        try {
            out.write(block, 0, count);
        } catch (IOException e) {
            throw new CompletionException(e);
        }
    }
}
