package org.dandori.internal.slurm;

import java.util.List;
import java.util.Map;
import org.dandori.internal.command.ReplacedVariables;
import org.dandori.internal.command.TaskVariables;

/** The variables by which Dandori's own processes know each other inside a Slurm job. */
public final class SlurmVariables {
    /** All of them begin so, and none is passed to another job. */
    public static final String PREFIX = "DANDORI_SLURM_";

    /** The folder with Slurm's commands on this node. Only the processes of an element have it. */
    public static final String TOOLS = PREFIX + "TOOLS";

    /** The number of the step that a process belongs to. */
    public static final String STEP = PREFIX + "STEP";

    /** Marks {@code srun}. Signals pass it over, since they reach its tasks by themselves. */
    public static final String SRUN = PREFIX + "SRUN";

    /** The value of those thread counts that the user did not choose. */
    public static final String THREADS = PREFIX + "THREADS";

    /** Makes the JVM use another signal than SIGUSR2 for itself, so that {@code srun} can pass that on. */
    public static final String JVM_SIGNAL = "_JAVA_SR_SIGNUM";

    /** For a script that starts {@code srun}. Tasks on other nodes are to have its umask and its limit on the stack. */
    public static final String BEFORE_SRUN = "export " + SRUN + "=1 " + JVM_SIGNAL
            + "=61 SLURM_UMASK=\"$(umask)\" SLURM_RLIMIT_STACK=\"$(ulimit -Ss)\"\n";

    /** Where it is set, the linked commands hand over to those of the real Slurm. */
    public static final String REAL = "DANDORI_REAL_SLURM";

    /** Slurm's commands that Dandori has. */
    public static final List<String> COMMANDS = List.of(
            "sbatch",
            "srun",
            "salloc",
            "squeue",
            "sacct",
            "scancel",
            "sinfo",
            "scontrol",
            "sacctmgr",
            "sshare",
            "sstat");

    private SlurmVariables() {}

    /** Takes out the thread counts that Dandori had set. */
    public static void removeUsualThreads(Map<String, String> variables) {
        String usual = variables.remove(THREADS);
        ReplacedVariables.THREAD_COUNTS.forEach(name -> variables.remove(name, String.valueOf(usual)));
    }

    /** Libraries would otherwise start a thread for each of the machine's CPUs. A count that the user chose stays. */
    public static void addUsualThreads(Map<String, String> variables, int cpus) {
        variables.put(THREADS, Integer.toString(cpus));
        ReplacedVariables.THREAD_COUNTS.forEach(name -> variables.putIfAbsent(name, Integer.toString(cpus)));
    }

    public static boolean selectsGpus(String name) {
        return name.endsWith("_VISIBLE_DEVICES") || name.equals("GPU_DEVICE_ORDINAL");
    }

    /** Whether a variable describes one run on one node, and so would be wrong anywhere else. */
    public static boolean isOfOneRun(String name) {
        return ReplacedVariables.ALWAYS_SET.contains(name)
                || name.equals(TaskVariables.CLASS_PATH)
                || name.equals(JVM_SIGNAL)
                || selectsGpus(name)
                || name.startsWith(PREFIX)
                || name.startsWith(TaskVariables.RANK)
                || name.startsWith("DANDORI_PEER");
    }
}
