package org.dandori.cli.slurm.submit;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.dandori.cli.slurm.options.Options;
import org.dandori.cli.slurm.options.SlurmValues;
import org.dandori.internal.slurm.Indexes;
import org.dandori.internal.slurm.SlurmJob;
import org.dandori.internal.slurm.SlurmVariables;

/** The variables that go with a job or a step. */
public final class JobEnvironment {
    /** These are the user's settings, and describe no job. */
    private static final Set<String> SETTINGS = Set.of("SLURM_CONF", "SLURM_MPI_TYPE", "SLURM_TIME_FORMAT");

    private JobEnvironment() {}

    /** What {@code --export} lets through. Slurm's and Dandori's own variables always pass. */
    public static Map<String, String> exported(Map<String, String> environment, String export) {
        List<String> items = split(export);
        boolean all = items.isEmpty() || items.stream().anyMatch("ALL"::equalsIgnoreCase);
        Map<String, String> chosen = new TreeMap<>(environment);
        chosen.keySet().removeIf(name -> !all && !name.startsWith("SLURM") && !name.startsWith("DANDORI_"));
        for (String item : items) {
            int equals = item.indexOf('=');
            if (equals > 0) {
                chosen.put(item.substring(0, equals), item.substring(equals + 1));
            } else if (environment.containsKey(item)) {
                chosen.put(item, environment.get(item));
            }
        }
        return chosen;
    }

    /** A comma within quotes belongs to its value. */
    private static List<String> split(String export) {
        return Pattern.compile("(?:\"[^\"]*\"|'[^']*'|[^,])+")
                .matcher(export)
                .results()
                .map(item -> item.group().replaceFirst("(?s)^([\"'])(.*)\\1$", "$2"))
                .toList();
    }

    /** The whole environment, less what describes the job that it is submitted from. */
    static Map<String, String> inherited(Map<String, String> environment, String export) {
        Map<String, String> own = new HashMap<>(environment);
        SlurmVariables.removeUsualThreads(own);
        boolean inJob = own.containsKey("SLURM_JOB_ID");
        own.keySet()
                .removeIf(name -> SlurmVariables.isOfOneRun(name)
                        || (inJob && name.startsWith("SLURM") && !SETTINGS.contains(name)));
        return exported(own, export);
    }

    /** Those that follow from the options. The node adds those that depend on where it runs. */
    static Map<String, String> describing(Options options, Shape shape, SlurmJob job) {
        Map<String, String> variables = new TreeMap<>();
        variables.put("SLURM_CLUSTER_NAME", SlurmJob.CLUSTER);
        variables.put("SLURM_JOB_PARTITION", job.labels().partition());
        variables.put("SLURM_JOB_ACCOUNT", job.labels().account());
        variables.put("SLURM_JOB_QOS", job.labels().qos());
        if (shape.layout().tasks() > 0) {
            variables.put("SLURM_NTASKS", Integer.toString(shape.layout().tasks()));
            variables.put("SLURM_NPROCS", Integer.toString(shape.layout().tasks()));
        }
        for (String name : List.of(
                "ntasks-per-node",
                "ntasks-per-gpu",
                "cpus-per-task",
                "cpus-per-gpu",
                "gpus",
                "gpus-per-node",
                "gpus-per-task")) {
            if (options.has(name)) {
                variables.put("SLURM_" + name.toUpperCase(Locale.ROOT).replace('-', '_'), options.text(name));
            }
        }
        String memory = options.lastOf("mem", "mem-per-cpu", "mem-per-gpu");
        if (!memory.isEmpty()) {
            variables.put(
                    memory.equals("mem")
                            ? "SLURM_MEM_PER_NODE"
                            : "SLURM_" + memory.toUpperCase(Locale.ROOT).replace('-', '_'),
                    Long.toString(SlurmValues.memory(memory, options.text(memory)) / SlurmValues.MEGABYTE));
        }
        Map.of(
                        "SLURM_JOB_DEPENDENCY",
                        options.text("dependency"),
                        "SLURM_EXPORT_ENV",
                        options.text("export"),
                        "SLURM_DISTRIBUTION",
                        options.text("distribution"),
                        "SLURM_OVERCOMMIT",
                        options.has("overcommit") ? "1" : "",
                        "SLURM_OPEN_MODE",
                        options.text("open-mode").replaceFirst("(?<=.).*", ""))
                .forEach((name, value) -> variables.compute(name, (unused, old) -> value.isEmpty() ? null : value));
        if (!job.array().isEmpty()) {
            describeArray(Indexes.parse(job.array()), variables);
        }
        return variables;
    }

    private static void describeArray(BitSet indexes, Map<String, String> variables) {
        int first = indexes.nextSetBit(0);
        int last = indexes.length() - 1;
        int step = Math.max(1, indexes.nextSetBit(first + 1) - first);
        boolean even = indexes.cardinality() == (last - first) / step + 1
                && indexes.stream().allMatch(index -> (index - first) % step == 0);
        variables.put("SLURM_ARRAY_TASK_COUNT", Integer.toString(indexes.cardinality()));
        variables.put("SLURM_ARRAY_TASK_MIN", Integer.toString(first));
        variables.put("SLURM_ARRAY_TASK_MAX", Integer.toString(last));
        variables.put("SLURM_ARRAY_TASK_STEP", Integer.toString(even ? step : 1));
    }
}
