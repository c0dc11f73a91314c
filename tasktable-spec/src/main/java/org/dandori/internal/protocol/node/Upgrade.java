package org.dandori.internal.protocol.node;

/**
 * How far a node has come on its way to the manager's build.
 *
 * @param number tells it from the node's earlier upgrades
 * @param detail what its agent is doing or waiting for, or why it failed
 * @param atOnce it begins when fewer nodes than this are under way
 * @param timeout seconds that the new build has to join
 */
public record Upgrade(long number, Stage stage, String detail, int atOnce, double timeout) {
    /** An upgrade that has succeeded is forgotten. */
    public enum Stage {
        QUEUED,
        /** Its agent gets the build and tries it, while the node works as usual. */
        PREPARING,
        /** It is given no tasks, so that its agent can hand those that it has to the new build. */
        SWITCHING,
        /** It is given no tasks, while those that its agent cannot hand over are left to finish. */
        DRAINING,
        /** It is empty, and waits for someone to restart its agent. */
        DRAINED,
        FAILED;

        public boolean isUnderWay() {
            return this != QUEUED && this != FAILED;
        }
    }

    public Upgrade at(Stage next, String about) {
        return new Upgrade(number, next, about, atOnce, timeout);
    }

    /** For people, after the node's name and "is". */
    public String inWords() {
        return switch (stage) {
            case QUEUED -> "waiting for its turn to be upgraded";
            case PREPARING -> "being upgraded: " + (detail.isEmpty() ? "its agent has been asked" : detail);
            case SWITCHING -> "being upgraded: its agent hands its tasks to the new build";
            case DRAINING ->
                "being upgraded: "
                        + (detail.isEmpty()
                                ? "its agent cannot keep tasks through that, so they finish first"
                                : detail + ", so that finishes first");
            case DRAINED -> "being upgraded: it is empty, and its agent can now be restarted with the new release";
            case FAILED -> "not upgraded: " + detail;
        };
    }
}
