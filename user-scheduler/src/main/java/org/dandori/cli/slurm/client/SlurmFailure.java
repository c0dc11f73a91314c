package org.dandori.cli.slurm.client;

/** Ends one of Slurm's commands with Slurm's exit status. The message follows "sbatch: error: ". */
public final class SlurmFailure extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int BAD_OPTION = 255;

    private final int status;

    public SlurmFailure(String message) {
        this(1, message);
    }

    public SlurmFailure(int status, String message) {
        super(message);
        this.status = status;
    }

    public static SlurmFailure badOption(String message) {
        return new SlurmFailure(BAD_OPTION, message);
    }

    public static SlurmFailure invalid(String option) {
        return badOption("Invalid --" + option + " specification");
    }

    public int status() {
        return status;
    }
}
