package org.dandori.shell;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dandori.cli.CommandFailure;
import org.dandori.cli.Commands;
import org.dandori.cli.Context;
import org.dandori.cli.Dispatcher;
import org.dandori.cli.Exit;
import org.dandori.engine.custom.PolicyChoice;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Numbers;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.ShellWords;
import org.dandori.internal.text.Utf8;

/** The commands that act on the shell itself. */
final class Builtins {
    static final List<String> NAMES = List.of(
            "cd", "pwd", "export", "unset", "echo", "fg", "bg", "wait", "kill", "policy", "history", "source", ".",
            "set", "exit", "help");

    private static final String HELP = """
            Type a program and it runs on the domain: by its own table if it carries one, else as one task.

              ./solve input.dat          one task, on this terminal          Ctrl-C interrupts, Ctrl-Z suspends
              table.yaml                 a table                             end the line with & to go on typing
              gzip -9 {} ::: *.log       a sweep: one task for each value
              run --cpus 8 -- ./train    with options; 'help run' lists them
              !ls                        a command on this machine

              jobs, fg, bg, wait, kill   as in bash; a job is %12, or %% for the current one
              policy NAME                the policy for this shell's jobs
              cd, export, unset, history, source FILE, conda activate, set -e, exit

            Jobs outlive the shell. Every command below works here without 'dandori'.
            """;

    private final Interpreter shell;

    /** What the prompt has read so far. */
    Supplier<List<String>> history = List::of;

    Builtins(Interpreter shell) {
        this.shell = shell;
    }

    boolean has(List<String> command) {
        return switch (command.get(0)) {
            case "policy" -> Commands.find(command).isEmpty();
            case "help" ->
                command.size() == 1
                        || (NAMES.contains(command.get(1))
                                && Commands.find(command.subList(1, command.size()))
                                        .isEmpty());
            default -> NAMES.contains(command.get(0));
        };
    }

    int run(Context context, List<String> command) throws IOException, InterruptedException {
        List<String> arguments = command.subList(1, command.size());
        ShellState surroundings = shell.surroundings;
        switch (command.get(0)) {
            case "fg" -> {
                return shell.jobs.foreground(arguments);
            }
            case "bg" -> {
                return shell.jobs.background(arguments);
            }
            case "wait" -> {
                return shell.jobs.await(arguments);
            }
            case "kill" -> {
                return shell.jobs.kill(arguments);
            }
            case "source", "." -> {
                return source(context, arguments);
            }
            case "help" -> {
                context.out().println(HELP);
                return Dispatcher.execute(context, List.of("help"));
            }
            case "cd" -> {
                String folder = atMostOne(command).orElse(surroundings.get("HOME"));
                surroundings.enter(folder.equals("-") ? surroundings.get("OLDPWD") : folder);
            }
            case "pwd" -> context.out().println(Printable.line(context.folder().toString()));
            case "unset" -> arguments.forEach(surroundings::unset);
            case "echo" -> context.out().println(String.join(" ", arguments));
            case "policy" -> policy(context, atMostOne(command));
            case "history" -> {
                List<String> lines = history.get();
                IntStream.range(0, lines.size())
                        .forEach(index ->
                                context.out().printf("%5d  %s%n", index + 1, Printable.line(lines.get(index))));
            }
            case "set" -> {
                if (!Set.of(List.of("-e"), List.of("+e")).contains(arguments)) {
                    throw new InputException("set takes -e, to stop at the first failure, or +e");
                }
                shell.stopsOnFailure = arguments.get(0).equals("-e");
            }
            case "exit" ->
                shell.exit = atMostOne(command)
                        .map(typed -> Numbers.parseWhole(typed, 0) % 256)
                        .orElse(surroundings.status);
            default -> throw new InputException("write " + command.get(0) + " without quotes");
        }
        return Exit.DONE;
    }

    /** Takes its words unexpanded, since a value stays one word as in any assignment. */
    int export(List<Statement.Part> parts) throws IOException, InterruptedException {
        ShellState surroundings = shell.surroundings;
        Context context = surroundings.context();
        if (parts.isEmpty()) {
            new TreeMap<>(context.environment())
                    .forEach((name, value) ->
                            context.out().println("export " + Printable.line(name + "=" + ShellWords.quote(value))));
        }
        for (Statement.Part part : parts) {
            Map<String, String> assigned = new HashMap<>();
            if (shell.assign(part.text(), assigned)) {
                assigned.forEach(surroundings::set);
                assigned.keySet().forEach(surroundings::export);
            } else {
                surroundings.export(part.text());
            }
        }
        return Exit.DONE;
    }

    private int source(Context context, List<String> arguments) throws IOException {
        if (arguments.isEmpty()) {
            throw new InputException("source takes a script's name");
        }
        String name = arguments.get(0);
        Path file = Stream.concat(Stream.of(context.folder()), shell.surroundings.searchPath().stream())
                .limit(name.contains("/") ? 1 : Long.MAX_VALUE)
                .map(folder -> folder.resolve(name))
                .filter(path -> Files.isReadable(path) && !Files.isDirectory(path))
                .findFirst()
                .orElseThrow(
                        () -> new CommandFailure(Exit.FAILED, "source: " + Printable.quote(name) + ": no such file"));
        List<String> found = Stream.concat(
                        Stream.of(file.toString()), arguments.stream().skip(1))
                .toList();
        if (Files.isRegularFile(file)
                && SourcedFile.isForBash(name, Utf8.decode(Files.readAllBytes(file)), shell.bash)) {
            return shell.statusOf(shell.bash.run("source " + ShellWords.join(found)));
        }
        return script(context, Files.exists(context.resolve(name)) ? arguments : found);
    }

    /** Runs a script of this shell's own, with its arguments. */
    int script(Context context, List<String> arguments) throws IOException {
        Path file = context.resolve(arguments.get(0));
        if (Files.isDirectory(file)) {
            throw new InputException(Printable.quote(arguments.get(0)) + " is a folder, not a script");
        }
        String text = Utf8.decode(Files.readAllBytes(file));
        List<String> outer = shell.surroundings.arguments;
        shell.surroundings.arguments = arguments.size() > 1 ? arguments.subList(1, arguments.size()) : outer;
        try {
            return shell.script(text, arguments.get(0));
        } finally {
            shell.surroundings.arguments = outer;
        }
    }

    private void policy(Context context, Optional<String> name) {
        if (name.isPresent()) {
            shell.policy = name.get().equals("-") ? "" : PolicyChoice.resolve(name.get(), context.folder());
        } else {
            context.out()
                    .println(Printable.line(
                            shell.policy.isEmpty() ? PolicyChoice.usersDefault(context.home()) : shell.policy));
        }
    }

    private static Optional<String> atMostOne(List<String> command) {
        if (command.size() > 2) {
            throw new InputException(command.get(0) + " takes one argument");
        }
        return command.stream().skip(1).findFirst();
    }
}
