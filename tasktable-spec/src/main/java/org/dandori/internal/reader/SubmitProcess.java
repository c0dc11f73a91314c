package org.dandori.internal.reader;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Numbers;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.ShellWords;
import org.dandori.internal.text.Sizes;
import org.dandori.table.Command;
import org.dandori.table.Requirements;
import org.dandori.table.Task;

/** Makes the task for one HTCondor process. */
final class SubmitProcess {
    private static final List<String> CONTAINER_KEYS = List.of("container_image", "docker_image", "+singularityimage");

    private final SubmitMacros macros;
    private final Path root;
    private final Path nodeFolder;
    private final Path initialFolder;

    /** {@code nodeFolder} is relative to {@code root}, the table's folder, unless it is absolute. */
    SubmitProcess(SubmitMacros macros, Path root, Path nodeFolder) {
        this.macros = macros;
        this.root = root;
        this.nodeFolder = nodeFolder;
        initialFolder = macros.text("initialdir")
                .or(() -> macros.text("initial_dir"))
                .map(nodeFolder::resolve)
                .orElse(nodeFolder);
    }

    Task task(String id, Location where) {
        refuseOtherPlaces();
        String executable = macros.text("executable")
                .orElseThrow(() -> new InputException(where, "the submit description has no 'executable'"));
        Path program = root.resolve(nodeFolder).resolve(executable);
        if (Files.isRegularFile(program) && !Files.isExecutable(program)) {
            macros.warn("executable", "names a file that may not be executed; chmod +x it");
        }
        List<String> arguments =
                macros.read("arguments", CondorLines::arguments).orElse(List.of());
        List<String> brought =
                macros.read("transfer_input_files", SubmitProcess::files).orElse(List.of());
        Optional<List<String>> returned = macros.read("transfer_output_files", SubmitProcess::files);
        Map<String, String> renamed =
                macros.read("transfer_output_remaps", SubmitProcess::remaps).orElse(Map.of());
        boolean transfers = !macros.text("should_transfer_files").orElse("").equalsIgnoreCase("no");
        boolean flattens = brought.stream().anyMatch(file -> file.contains("/"));

        boolean sandboxed = transfers && (flattens || returned.isPresent() || !renamed.isEmpty());
        Command run = sandboxed
                ? new Command.Shell(sandboxed(executable, arguments, brought, returned, renamed))
                : inPlace(executable, arguments);
        Task.Builder task = Task.builder(id, run).dir(nodeFolder.toString()).kind(baseName(executable));
        List<String> inputs = new ArrayList<>(paths(Stream.concat(brought.stream(), stream("input"))));
        if (!executable.startsWith("/")) {
            inputs.add(nodeFolder.resolve(executable).normalize().toString());
        }
        task.inputs(inputs);
        if (sandboxed && returned.isPresent()) {
            Stream<String> results = returned.get().stream().map(file -> destination(file, renamed));
            task.outputs(paths(Stream.concat(results, Stream.concat(stream("output"), stream("error")))));
        } else {
            task.requires(sharedFolder(root));
        }
        resources(task);
        return task.build();
    }

    /** For a task whose results are not declared: nothing could bring them back from a node without the folder. */
    static Requirements sharedFolder(Path root) {
        return new Requirements(List.of(), List.of(), List.of(), List.of(), List.of(), List.of(root.toString()));
    }

    /** One word for the shell, in which {@code $(RETRY)} counts the attempts. */
    static String word(String text) {
        return ShellWords.quote(text).replace(SubmitMacros.RETRY, "'$((DANDORI_ATTEMPT - 1))'");
    }

    static String words(List<String> words) {
        return words.stream().map(SubmitProcess::word).collect(Collectors.joining(" "));
    }

    /** HTCondor never searches the PATH. */
    static String local(String path) {
        return path.startsWith("/") || path.startsWith("./") ? path : "./" + path;
    }

    private void refuseOtherPlaces() {
        String universe = macros.read("universe", text -> {
                    String name = text.toLowerCase(Locale.ROOT);
                    if (!List.of("vanilla", "local", "scheduler").contains(name)) {
                        throw new InputException(Printable.quote(text) + " cannot be honoured; only vanilla can");
                    }
                    return name;
                })
                .orElse("vanilla");
        if (!universe.equals("vanilla")) {
            macros.warn("universe", "is taken as vanilla: the task may run on any node");
        }
        for (String key : CONTAINER_KEYS) {
            macros.read(key, image -> {
                throw new InputException("a container cannot be honoured; start it from the executable");
            });
        }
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
        macros.read("environment", SubmitProcess::environment).ifPresent(task::env);
        alreadySo("getenv", "true");
        alreadySo("when_to_transfer_output", "on_exit");
        alreadySo("notification", "never");
        alreadySo("transfer_executable", "true|false");
        alreadySo("stream_output", "true|false");
        alreadySo("stream_error", "true|false");
        alreadySo("preserve_relative_paths", "false");
    }

    /** A setting that asks for what Dandori does anyway. */
    private void alreadySo(String key, String values) {
        if (macros.text(key).filter(text -> !text.matches("(?i)" + values)).isPresent()) {
            macros.warn(key, "is not honoured");
        }
    }

