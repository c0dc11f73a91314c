package org.dandori.cli.slurm.steps;

import java.io.File;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.internal.command.ReplacedVariables;
import org.dandori.internal.protocol.slurm.StepMessage;
import org.dandori.internal.slurm.SlurmVariables;
import org.dandori.internal.text.Vocabulary;

/** The variables of one task: those that {@code srun} sent, with this node's own where they describe the node. */
final class TaskEnvironment {
    private static final Set<String> OF_THE_NODE = Vocabulary.of("""
            SLURMD_NODENAME SLURM_CPUS_ON_NODE SLURM_GPUS_ON_NODE SLURM_JOB_GPUS SLURM_JOB_USER SLURM_RESTART_COUNT HOSTNAME""");

    private static final Set<String> OF_THE_ACCOUNT = Vocabulary.of("USER LOGNAME HOME");

    /** Those that name devices. The others count among the ones that these leave visible. */
    private static final Set<String> DEVICE_LISTS = Set.of(ReplacedVariables.GPUS, "ROCR_VISIBLE_DEVICES");

    private TaskEnvironment() {}

    static Map<String, String> of(StepMessage.StartTasks order, StepMessage.StepTask task, Map<String, String> own) {
        Map<String, String> variables = new HashMap<>(order.variables());
        boolean elsewhere = !own.containsKey(SlurmVariables.SRUN) && own.containsKey(SlurmVariables.TOOLS);
        own.forEach((name, value) -> {
            if (OF_THE_NODE.contains(name) || (elsewhere && OF_THE_ACCOUNT.contains(name))) {
                variables.put(name, value);
            } else if (SlurmVariables.isOfOneRun(name) || name.matches("(OMPI|PRTE|HYDRA)_.*")) {
                variables.putIfAbsent(name, value);
            }
        });
        variables.remove(SlurmVariables.SRUN);
        variables.remove(SlurmVariables.JVM_SIGNAL);
        variables.computeIfPresent("TMPDIR", (name, path) -> new File(path).isDirectory() ? path : "/tmp");
        String tools = own.getOrDefault(SlurmVariables.TOOLS, "");
        if (elsewhere && !variables.getOrDefault("PATH", "").contains(tools)) {
            // The agent has put Slurm's commands and then dandori at the front.
            String front = Stream.of(own.getOrDefault("PATH", "").split(":", -1))
                    .limit(2)
                    .collect(Collectors.joining(":"));
            variables.put("PATH", front + ":" + variables.getOrDefault("PATH", "/usr/local/bin:/usr/bin:/bin"));
        }
        variables.put("PWD", order.folder());
        variables.put(SlurmVariables.STEP, Integer.toString(order.step()));
        variables.put("SLURM_PROCID", Integer.toString(task.number()));
        variables.put("SLURM_LOCALID", Integer.toString(order.tasks().indexOf(task)));
        variables.put("SLURM_NODEID", Integer.toString(order.names().nodeIndex()));
        variables.put("SLURM_GTIDS", join(order.tasks().stream().map(StepMessage.StepTask::number)));
        if (!task.gpus().isEmpty()) {
            narrowGpus(variables, task.gpus());
        }
        return variables;
    }

    private static void narrowGpus(Map<String, String> variables, List<Integer> places) {
        variables.keySet().removeIf(name -> SlurmVariables.selectsGpus(name) && !DEVICE_LISTS.contains(name));
        for (String name : DEVICE_LISTS) {
            variables.computeIfPresent(name, (unused, all) -> {
                String[] devices = all.split(",", -1);
                return all.isEmpty()
                        ? all
                        : join(places.stream()
                                .filter(place -> place < devices.length)
                                .map(place -> devices[place]));
            });
        }
        variables.put("SLURM_STEP_GPUS", join(places.stream()));
    }

    private static String join(Stream<?> items) {
        return items.map(String::valueOf).collect(Collectors.joining(","));
    }
}
