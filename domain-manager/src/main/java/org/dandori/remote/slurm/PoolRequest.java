package org.dandori.remote.slurm;

import java.util.List;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Request;

/** Requests about Slurm pools. */
public sealed interface PoolRequest<R> extends Request<R> {
    /** Admins. Replaces the pool of that name, if it is the same admin's. */
    record SetPool(Pool pool) implements PoolRequest<Done> {}

    /** Admins. Cancels its allocations. */
    record RemovePool(String name) implements PoolRequest<Removed> {}

    /** @param problem why its jobs may still be in Slurm; empty if they were cancelled */
    record Removed(String problem) {}

    /** Any user. */
    record ListPools() implements PoolRequest<Pools>, Request.Reading {}

    /** By name. */
    record Pools(List<PoolStatus> pools) {}

    /**
     * @param queued for each allocation that waits, Slurm's reason
     * @param problem the last thing that went wrong, until an allocation does some work; else empty
     */
    record PoolStatus(String name, int most, int running, List<String> queued, String problem) {}
}
