package org.dandori.cli.slurm.steps;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.dandori.cli.Context;
import org.dandori.cli.slurm.options.JobOptionTables;
import org.dandori.cli.slurm.options.Options;
import org.dandori.cli.slurm.submit.JobEnvironment;
import org.dandori.internal.protocol.slurm.StepMessage;
import org.dandori.internal.protocol.slurm.StepRequest;
import org.dandori.internal.slurm.Allocation;
import org.dandori.internal.slurm.FilePatterns;
import org.dandori.internal.slurm.HostLists;
import org.dandori.internal.slurm.SlurmVariables;

/** What each node of a step is told to start. */
record StepOrders(
        Context context, Options options, Allocation allocation, StepRequest.Wish wish, StepRequest.Begun begun) {
    /** By rank. */
    Map<Integer, StepMessage.StartTasks> byRank() throws IOException, InterruptedException {
        Map<String, String> variables = variables();
        Optional<MpiLaunch> mpi = options.has("pty") ? Optional.empty() : MpiLaunch.find(options, folder(), variables);
        List<List<Integer>> numbers = numbers();
        if (mpi.isPresent()) {
            if (Stream.of(input(), output(), error()).anyMatch(FilePatterns::differsByTask)) {
                throw JobOptionTables.unsupported("a file for each task of an MPI program");
            }
            List<String> command = mpi.get().command(wish, options, variables);
            return Map.of(begun.parts().get(0).rank(), order(0, command, variables, List.of(0), 0));
        }
        if (wish.tasks() > 1 && !MpiLaunch.isDeclined(options, variables)) {
            MpiLaunch.preventSeparateCopies(variables);
        }
        int label = options.has("label") ? Integer.toString(wish.tasks() - 1).length() : 0;
        Map<Integer, StepMessage.StartTasks> orders = new LinkedHashMap<>();
        for (int part = 0; part < numbers.size(); part++) {
            orders.put(
                    begun.parts().get(part).rank(), order(part, options.rest(), variables, numbers.get(part), label));
        }
        return orders;
    }

    Path folder() {
        return context.resolve(options.text("chdir")).normalize();
    }

    /** The number of each node's tasks. */
    private List<List<Integer>> numbers() {
        List<StepRequest.Part> parts = begun.parts();
        List<List<Integer>> numbers = new ArrayList<>();
        parts.forEach(part -> numbers.add(new ArrayList<>()));
        boolean cyclic = options.text("distribution", context.environment().getOrDefault("SLURM_DISTRIBUTION", ""))
                .startsWith("cyclic");
        for (int task = 0, part = 0; task < wish.tasks(); ) {
            boolean full = numbers.get(part).size() == parts.get(part).tasks();
            if (!full) {
                numbers.get(part).add(task++);
            }
            part = full || cyclic ? (part + 1) % parts.size() : part;
        }
        return numbers;
    }

    /** Empty for {@code srun}'s own. */
    String input() {
        String input = options.text("input");
        return input.equalsIgnoreCase("all") || input.matches("\\d{1,9}") ? "" : file(input);
    }

    String output() {
        return file(options.text("output"));
    }

    String error() {
        return file(options.text("error", options.text("output")));
    }

    private static String file(String pattern) {
        return pattern.equalsIgnoreCase("none") ? "/dev/null" : pattern.equalsIgnoreCase("all") ? "" : pattern;
    }

    boolean appends() {
        return options.text("open-mode", context.environment().getOrDefault("SLURM_OPEN_MODE", ""))
                .startsWith("a");
    }

    FilePatterns names(int part) {
        return new FilePatterns(
                allocation.job(),
                allocation.number(),
                allocation.index(),
                allocation.name(),
                context.environment().getOrDefault("USER", System.getProperty("user.name")),
                allocation.nodes().get(begun.parts().get(part).rank()),
                part,
                begun.step(),
                0);
    }

    private StepMessage.StartTasks order(
            int place, List<String> command, Map<String, String> variables, List<Integer> numbers, int label) {
        StepRequest.Part part = begun.parts().get(place);
        // A launcher of MPI stands for all of the step's tasks, and shares out the devices itself.
        int each = command.equals(options.rest()) ? wish.gpusPerTask() : 0;
        String reader = options.text("input").matches("\\d{1,9}") ? options.text("input") : "";
        List<StepMessage.StepTask> tasks = new ArrayList<>();
        for (int number : numbers) {
            int first = tasks.size() * each;
            tasks.add(new StepMessage.StepTask(
                    number,
                    each == 0 ? part.gpus() : part.gpus().subList(first, first + each),
                    input().isEmpty()
                            && !options.has("pty")
                            && (reader.isEmpty() || Integer.parseInt(reader) == number)));
        }
        return new StepMessage.StartTasks(
                command,
                folder().toString(),
                variables,
                tasks,
                input(),
                FilePatterns.differsByTask(output()) ? output() : "",
                FilePatterns.differsByTask(error()) ? error() : "",
                appends(),
                names(place),
                label,
                options.has("unbuffered") || (wish.tasks() == 1 && label == 0),
                options.has("pty"));
    }

    private Map<String, String> variables() {
        Map<String, String> variables = JobEnvironment.exported(context.environment(), options.text("export"));
        SlurmVariables.removeUsualThreads(variables);
        variables.keySet().removeIf(SlurmVariables::isOfOneRun);
        List<StepRequest.Part> parts = begun.parts();
        boolean several = allocation.layout().tasks() > allocation.shares().size() || wish.tasks() > parts.size();
        SlurmVariables.addUsualThreads(
                variables,
                several || options.has("cpus-per-task") ? wish.cpusPerTask() : Collections.min(allocation.cpus()));
        variables.putAll(allocation.variables());
        String tasks = Integer.toString(wish.tasks());
        String nodes = Integer.toString(parts.size());
        String counts =
                HostLists.counts(parts.stream().map(StepRequest.Part::tasks).toList());
        variables.put("SLURM_STEP_ID", Integer.toString(begun.step()));
        variables.put("SLURM_STEPID", Integer.toString(begun.step()));
        variables.put(
                "SLURM_STEP_NODELIST",
                HostLists.compress(parts.stream()
                        .map(part -> allocation.nodes().get(part.rank()))
                        .toList()));
        variables.put("SLURM_STEP_NUM_NODES", nodes);
        variables.put("SLURM_STEP_NUM_TASKS", tasks);
        variables.put("SLURM_STEP_TASKS_PER_NODE", counts);
        if (!options.has("preserve-env")) {
            variables.putAll(Map.of(
                    "SLURM_NTASKS",
                    tasks,
                    "SLURM_NPROCS",
                    tasks,
                    "SLURM_NNODES",
                    nodes,
                    "SLURM_TASKS_PER_NODE",
                    counts));
        }
        if (options.has("cpus-per-task")) {
            variables.put("SLURM_CPUS_PER_TASK", Integer.toString(wish.cpusPerTask()));
        }
        if (options.has("job-name")) {
            variables.put("SLURM_JOB_NAME", options.text("job-name"));
        }
        return variables;
    }
}
