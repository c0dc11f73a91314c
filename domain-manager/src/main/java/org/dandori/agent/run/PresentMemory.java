package org.dandori.agent.run;

import org.dandori.agent.process.ProcessTree;
import org.dandori.internal.protocol.agent.FromAgent;

/** The memory that one run takes now. It is measured exactly only on request, and again only when it may have changed. */
final class PresentMemory {
    private static final double SAME_WITHIN = 0.03;
    private static final long OLDEST_NANOS = 10_000_000_000L;

    private boolean exactWanted;
    private boolean exact;
    private long bytes;
    private long roughAtMeasure;
    private long measuredAt;

    synchronized void measureExactly() {
        exactWanted = true;
    }

    /** @param rough the sum of the processes' resident pages */
    synchronized void note(long rough, ProcessTree tree) {
        if (!exactWanted) {
            bytes = rough;
        } else if (!exact
                || Math.abs(rough - roughAtMeasure) > SAME_WITHIN * roughAtMeasure
                || System.nanoTime() - measuredAt > OLDEST_NANOS) {
            bytes = tree.exactMemory();
            exact = true;
            roughAtMeasure = rough;
            measuredAt = System.nanoTime();
        }
    }

    /** Its processes have ended. */
    synchronized void clear() {
        bytes = 0;
        roughAtMeasure = 0;
    }

    synchronized FromAgent.RunMemory report(long run) {
        return new FromAgent.RunMemory(run, bytes, exact);
    }
}
