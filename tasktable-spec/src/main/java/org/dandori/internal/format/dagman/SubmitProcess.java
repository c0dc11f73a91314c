package org.dandori.internal.format.dagman;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.dandori.internal.command.CommandText;
import org.dandori.internal.command.TaskVariables;
import org.dandori.internal.format.table.TableDraft;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Numbers;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Sizes;
import org.dandori.table.Command;
import org.dandori.table.DataFile;
import org.dandori.table.Task;

/** Makes the task for one HTCondor process. */
final class SubmitProcess {
    private static final List<String> CONTAINER_KEYS = List.of("container_image", "docker_image", "+singularityimage");

    private final SubmitMacros macros;
    private final TableDraft draft;
    private final SubmitPaths paths;
    private final Map<String, String> environment;

    /** {@code nodeFolder} is relative to the table's folder, unless it is absolute. */
    SubmitProcess(SubmitMacros macros, TableDraft draft, Path nodeFolder, Map<String, String> environment) {
        this.macros = macros;
        this.draft = draft;
        this.environment = environment;
        paths = new SubmitPaths(draft.folder(), nodeFolder);
    }

    Task task(String id, Location where) {
        boolean vanilla = universe().equals("vanilla");
        String executable = macros.text("executable")
                .orElseThrow(() -> new InputException(where, "the submit description has no 'executable'"));
        SubmitProgram program = new SubmitProgram(macros, paths, executable, vanilla);
        Task.Builder builder = program.task(id);
        resources(builder);
        Task task = withVariables(builder.build());
        if (task.outputs().isEmpty() || program.streams().isEmpty()) {
            return task;
        }
        // The streams of a failed attempt must stay where they are, which the table of spawned tasks cannot ask for.
        if (environment.containsKey("DANDORI_TASK")) {
            return undeclared(task);
        }
        program.streams().forEach(file -> draft.file(file, new DataFile(0, List.of(), false, true)));
        return task;
    }

    /** The task of a process, which returns the same files but does not declare them. It is never reused. */
    static Task undeclared(Task task) {
        if (task.outputs().isEmpty()) {
            return task;
        }
        Map<String, String> variables = new TreeMap<>(task.env());
        variables.put(TaskVariables.UNDECLARED, "1");
        return task.toBuilder().outputs(List.of()).env(variables).build();
    }

    private Task withVariables(Task task) {
        String list = macros.text("getenv").orElse("");
        if (list.matches("(?i)false|no|.*!.*")) {
            macros.warn("getenv", "withholds nothing: every task gets your environment, less secrets");
        }
        Map<String, String> variables = new TreeMap<>(SubmitEnvironment.named(list, environment));
        variables.putAll(task.env());
        StringBuilder exports = new StringBuilder();
        macros.read("environment", SubmitProcess::variables).orElse(Map.of()).forEach((name, value) -> {
            if (AttemptText.varies(name + value)) {
                exports.append("export ")
                        .append(AttemptText.word(name + "=" + value))
                        .append('\n');
            } else {
                variables.put(name, value);
            }
        });
        return task.toBuilder()
                .env(variables)
                .run(exports.isEmpty() ? task.run() : new Command.Shell(exports + CommandText.of(task.run())))
                .build();
    }

    private static Map<String, String> variables(String text) {
        return CondorLines.assignments(
                CondorLines.isQuoted(text) ? CondorLines.arguments(text) : List.of(text.split(";")));
    }

    /** Refuses any but those that run a plain program. */
    private String universe() {
        String universe = macros.read("universe", text -> {
                    String name = text.toLowerCase(Locale.ROOT);
                    if (!List.of("vanilla", "local", "scheduler").contains(name)) {
                        throw new InputException(Printable.quote(text) + " cannot be honoured; only vanilla can");
                    }
                    return name;
                })
                .orElse("vanilla");
        if (!universe.equals("vanilla")) {
            macros.warn("universe", "is taken as vanilla: the task may run on any node that sees the folder");
        }
        for (String key : CONTAINER_KEYS) {
            macros.read(key, image -> {
                throw new InputException("a container cannot be honoured; start it from the executable");
            });
        }
        return universe;
    }

    private void resources(Task.Builder task) {
        macros.readPlain("request_cpus", text -> Numbers.parseWhole(text, 1)).ifPresent(task::cpus);
        macros.readPlain("request_gpus", text -> Numbers.parseWhole(text, 0)).ifPresent(task::gpus);
        macros.readPlain("request_memory", text -> Sizes.parse(text.matches("[\\d.]+") ? text + "M" : text))
                .ifPresent(task::memory);
        macros.readPlain("max_retries", text -> Numbers.parseWhole(text, 0)).ifPresent(task::retries);
        macros.readPlain("priority", Numbers::parse).ifPresent(priority -> task.order(0 - priority));
        macros.readPlain("allowed_job_duration", Durations::parse).ifPresent(task::timeout);
        macros.readPlain("allowed_execute_duration", Durations::parse).ifPresent(task::timeout);
        alreadySo("notification", "never");
        alreadySo("stream_output", "true|false");
        alreadySo("stream_error", "true|false");
    }

    /** A setting that asks for what Dandori does anyway. */
    private void alreadySo(String key, String values) {
        if (macros.text(key).filter(text -> !text.matches("(?i)" + values)).isPresent()) {
            macros.warn(key, "is not honoured");
        }
    }
}
