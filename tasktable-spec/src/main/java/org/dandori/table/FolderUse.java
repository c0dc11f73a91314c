package org.dandori.table;

/** Which folder a task may run in. */
public enum FolderUse {
    /** The table does not say, so it follows from what the task declares and names. */
    AUTO,
    /** Only the job's own folder. */
    SHARED,
    /** Only a folder of its own, even on a node that sees the job's. */
    PRIVATE,
    /** The job's folder where the node sees it, and a private one elsewhere. */
    ANY
}
