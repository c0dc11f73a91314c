package org.dandori.shell;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.dandori.cli.CommandFailure;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.ProcessBytes;
import org.dandori.cli.Signals;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Utf8;
import org.jspecify.annotations.Nullable;

/** The shell's folder and variables, and this machine's own shell, which expands words and runs {@code !} commands. */
final class ShellState {
    static final Pattern NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");
    private static final Pattern LAST_JOB = Pattern.compile("'[^']*'|\\\\.|\\$!");

    private final Context base;
    private final Map<String, String> variables;
    private final Set<String> exported;
    private Path folder;

    /** {@code $1} and so on. */
    List<String> arguments = List.of();

    /** {@code $?}. */
    int status;

    /** {@code $!}. */
    String lastJob = "";

    ShellState(Context base) {
        this.base = base;
        variables = new TreeMap<>(base.environment());
        exported = new HashSet<>(variables.keySet());
        folder = base.folder();
    }

    Context context() {
        Map<String, String> environment = new HashMap<>(variables);
        environment.keySet().retainAll(exported);
        return base.withFolder(folder).withEnvironment(environment);
    }

    Set<String> names() {
        return variables.keySet();
    }

    List<String> unexportedNames() {
        return variables.keySet().stream()
                .filter(name -> !exported.contains(name))
                .toList();
    }

    String get(String name) {
        return variables.getOrDefault(name, "");
    }

    void set(String name, String value) {
        variables.put(checked(name), value);
    }

    void export(String name) {
        exported.add(checked(name));
    }

    void unset(String name) {
        variables.remove(checked(name));
        exported.remove(name);
    }

    void enter(String typed) {
        Path target = folder.resolve(typed).normalize();
        if (!Files.isDirectory(target) || !Files.isExecutable(target)) {
            throw new CommandFailure(
                    Exit.FAILED,
                    "cd: " + Printable.quote(typed)
                            + (Files.isDirectory(target) ? ": permission denied" : ": no such folder"));
        }
        variables.put("OLDPWD", folder.toString());
        variables.put("PWD", target.toString());
        folder = target;
    }

    List<Path> searchPath() {
        return Arrays.stream(get("PATH").split(File.pathSeparator, -1))
                .map(folder::resolve)
                .toList();
    }

    Optional<Path> program(String name) {
        return searchPath().stream()
                .map(place -> place.resolve(name))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }

    /** Quotes, variables, {@code ~}, globs, braces and {@code $(...)}, exactly as the user's own shell has them. */
    List<String> expand(List<String> words) throws IOException, InterruptedException {
        if (words.stream().allMatch(word -> word.matches("[\\w./:=%+,@-]+"))) {
            return words;
        }
        return evaluate("set -- " + withLastJob(String.join(" ", words)) + "\n[ $# = 0 ] || printf '%s\\0' \"$@\"");
    }

    /** The right side of an assignment, which is one word whatever it holds. */
    String expandValue(String word) throws IOException, InterruptedException {
        return evaluate("dandori_value=" + withLastJob(word) + "\nprintf '%s\\0' \"$dandori_value\"")
                .get(0);
    }

    /** @param input its standard input; null for the shell's own */
    int runLocally(String text, @Nullable Path input) throws IOException {
        // Ctrl-Z would stop the command while this shell went on waiting for it.
        ProcessBuilder builder = builder(
                        List.of("-c", "trap '' TSTP; (exit " + status + "); " + withLastJob(text), "dandori"))
                .inheritIO();
        if (input != null) {
            builder.redirectInput(input.toFile());
        }
        base.out().flush();
        // Ctrl-C reaches the command from the terminal, and it decides for itself whether to end.
        int ended = builder.start().onExit().join().exitValue();
        Signals signals = base.signals();
        signals.forgetEnding();
        signals.take()
                .filter(signal -> ended == Exit.INTERRUPTED
                        || signal == Signals.Signal.HANGUP
                        || signal == Signals.Signal.TERMINATE)
                .ifPresent(signals::raise);
        return ended;
    }

    private List<String> evaluate(String script) throws IOException, InterruptedException {
        ProcessBuilder builder = builder(List.of("-c", "(exit " + status + "); " + script, "dandori"));
        Process process = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
        try (InputStream printed = process.getInputStream()) {
            process.getOutputStream().close();
            String[] words = Utf8.decode(printed.readAllBytes()).split("\0", -1);
            if (process.waitFor() != 0) {
                throw new InputException("the words could not be expanded");
            }
            return List.of(words).subList(0, words.length - 1);
        } finally {
            process.destroy();
        }
    }

    private ProcessBuilder builder(List<String> options) {
        List<String> command =
                new ArrayList<>(List.of(program("bash").map(Path::toString).orElse("/bin/sh")));
        command.addAll(options);
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
        ProcessBytes.requireUtf8(command);
        ProcessBytes.setEnvironment(builder, variables);
        builder.environment().put("PWD", folder.toString());
        return builder;
    }

    private String withLastJob(String text) {
        return LAST_JOB.matcher(text).replaceAll(match -> match.group().equals("$!") ? lastJob : "$0");
    }

    private static String checked(String name) {
        if (!NAME.matcher(name).matches()) {
            throw new InputException(Printable.quote(name) + " cannot be the name of a variable");
        }
        return name;
    }
}
