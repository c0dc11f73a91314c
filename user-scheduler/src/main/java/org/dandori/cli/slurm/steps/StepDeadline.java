package org.dandori.cli.slurm.steps;

import java.time.Duration;
import org.dandori.internal.slurm.SlurmJob;

/** When a step is to get SIGTERM, and then SIGKILL. Time during which its job was frozen does not count. */
final class StepDeadline {
    private long lookedAt = System.nanoTime();
    private double seconds;
    private double terminateAt;
    private double killAt;
    private boolean terminated;

    /** @param limit seconds; 0 for none */
    StepDeadline(double limit) {
        terminateAt = limit > 0 ? limit : Double.POSITIVE_INFINITY;
        killAt = terminateAt + SlurmJob.GRACE.toSeconds();
    }

    void endWithin(Duration delay, Duration grace) {
        terminateAt = Math.min(terminateAt, seconds + delay.toSeconds());
        killAt = Math.min(killAt, seconds + delay.plus(grace).toSeconds());
    }

    boolean hasTerminated() {
        return terminated;
    }

    /**
     * 0 if none is.
     *
     * @param usual how often it is asked; a far longer gap is taken for a freeze
     */
    int signalDue(Duration usual) {
        long now = System.nanoTime();
        seconds += Math.min(now - lookedAt, 10 * usual.toNanos()) / 1e9;
        lookedAt = now;
        if (!terminated && seconds >= terminateAt) {
            terminated = true;
            return NodeTasks.SIGTERM;
        }
        return seconds >= killAt ? NodeTasks.SIGKILL : 0;
    }
}
