package org.dandori.internal.command;

import java.util.List;
import java.util.Set;

/** The variables that an agent sets over those that a task would inherit. */
public final class ReplacedVariables {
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
            "DANDORI_GPUS",
            "DANDORI_GPU_SHARE",
            "DANDORI_GPU_MEMORY",
            "DANDORI_RUN",
            "DANDORI_CHECKPOINT_DIR",
            "DANDORI_FOLDER",
            "DANDORI_METRICS",
            "DANDORI_STAGED",
            "DANDORI_SOCKET",
            "DANDORI_TASK_TOKEN");

    private ReplacedVariables() {}
}
