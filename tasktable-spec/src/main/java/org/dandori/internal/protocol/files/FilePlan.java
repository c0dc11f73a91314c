package org.dandori.internal.protocol.files;

import java.util.List;

/**
 * What the manager knows, as a task is about to start, of the files around it.
 *
 * @param earlier what is known to lie at its outputs: an earlier result, or what a failed attempt left to {@code keep}
 * @param shared those of its outputs that another task declares too, so that neither can claim all that lies there
 * @param nested other tasks' outputs that lie in one of its output folders
 * @param arriving outputs among its inputs that have a new value, which has not reached the job's folder yet
 * @param reread the job's folder may have changed since its submitter read it
 * @param unmade outputs of tasks before it that did not succeed; what lies there is left from an earlier run
 */
public record FilePlan(
        List<FileEntry> earlier,
        List<String> shared,
        List<String> nested,
        List<Arriving> arriving,
        boolean reread,
        List<String> unmade) {
    /**
     * @param recordKey the name of the record of the output's task
     * @param arrived the parts of its new value that are there already, whether or not the task reads them
     */
    public record Arriving(String output, String recordKey, List<String> arrived) {}
}
