package org.dandori.agent;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.dandori.internal.protocol.agent.FromAgent;

/** What the manager is told of the memory of tasks that asked for none, which counts against their users' quotas. */
final class MemoryReports {
    /** Less growth than both of these waits for the next heartbeat. */
    private static final long NOTICEABLE_BYTES = 16 << 20;

    private static final double NOTICEABLE_FACTOR = 1.1;

    private List<FromAgent.RunMemory> latest = List.of();
    private Map<Long, FromAgent.RunMemory> reported = Map.of();

    /** Tells whether a task has grown so much that the manager should hear of it at once. */
    synchronized boolean note(List<FromAgent.RunMemory> measures) {
        latest = measures;
        return measures.stream().anyMatch(each -> {
            FromAgent.RunMemory last = reported.get(each.run());
            long before = last == null || last.exact() != each.exact() ? 0 : last.bytes();
            return each.bytes() > before + NOTICEABLE_BYTES && each.bytes() > before * NOTICEABLE_FACTOR;
        });
    }

    synchronized List<FromAgent.RunMemory> report() {
        reported = latest.stream().collect(Collectors.toMap(FromAgent.RunMemory::run, each -> each));
        return latest;
    }
}
