package org.dandori.manager.core.output;

/** Why an attempt was told to stop, which decides what becomes of its task. */
public enum StopReason {
    CANCEL,
    /** Its room is wanted, or it is on its way to another node. */
    EVICT,
    /** Its user wants it run again, however it ends. */
    REQUEUE,
    /** Another of its ranks ended badly. */
    RANK_FAILED,
    /** It has passed a limit of the domain's, and its task fails. */
    LIMIT,
    /** Another copy won. */
    OUTRUN
}
