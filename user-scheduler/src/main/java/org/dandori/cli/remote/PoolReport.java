package org.dandori.cli.remote;

import java.io.IOException;
import java.util.List;
import java.util.TreeSet;
import org.dandori.internal.wire.Client;
import org.dandori.startup.SlurmPools;

/** The lines about Slurm pools under the table of nodes. */
public final class PoolReport {
    private PoolReport() {}

    public static List<String> lines(Client client) throws IOException {
        return SlurmPools.list(client).stream().map(PoolReport::line).toList();
    }

    private static String line(SlurmPools.Status pool) {
        String queued = pool.queued().isEmpty()
                ? ""
                : ", " + pool.queued().size() + " queued (" + String.join(", ", new TreeSet<>(pool.queued())) + ")";
        return "Slurm pool " + pool.name() + ": " + pool.running() + " of " + pool.most() + " allocations running"
                + queued + (pool.problem().isEmpty() ? "" : "; " + pool.problem());
    }
}
