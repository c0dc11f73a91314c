package org.dandori.table;

/** How a running task leaves its node. */
public enum Migrate {
    /** Stopped and run afresh; suspended by freezing it in place. */
    RESTART,
    /** Sent SIGTERM, it saves into {@code $DANDORI_CHECKPOINT_DIR} and exits 85; the folder travels. */
    CHECKPOINT,
    /** Dumped and restored by CRIU. */
    SNAPSHOT,
    /** Never moved or run twice. */
    NEVER
}
