package org.dandori.internal.protocol.job;

import java.util.List;
import java.util.Map;
import org.dandori.internal.protocol.files.ProjectBounds;
import org.jspecify.annotations.Nullable;

/**
 * What the submitter found out about the place that a job comes from.
 *
 * @param sharing the nodes that see the job's folder; empty also where no task has files
 * @param programs those outside the folder that the tasks run, by the word that names them
 * @param reading null from a submitter that does not say, and where no task has files
 * @param project null unless a task has the input {@code .}
 */
public record Origin(
        List<String> sharing,
        Map<String, Program> programs,
        @Nullable Reading reading,
        @Nullable ProjectBounds project) {
    public static final Origin UNKNOWN = new Origin(List.of(), Map.of(), null);

    public Origin(List<String> sharing, Map<String, Program> programs, @Nullable Reading reading) {
        this(sharing, programs, reading, null);
    }

    public ProjectBounds projectBounds() {
        return project == null ? ProjectBounds.NONE : project;
    }

    /** @param digest empty unless a task that can be reused runs it */
    public record Program(String path, String digest) {}

    /**
     * How the submitter read the folder.
     *
     * @param at by the manager's clock, a time before it began
     * @param realFolder the job's folder with its links resolved
     * @param forced some tasks are to run even if they are up to date
     * @param within the job whose task submitted this one, and may be waiting for it; else empty
     * @param unproven files that the job reads and does not make, which another job's attempt had open
     * @param marksUsersOwn every input that Dandori did not make is marked as foreign. That takes reading all records,
     *     and matters only where another job is about to replace a folder
     */
    public record Reading(
            double at,
            String realFolder,
            boolean forced,
            String within,
            List<String> unproven,
            boolean marksUsersOwn) {}
}
