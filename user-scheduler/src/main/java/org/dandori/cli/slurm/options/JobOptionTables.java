package org.dandori.cli.slurm.options;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.dandori.cli.slurm.client.SlurmFailure;
import org.dandori.internal.slurm.SlurmJob;
import org.dandori.internal.text.Vocabulary;

/** The options of {@code sbatch}, {@code salloc} and {@code srun}, by what becomes of them. */
public final class JobOptionTables {
    private static final int BAD_OPTION = 255;

    private static final String HONOURED = """
            begin/b= chdir/D= comment= constraint/C= cpus-per-gpu= cpus-per-task/c= dependency/d= exclude/x= exclusive?
            gpus/G= gpus-per-node= gpus-per-task= gres= hold/H job-name/J= licenses/L= mem= mem-per-cpu= mem-per-gpu=
            mincpus= nodelist/w= nodes/N= ntasks/n= ntasks-per-gpu= ntasks-per-node/tasks-per-node= overcommit/O
            partition/p= quiet/Q signal= time/t= version/V help/h usage
            """;

    /** They mean something only at the site that the script was written for. */
    private static final String OF_A_SITE =
            " account/A= qos/q= mail-type= mail-user= reservation= clusters/cluster/M= ";

    /** They tune how fast or how soon a job runs, and never what it does. */
    private static final String HINTS = """
            acctg-freq= cluster-constraint= contiguous core-spec/S= cores-per-socket= cpu-freq= delay-boot=
            extra-node-info/B= gpu-bind= gpu-freq= gres-flags= hint= mcs-label= mem-bind= network= nice? no-kill/k?
            ntasks-per-core= oversubscribe/s power= prefer= priority= profile= propagate? sockets-per-node= spread-job
            switches= thread-spec= threads-per-core= time-min= tmp= use-min-nodes verbose/v wckey= distribution/m=
            """;

    /** Without them the job would do something else. */
    private static final String REFUSED = """
            batch= bb= bbf= container= deadline= export-file= gid= gpus-per-socket= nodefile/F= ntasks-per-socket= reboot
            uid= no-shell multi-prog prolog= epilog= task-prolog= task-epilog= bcast? x11? het-group= resv-ports?
            """;

    private static final String WITH_FILES = " error/e= export= input/i= open-mode= output/o= test-only ";

    private JobOptionTables() {}

    public static OptionTable sbatch() {
        return table(WITH_FILES + """
                array/a= get-user-env? ignore-pbs kill-on-invalid-dep= no-requeue parsable requeue wait/W wait-all-nodes= wrap=
                """);
    }

    public static OptionTable salloc() {
        return table("immediate/I? kill-command/K? bell no-bell wait-all-nodes=");
    }

    public static OptionTable srun() {
        return table(WITH_FILES + """
                accel-bind= cpu-bind/cpu_bind= disable-status/X exact immediate/I? interactive jobid= kill-on-bad-exit/K?
                label/l mpi= msg-timeout= overlap preserve-env/E pty quit-on-interrupt relative/r= slurmd-debug= threads/T=
                unbuffered/u wait/W= whole
                """);
    }

    private static OptionTable table(String own) {
        return new OptionTable(BAD_OPTION, HONOURED + OF_A_SITE + HINTS + REFUSED + own);
    }

    /** Refuses the first option that cannot be honoured and cannot be passed over. */
    public static void requireSupported(Options options) {
        Set<String> refused = OptionTable.namesIn(REFUSED);
        for (String name : options.names()) {
            if (refused.contains(name)) {
                throw unsupported("--" + name);
            }
        }
        if (options.text("distribution").matches("(arbitrary|plane).*")) {
            throw unsupported("--distribution=" + options.text("distribution"));
        }
        if (options.rest().indexOf(":") == 0) {
            throw unsupported("a job of several components (':')");
        }
    }

    public static SlurmFailure unsupported(String what) {
        return new SlurmFailure(
                "Dandori does not support " + what + ", and the job would do something else without it");
    }

    /** Those that were given and have no meaning here, as they were typed. */
    public static List<String> ofAnotherSite(Options options) {
        Set<String> site = OptionTable.namesIn(OF_A_SITE);
        return options.names().stream()
                .filter(site::contains)
                .filter(name -> !options.text(name).equalsIgnoreCase("none"))
                .filter(name -> !(name.equals("clusters")
                        && List.of("all", SlurmJob.CLUSTER).contains(options.text(name))))
                .map(name -> "--" + name + "=" + options.text(name))
                .toList();
    }

    /** What variables such as {@code SBATCH_PARTITION} ask for. */
    public static Options ofVariables(Map<String, String> environment, String prefix) {
        Map<String, String> variables = new TreeMap<>();
        for (String name : Vocabulary.of("""
                account clusters constraint cpus-per-gpu error exclusive export gpus gpus-per-node gpus-per-task gres input
                job-name mem-per-cpu mem-per-gpu no-requeue open-mode output partition qos requeue reservation signal wait""")) {
            variables.put(prefix + name.toUpperCase(Locale.ROOT).replace('-', '_'), name);
        }
        variables.putAll(
                Map.of(prefix + "TIMELIMIT", "time", prefix + "MEM_PER_NODE", "mem", prefix + "ARRAY_INX", "array"));
        return Options.ofVariables(environment, variables);
    }
}
