package org.dandori.internal.protocol.slurm;

import org.dandori.internal.protocol.job.Ending;
import org.dandori.table.Task;

/** Those of Slurm's states that an element can be in. */
public enum SlurmState {
    PENDING("PD"),
    RUNNING("R"),
    SUSPENDED("S"),
    /** It has been told to stop. */
    COMPLETING("CG"),
    COMPLETED("CD"),
    FAILED("F"),
    CANCELLED("CA"),
    TIMEOUT("TO"),
    OUT_OF_MEMORY("OOM"),
    NODE_FAIL("NF");

    private final String code;

    SlurmState(String code) {
        this.code = code;
    }

    public String code() {
        return code;
    }

    public boolean ended() {
        return compareTo(COMPLETED) >= 0;
    }

    /** What Slurm calls a run that ended so. */
    public static SlurmState of(Ending ending, Task task) {
        return switch (ending.kind()) {
            case DONE, REUSED -> COMPLETED;
            case STOPPED, SAVED, RECALLED -> CANCELLED;
            case LOST, ABANDONED, NODE_FAULT -> NODE_FAIL;
            case UNFIT, UNFIT_ALIKE, UNFIT_JOB, INPUT_LOST -> FAILED;
            case FAILED -> {
                boolean late = task.timeout() > 0 && ending.seconds() > task.timeout();
                yield ending.outOfMemory() ? OUT_OF_MEMORY : late ? TIMEOUT : FAILED;
            }
        };
    }
}