    private Command inPlace(String executable, List<String> arguments) {
        boolean moves = !initialFolder.equals(nodeFolder);
        String redirections = redirections();
        List<String> words = new ArrayList<>(List.of(local(executable)));
        words.addAll(arguments);
        if (!moves && redirections.isEmpty() && words.stream().noneMatch(word -> word.contains(SubmitMacros.RETRY))) {
            return new Command.Argv(words);
        }
        return new Command.Shell(
                moves
                        ? enter(executable) + " && \"$program\" " + words(arguments) + redirections
                        : words(words) + redirections);
    }

    /** Notes where the program is, then goes to the initial folder. */
    private String enter(String executable) {
        String folder =
                root.resolve(nodeFolder).relativize(root.resolve(initialFolder)).toString();
        return "program=" + (executable.startsWith("/") ? "" : "\"$PWD\"/") + word(executable)
                + (folder.isEmpty() ? "" : " && cd " + word(local(folder)));
    }

    /** Runs the program as HTCondor's file transfer does: in an empty folder, among copies of its inputs. */
    private String sandboxed(
            String executable,
            List<String> arguments,
            List<String> brought,
            Optional<List<String>> returned,
            Map<String, String> renamed) {
        List<String> lines = new ArrayList<>();
        lines.add(enter(executable) + " && box=$(mktemp -d) && mkdir \"$box/job\" || exit");
        lines.add("trap 'rm -rf \"$box\"' EXIT; trap 'exit 143' TERM");
        for (String file : brought) {
            lines.add("cp -RL " + word(local(file.endsWith("/") ? file + "." : file)) + " \"$box/job\" || exit");
        }
        if (returned.isEmpty()) {
            // Dating the inputs long ago tells them from what the program writes, however coarse the clock.
            lines.add(": > \"$box/old\"; find \"$box\" -exec touch -t 200001010000 {} +");
        }
        lines.add("(cd \"$box/job\" && exec \"$program\" " + words(arguments) + ")" + redirections() + "; code=$?");
        for (String file :
                returned.orElseGet(() -> renamed.keySet().stream().sorted().toList())) {
            String from = "\"$box/job\"/" + word(file);
            String to = word(local(destination(file, renamed)));
            String copy = "mkdir -p \"$(dirname " + to + ")\" && if [ -d " + from + " ]; then cp -R " + from + "/. "
                    + to + "; else mv -f " + from + " " + to + "; fi";
            lines.add(
                    returned.isPresent()
                            ? copy + " || [ $code != 0 ] || code=1"
                            : "[ ! -e " + from + " ] || { " + copy + "; } || code=1");
        }
        if (returned.isEmpty()) {
            lines.add("find \"$box/job\" -maxdepth 1 -type f -newer \"$box/old\""
                    + " -exec sh -c 'mv -f \"$@\" .' mv {} + || code=1");
        }
        lines.add("exit $code");
        return String.join("\n", lines);
    }

    private static String destination(String file, Map<String, String> renamed) {
        return renamed.getOrDefault(
                file, renamed.getOrDefault(baseName(file), file.endsWith("/") ? "." : baseName(file)));
    }

    private String redirections() {
        Optional<String> output = stream("output").findFirst();
        return stream("input").map(file -> " < " + word(file)).collect(Collectors.joining())
                + output.map(file -> " > " + word(file)).orElse("")
                + stream("error")
                        .map(file -> output.equals(Optional.of(file)) ? " 2>&1" : " 2> " + word(file))
                        .collect(Collectors.joining());
    }

    /** The file of a standard stream, if it has one. */
    private Stream<String> stream(String key) {
        return macros.text(key).filter(file -> !file.equals("/dev/null")).stream();
    }

    /** The files as the table names them; one whose name changes with each attempt cannot be named. */
    private List<String> paths(Stream<String> files) {
        return files.filter(file -> !file.contains(SubmitMacros.RETRY))
                .map(file -> initialFolder.resolve(file).normalize().toString())
                .filter(file -> !file.isEmpty())
                .distinct()
                .toList();
    }

    private static String baseName(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    private static List<String> files(String text) {
        if (text.contains("://")) {
            throw new InputException("a URL cannot be honoured; fetch it in the executable");
        }
        return Arrays.stream(unquoted(text).split(","))
                .map(String::strip)
                .filter(file -> !file.isEmpty())
                .toList();
    }

    private static Map<String, String> remaps(String text) {
        if (text.contains("://")) {
            throw new InputException("a URL cannot be honoured; upload in the executable");
        }
        Map<String, String> remaps = new HashMap<>();
        assignments(List.of(unquoted(text).split(";"))).forEach((from, to) -> remaps.put(from, to.strip()));
        return remaps;
    }

    private static Map<String, String> environment(String text) {
        if (text.contains(SubmitMacros.RETRY)) {
            throw new InputException("$(RETRY) cannot be honoured here; read $DANDORI_ATTEMPT, which counts from 1");
        }
        return assignments(CondorLines.isQuoted(text) ? CondorLines.arguments(text) : List.of(text.split(";")));
    }

    private static Map<String, String> assignments(List<String> items) {
        Map<String, String> assignments = new HashMap<>();
        for (String item : items) {
            int equals = item.indexOf('=');
            if (equals > 0 && !item.substring(0, equals).isBlank()) {
                assignments.put(item.substring(0, equals).strip(), item.substring(equals + 1));
            } else if (!item.isBlank()) {
                throw new InputException(Printable.quote(item) + " is not NAME=VALUE");
            }
        }
        return assignments;
    }

    private static String unquoted(String text) {
        return CondorLines.isQuoted(text) ? text.substring(1, text.length() - 1) : text;
    }
}
