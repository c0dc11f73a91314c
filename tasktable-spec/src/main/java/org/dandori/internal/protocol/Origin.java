package org.dandori.internal.protocol;

import java.util.List;
import java.util.Map;

/**
 * What the submitter found out about the place that a job comes from.
 *
 * @param sharing the nodes that saw the job's folder at submission; empty also where no task has files
 * @param programs those outside the folder that the tasks run, by the word that names them
 */
public record Origin(List<String> sharing, Map<String, Program> programs) {
    public static final Origin UNKNOWN = new Origin(List.of(), Map.of());

    /** @param digest empty unless a task that can be reused runs it */
    public record Program(String path, String digest) {}
}
