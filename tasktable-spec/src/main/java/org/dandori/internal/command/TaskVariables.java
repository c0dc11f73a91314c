package org.dandori.internal.command;

/** The variables by which an agent tells a task how to reach its job and its peers. */
public final class TaskVariables {
    /** The agent's Unix socket, which leads to the manager. */
    public static final String SOCKET = "DANDORI_SOCKET";

    public static final String TOKEN = "DANDORI_TASK_TOKEN";
    public static final String CLASS_PATH = "DANDORI_CLASSPATH";

    /** The job's folder, or the private one that stands for it. */
    public static final String FOLDER = "DANDORI_FOLDER";

    /** Set where the folder is a private one. */
    public static final String STAGED = "DANDORI_STAGED";

    /**
     * Among a task's own: it writes files whose names are not known before it ends. What earlier tasks made elsewhere
     * must reach the job's folder before it starts there, or that would arrive later and replace its work.
     */
    public static final String UNDECLARED = "DANDORI_UNDECLARED";

    /** Among a task's own, and only if there are any: the tasks and jobs before it that ended without success. */
    public static final String UNSUCCESSFUL = "DANDORI_UNSUCCESSFUL";

    /**
     * Among a task's own, and empty: the manager sets it to the lowest number, from 1, that no other running task of the
     * job has. It does not count for reuse.
     */
    public static final String SLOT = "DANDORI_SLOT";

    /** The file into which it may write a JSON object of its metrics. */
    public static final String METRICS = "DANDORI_METRICS";

    public static final String RANK = "DANDORI_RANK";
    public static final String RANKS = "DANDORI_RANKS";
    public static final String PEERS = "DANDORI_PEERS";
    public static final String PEER_NODES = "DANDORI_PEER_NODES";
    public static final String PEER_PORT = "DANDORI_PEER_PORT";

    private TaskVariables() {}
}
