package org.dandori.internal.protocol.node;

import org.dandori.policy.Closure;
import org.jspecify.annotations.Nullable;

/**
 * How a node is doing. Never stored.
 *
 * @param load CPUs kept busy by programs outside Dandori
 * @param ownerActive whether someone is at the machine
 * @param yielding why the agent has frozen all its tasks for the machine's owner, with numbers; empty if it has not.
 *     The agent freezes and thaws them by itself, and the manager grants it nothing meanwhile
 * @param leave with {@code yielding}: the tasks should go now rather than after {@code moveAfter}
 * @param needsMemory with {@code yielding}: freezing is not enough, and the tasks must give their memory back
 * @param paused with {@code yielding}: because of {@code node pause} at the machine
 * @param bandwidth bytes a second to the manager, as measured
 * @param spareCpus CPUs of the machine that the node does not offer
 * @param closure null unless the node has opening hours, and is within them
 */
public record Sample(
        double load,
        long freeMemory,
        boolean ownerActive,
        String yielding,
        boolean leave,
        boolean needsMemory,
        boolean paused,
        double bandwidth,
        int spareCpus,
        @Nullable Closure closure) {
    public static final Sample IDLE = new Sample(0, 0, false, "", false, false, false, 0);

    /** Of a node that offers the whole machine. */
    public Sample(
            double load,
            long freeMemory,
            boolean ownerActive,
            String yielding,
            boolean leave,
            boolean needsMemory,
            boolean paused,
            double bandwidth) {
        this(load, freeMemory, ownerActive, yielding, leave, needsMemory, paused, bandwidth, 0, null);
    }

    /** The part of the load that the spare CPUs cannot take, and which therefore slows tasks. */
    public double contention() {
        return Math.max(0, load - spareCpus);
    }

    public Sample withSpareCpus(int value) {
        return new Sample(
                load, freeMemory, ownerActive, yielding, leave, needsMemory, paused, bandwidth, value, closure);
    }

    public Sample withClosure(@Nullable Closure value) {
        return new Sample(
                load, freeMemory, ownerActive, yielding, leave, needsMemory, paused, bandwidth, spareCpus, value);
    }

    public Sample withBandwidth(double value) {
        return new Sample(
                load, freeMemory, ownerActive, yielding, leave, needsMemory, paused, value, spareCpus, closure);
    }
}
