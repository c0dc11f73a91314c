package org.dandori.manager.core.output;

/**
 * One reason why the manager may not evict one content. It is stored with the core's other changes.
 *
 * @param digest the content's checksum, among those of the job's user
 */
public record Pin(String job, Reason reason, String digest) {
    /** The names are stored. */
    public enum Purpose {
        /** The job's catalogue says that the content is at the manager, and it is still needed there. */
        CATALOGUE,
        /** A node has sent it, and the run that will say what it is has not ended. */
        UPLOAD,
        /** It is part of a task's saved state. */
        STATE,
        /** A task has returned it, and the job's user has not dropped it. */
        VALUE
    }

    /**
     * What pins that are given up together have in common.
     *
     * @param owner an upload's node, or the task of a state or a value
     * @param version the number of the last run that an upload may belong to, or the checksum that names a state
     */
    public record Reason(Purpose purpose, String owner, String version) {
        public static final Reason CATALOGUE = new Reason(Purpose.CATALOGUE, "", "");
    }

    /** Contents are kept apart by user. */
    public record Content(String user, String digest) {}
}
