package org.dandori.agent;

import java.util.List;
import org.dandori.internal.protocol.node.Accept;

/**
 * What the node's keeper has chosen to offer. A figure of 0 stands for the measured or usual one.
 *
 * @param logLimit bytes kept of each of a task's streams
 */
public record Offer(
        int cpus,
        long memory,
        double speed,
        String group,
        List<String> labels,
        Accept accept,
        boolean dedicated,
        long logLimit) {
    public static final Offer MEASURED = new Offer(0, 0, 0, "", List.of(), Accept.INVITER, false, 0);
    public static final long USUAL_LOG_LIMIT = 4L << 30;
}
