package org.dandori.internal.folder.outputs;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/**
 * Keeps a delivery from undoing what a task did in the job's folder. A delivery works from a listing, which is out of
 * date once a later task has started on the same files. So such a task takes a turn before it starts, and a delivery
 * that sees that one did asks the manager again before it changes anything.
 */
public final class DeliveryTurns {
    private DeliveryTurns() {}

    /** Work that no task's turn overlaps. */
    interface Work<T> {
        /** @param starts differs from an earlier turn's if a task has taken one since */
        T run(long starts) throws IOException;
    }

    /** Call it once the manager no longer lists the files as waiting. */
    public static void startTask(Path root) throws IOException {
        OutputLock lock = OutputLock.ofDeliveries(root);
        if (lock.canBeTaken()) {
            lock.withFile(file -> file.write(ByteBuffer.allocate(1), file.size()));
        }
    }

    static <T> T take(Path root, Work<T> work) throws IOException {
        OutputLock lock = OutputLock.ofDeliveries(root);
        // Where it cannot, no output can be put in place either, and the work reports that for each task.
        return lock.canBeTaken() ? lock.withFile(file -> work.run(file.size())) : work.run(0);
    }
}
