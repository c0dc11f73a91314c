package org.dandori.internal.protocol;

import java.util.List;
import java.util.Set;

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

    public static final String RANK = "DANDORI_RANK";
    public static final String RANKS = "DANDORI_RANKS";
    public static final String PEERS = "DANDORI_PEERS";
    public static final String PEER_NODES = "DANDORI_PEER_NODES";
    public static final String PEER_PORT = "DANDORI_PEER_PORT";

    public static final String GPUS = "CUDA_VISIBLE_DEVICES";

    /** Set to the task's CPUs, unless its own {@code env} has them. */
    public static final List<String> THREAD_COUNTS = List.of(
            "OMP_NUM_THREADS",
            "OPENBLAS_NUM_THREADS",
            "MKL_NUM_THREADS",
            "BLIS_NUM_THREADS",
            "VECLIB_MAXIMUM_THREADS",
            "NUMEXPR_NUM_THREADS",
            "NUMBA_NUM_THREADS",
            "JULIA_NUM_THREADS",
            "RAYON_NUM_THREADS",
            "POLARS_MAX_THREADS",
            "TF_NUM_INTRAOP_THREADS",
            "GOMAXPROCS",
            "PYTHON_CPU_COUNT");

    /** Set or unset for every task, whatever its {@code env} says. */
    public static final Set<String> ALWAYS_SET = Set.of(
            GPUS,
            "PWD",
            "DANDORI_JOB",
            "DANDORI_TASK",
            "DANDORI_ATTEMPT",
            "DANDORI_NODE",
            "DANDORI_CPUS",
            "DANDORI_RUN",
            "DANDORI_CHECKPOINT_DIR",
            FOLDER,
            STAGED,
            SOCKET,
            TOKEN);

    private TaskVariables() {}
}
