package org.dandori.files.node;

import java.io.IOException;
import java.nio.file.Path;
import org.dandori.agent.extension.RunException;
import org.dandori.files.ContentStore;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.text.Sizes;

/** Tells a full disk, which is the node's fault, from the failures that it causes. */
final class DiskSpace {
    /** With less than this, a write has very likely just failed. */
    private static final long FULL_BYTES = 256 * 1024;

    private DiskSpace() {}

    /** Makes room by emptying the cache, and throws if that is not enough. */
    static void require(ContentStore store, long bytes, String what) throws IOException, RunException {
        if (!store.makeRoom(bytes + FULL_BYTES)) {
            // A node that is merely too small for one task is not rested for it.
            throw new RunException(
                    bytes > store.capacity() / 2 && store.free() > FULL_BYTES
                            ? Ending.Kind.UNFIT
                            : Ending.Kind.NODE_FAULT,
                    "its disk has " + Sizes.format(store.free()) + " free, and " + what + " needs "
                            + Sizes.format(bytes));
        }
    }

    static boolean isFull(ContentStore store) {
        return store.free() < FULL_BYTES;
    }

    /** A program may pass over a failed write and exit with 0, so nothing that it made on a full disk is trusted. */
    static void requireNotFull(ContentStore store, Path folder) throws IOException, RunException {
        if (folder.toFile().getUsableSpace() < FULL_BYTES && folder.toFile().exists()) {
            store.makeRoom(Long.MAX_VALUE);
            throw new RunException(Ending.Kind.NODE_FAULT, "its disk filled up while the task ran in " + folder);
        }
    }
}
