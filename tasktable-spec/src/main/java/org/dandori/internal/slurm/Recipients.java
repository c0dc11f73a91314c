package org.dandori.internal.slurm;

/** Which of an element's processes get a signal. */
public enum Recipients {
    /** Every process of its steps. */
    STEPS,
    /** The script's shell alone. */
    SCRIPT,
    ALL
}
