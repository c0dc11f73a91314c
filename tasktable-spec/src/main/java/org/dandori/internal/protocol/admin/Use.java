package org.dandori.internal.protocol.admin;

import org.dandori.internal.protocol.node.OwnerTime;

/**
 * An amount of use. A task uses the CPUs and GPUs that it holds, however busy it keeps them.
 *
 * @param weightedSeconds CPU-seconds, each times its node's speed
 * @param attempts those that ended
 */
public record Use(double cpuSeconds, double weightedSeconds, double gpuSeconds, long attempts, OwnerTime owners) {
    public static final Use NONE = takenBack(OwnerTime.NONE);

    public static Use takenBack(OwnerTime owners) {
        return new Use(0, 0, 0, 0, owners);
    }

    public Use plus(Use more) {
        return new Use(
                cpuSeconds + more.cpuSeconds,
                weightedSeconds + more.weightedSeconds,
                gpuSeconds + more.gpuSeconds,
                attempts + more.attempts,
                owners.plus(more.owners));
    }

    /** What this has beyond a part of it. Sums that differ only by rounding leave nothing. */
    public Use beyond(Use part) {
        return new Use(
                rest(cpuSeconds, part.cpuSeconds),
                rest(weightedSeconds, part.weightedSeconds),
                rest(gpuSeconds, part.gpuSeconds),
                Math.max(0, attempts - part.attempts),
                new OwnerTime(
                        rest(owners.yielded(), part.owners.yielded()),
                        rest(owners.frozen(), part.owners.frozen()),
                        rest(owners.lost(), part.owners.lost())));
    }

    private static double rest(double whole, double part) {
        return whole - part > 1e-9 * whole ? whole - part : 0;
    }
}
