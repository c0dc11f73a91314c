package org.dandori.internal.protocol.job;

import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Request;

/** Task output. It is written on the node, read through the manager, and copied there once the run has ended. */
public final class Logs {
    /** The most bytes in one {@link FromAgent.LogPart}. */
    public static final int PART_BYTES = 256 * 1024;

    /** A larger log stays on its node alone. */
    public static final long LARGEST_KEPT_BYTES = 64L << 20;

    private Logs() {}

    public enum Stream {
        OUT,
        ERR
    }

    /**
     * The job's owner, its tasks or an admin. The log's bytes follow the reply.
     *
     * @param node with {@code run}, from an {@link Attempt.Placement}
     * @param offset the first byte wanted
     * @param lastLines only so many lines from the end; 0 for all
     * @param lastBytes only so many bytes from the end; 0 for all
     * @param follow go on until the run has ended
     * @param length without {@code follow}, at most so many bytes; 0 for no limit
     */
    public record ReadLog(
            String job,
            String node,
            long run,
            Stream stream,
            long offset,
            int lastLines,
            long lastBytes,
            boolean follow,
            long length)
            implements Request.Download<LogStart>, Request.Reading {}

    /** @param offset where in the log the stream begins */
    public record LogStart(long offset, long size) {}

    /** A node, with the whole of a log that is not empty, after its run has ended. If refused, it stays on the node. */
    public record KeepLog(String job, long run, Stream stream) implements Request.Upload<Done> {}
}
