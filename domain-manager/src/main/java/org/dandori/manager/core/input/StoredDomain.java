package org.dandori.manager.core.input;

import java.util.List;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.manager.core.output.Pin;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.core.state.JobGraph;
import org.jspecify.annotations.Nullable;

/**
 * All that outlives the manager, as a driver has read it back.
 *
 * @param domain null in a new store
 * @param ended the jobs that are {@linkplain Stored.JobRow#isArchived archived}
 * @param active the others
 */
public record StoredDomain(
        Stored.@Nullable DomainRow domain,
        List<Stored.UserRow> users,
        List<Stored.NodeRow> nodes,
        List<Stored.UsageRow> usage,
        List<Stored.JobRow> ended,
        List<WholeJob> active,
        List<Pin> pins,
        Stored.SuccessionRow succession) {
    public static final StoredDomain EMPTY = new StoredDomain(
            null, List.of(), List.of(), List.of(), List.of(), List.of(), List.of(), Stored.SuccessionRow.NONE);

    /** @param tasks only those that have a row: one that never ran has none, and being skipped is worked out again */
    public record WholeJob(
            Stored.JobRow row, JobSpec spec, JobGraph graph, List<Stored.TaskRow> tasks, List<FileEntry> files) {}
}
