package org.dandori.shell;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.cli.CommandFailure;
import org.dandori.cli.Commands;
import org.dandori.cli.Context;
import org.dandori.cli.Dispatcher;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.output.Terminal;
import org.dandori.internal.format.TableReader;
import org.dandori.internal.format.sweep.Sweep;
import org.dandori.internal.json.Ability;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.ShellWords;
import org.jspecify.annotations.Nullable;

/** Runs statements: the shell's own commands here, Dandori's in this process, and any other program on the domain. */
final class Interpreter {
    static final Pattern ASSIGNMENT = Pattern.compile("(" + ShellState.NAME + ")=(.*)", Pattern.DOTALL);
    private static final int NOT_FOUND = 127;
    private static final int NOT_EXECUTABLE = 126;
    private static final int DEEPEST_SCRIPT = 50;

    final ShellState surroundings;
    final ShellJobs jobs;
    final LocalBash bash;
    final Builtins builtins = new Builtins(this);

    /** The status to leave with, once the shell is to end. */
    @Nullable
    Integer exit;

    boolean stopsOnFailure;

    /** A script's programs get none, so that they can still move to another node, and run again if theirs dies. */
    boolean givesTerminals;

    /** For this shell's jobs; empty to leave it to the table or the user's default. */
    String policy = "";

    private int depth;

    Interpreter(Context context) {
        surroundings = new ShellState(context);
        jobs = new ShellJobs(surroundings);
        bash = new LocalBash(surroundings);
    }

    static Context printingTo(Context context, PrintStream out) {
        Terminal terminal = context.terminal();
        return new Context(
                context.in(),
                out,
                context.err(),
                context.folder(),
                context.environment(),
                new Terminal.Fixed(terminal.feedsIn(), false, terminal.showsErr(), terminal.width()),
                context.signals());
    }

    /** Reads the whole script first, so that one with a mistake in it starts nothing. */
    int script(String text, String name) {
        List<Statement> statements = new ArrayList<>();
        List<String> lines = text.replaceFirst("^\uFEFF", "").lines().toList();
        for (int first = 0, last = 0; last < lines.size(); last++) {
            try {
                statements.addAll(Lexer.parse(String.join("\n", lines.subList(first, last + 1))));
                first = last + 1;
            } catch (Lexer.IncompleteException e) {
                if (last == lines.size() - 1) {
                    throw new InputException(new Location(name, first + 1), String.valueOf(e.getMessage()));
                }
            } catch (InputException e) {
                throw e.at(new Location(name, last + 1));
            }
        }
        if (depth == DEEPEST_SCRIPT) {
            throw new InputException("scripts may call each other " + DEEPEST_SCRIPT + " deep");
        }
        depth++;
        try {
            return run(statements);
        } finally {
            depth--;
        }
    }

    int run(List<Statement> statements) {
        for (int index = 0; index < statements.size() && exit == null; index++) {
            Statement statement = statements.get(index);
            boolean succeeded = surroundings.status == Exit.DONE;
            if (statement.when() == (succeeded ? Statement.When.AFTER_FAILURE : Statement.When.AFTER_SUCCESS)) {
                continue;
            }
            Context context = surroundings.context();
            context.signals().listen();
            int status = Dispatcher.guard(context, () -> execute(statement));
            status = context.signals().take().map(signal -> signal.exitStatus()).orElse(status);
            surroundings.status = status;
            boolean tested =
                    index + 1 < statements.size() && statements.get(index + 1).when() != Statement.When.ALWAYS;
            if (stopsOnFailure && status != Exit.DONE && !tested) {
                exit = status;
            } else if (context.signals().askedForEnd()) {
                break;
            }
        }
        return exit != null ? exit : surroundings.status;
    }

    private int execute(Statement statement) throws IOException, InterruptedException {
        if (statement.local() != null) {
            return surroundings.runLocally(statement.local(), null);
        }
        List<String> typed = statement.parts().stream()
                .map(Statement.Part::text)
                .dropWhile(word -> ASSIGNMENT.matcher(word).matches())
                .toList();
        if (!statement.background() && !Sweep.hasValues(typed) && bash.takes(typed)) {
            return statusOf(bash.call(typed, statement.text()));
        }
        List<Statement.Part> parts = statement.parts();
        Map<String, String> assigned = new LinkedHashMap<>();
        while (!parts.isEmpty() && assign(parts.get(0).text(), assigned)) {
            parts = parts.subList(1, parts.size());
        }
        if (!parts.isEmpty() && parts.get(0).text().equals("export")) {
            return builtins.export(parts.subList(1, parts.size()));
        }
        List<Statement.Part> expanded = expand(parts);
        if (expanded.isEmpty()) {
            assigned.forEach(surroundings::set);
            return Exit.DONE;
        }
        Map<String, String> environment = new HashMap<>(surroundings.context().environment());
        environment.putAll(assigned);
        Context context = surroundings.context().withEnvironment(environment);
        List<String> words = expanded.stream()
                .takeWhile(part -> !part.operator())
                .map(Statement.Part::text)
                .toList();
        List<Statement.Part> tail = expanded.subList(words.size(), expanded.size());
        if (words.isEmpty()) {
            throw new InputException(
                    "a command must come before " + Printable.quote(tail.get(0).text()));
        }
        boolean sweeps =
                Sweep.hasValues(expanded.stream().map(Statement.Part::text).toList());
        boolean named = words.get(0).equals("dandori") && words.size() > 1;
        List<String> command = named ? words.subList(1, words.size()) : words;
        boolean isBuiltin = !named
                && builtins.has(command)
                && !(command.get(0).equals("echo") && (sweeps || statement.background()));
        if (!isBuiltin && !named && !Commands.firstWords().contains(command.get(0))) {
            return program(context, expanded, statement);
        }
        if (statement.background() && (isBuiltin || !command.get(0).equals("run") || !tail.isEmpty())) {
            throw new InputException("& goes with a program or with 'run', whose output 'logs' then shows");
        }
        if (statement.background()) {
            List<String> arguments =
                    withPolicy(command).subList(1, withPolicy(command).size());
            return jobs.inBackground(context, arguments, statement.text(), command.contains("--"));
        }
        return piped(
                context,
                tail,
                into -> isBuiltin ? builtins.run(into, command) : dandori(into, command, statement.text()));
    }

    /** An {@code exit} in a sourced file ends the shell, as in bash. Ctrl-C does not. */
    int statusOf(LocalBash.Result result) {
        if (result.exited() && !surroundings.context().signals().askedForEnd()) {
            exit = result.status();
        }
        return result.status();
    }

    boolean assign(String word, Map<String, String> into) throws IOException, InterruptedException {
        Matcher assignment = ASSIGNMENT.matcher(word);
        boolean is = assignment.matches();
        if (is) {
            into.put(assignment.group(1), surroundings.expandValue(assignment.group(2)));
        }
        return is;
    }

    private List<Statement.Part> expand(List<Statement.Part> parts) throws IOException, InterruptedException {
        List<Statement.Part> expanded = new ArrayList<>();
        for (int at = 0; at < parts.size(); ) {
            List<String> words = parts.subList(at, parts.size()).stream()
                    .takeWhile(part -> !part.operator())
                    .map(Statement.Part::text)
                    .toList();
            surroundings.expand(words).forEach(word -> expanded.add(new Statement.Part(word, false)));
            at += words.size();
            if (at < parts.size()) {
                expanded.add(parts.get(at++));
            }
        }
        return expanded;
    }

    private int dandori(Context context, List<String> command, String text) throws IOException, InterruptedException {
        boolean starts = Set.of("run", "submit").contains(command.get(0));
        int status = Dispatcher.execute(
                context,
                starts
                        ? withPolicy(command)
                        : command.stream().map(jobs::resolve).toList());
        jobs.afterForeground(text);
        return status;
    }

    /** Pipes and redirections before any values are part of each task. Those after the values take the whole output. */
    private int program(Context context, List<Statement.Part> parts, Statement statement)
            throws IOException, InterruptedException {
        List<Statement.Part> command = parts.stream()
                .takeWhile(part -> !Sweep.hasValues(List.of(part.text())))
                .toList();
        List<String> values = parts.stream()
                .skip(command.size())
                .takeWhile(part -> !part.operator())
                .map(Statement.Part::text)
                .toList();
        List<Statement.Part> tail = parts.subList(command.size() + values.size(), parts.size());
        Optional<Path> table = command.isEmpty()
                ? Optional.empty()
                : locate(context, command.get(0).text(), parts.size() == 1);
        List<String> arguments = new ArrayList<>(List.of("run"));
        if (table.isPresent()) {
            arguments.add(table.get().toString());
        } else {
            if (!values.isEmpty() || statement.background()) {
                arguments.add("--shell-line");
            } else {
                arguments.add("--shell-program");
                if (givesTerminals && canHaveTerminal(context)) {
                    arguments.add("--tty");
                }
            }
            arguments.add("--");
            List<String> words = command.stream().map(Statement.Part::text).toList();
            boolean exact = command.stream()
                            .noneMatch(part -> part.operator() || part.text().matches("[|&;<>2]+1?"))
                    && words.size() != 1;
            arguments.addAll(exact ? words : List.of(text(command)));
            arguments.addAll(values);
        }
        if (!statement.background()) {
            return piped(context, tail, into -> dandori(into, arguments, statement.text()));
        }
        if (!tail.isEmpty()) {
            throw new InputException(
                    "a background job's output stays with the job, where 'logs' shows it; redirect each task's before :::");
        }
        List<String> chosen = withPolicy(arguments);
        return jobs.inBackground(context, chosen.subList(1, chosen.size()), statement.text(), table.isEmpty());
    }

    /** In a domain that has no terminals to give, a program runs without one. */
    private static boolean canHaveTerminal(Context context) throws IOException, InterruptedException {
        Terminal here = context.terminal();
        if (!here.feedsIn() || !here.showsOut() || !here.showsErr()) {
            return false;
        }
        try (Session session = context.connect()) {
            if (!Ability.TTY.isIn(session.welcome().abilities())) {
                return false;
            }
            List<NodeStatus> nodes = session.call(new DomainRequest.ListNodes()).nodes();
            return nodes.isEmpty()
                    || nodes.stream()
                            .map(NodeStatus::inventory)
                            .anyMatch(node -> node.can(Ability.TTY) && node.os().equals("linux"));
        }
    }

    /** The file, if it is a table or carries one. A name that is nothing here is taken for a typing mistake. */
    private Optional<Path> locate(Context context, String name, boolean alone) {
        if (name.contains("{")) {
            return Optional.empty();
        }
        Path here = context.resolve(name);
        Optional<Path> found =
                name.contains("/") ? Optional.of(here).filter(Files::exists) : surroundings.program(name);
        if (found.isEmpty() && alone && Files.isRegularFile(here) && !Files.isExecutable(here)) {
            return Optional.of(here);
        }
        if (found.isEmpty()) {
            List<String> known = Stream.concat(Builtins.NAMES.stream(), Commands.firstWords().stream())
                    .toList();
            throw new CommandFailure(
                    NOT_FOUND,
                    Printable.quote(name)
                            + (name.contains("/") ? ": no such file" : ": command not found")
                            + (Files.isRegularFile(here) ? "; type ./" + name : Nearest.hint(name, known)));
        }
        if (name.contains("/") && (Files.isDirectory(here) || (!alone && !Files.isExecutable(here)))) {
            throw new CommandFailure(
                    NOT_EXECUTABLE,
                    Printable.quote(name) + (Files.isDirectory(here) ? " is a folder" : ": permission denied"));
        }
        return found.filter(file -> alone
                && (!Files.isExecutable(file)
                        || new TableReader(context.folder(), context.environment())
                                .find(file)
                                .isPresent()));
    }

    private List<String> withPolicy(List<String> command) {
        boolean chosen =
                command.stream().takeWhile(word -> !word.equals("--")).anyMatch(word -> word.matches("--policy(=.*)?"));
        List<String> words = new ArrayList<>(command);
        if (!chosen && !policy.isEmpty()) {
            words.addAll(1, List.of("--policy", policy));
        }
        return words;
    }

    private interface Printing {
        int into(Context context) throws IOException, InterruptedException;
    }

    /** What a command of this process prints goes through the rest of its pipeline on this machine. */
    private int piped(Context context, List<Statement.Part> tail, Printing command)
            throws IOException, InterruptedException {
        if (tail.isEmpty()) {
            return command.into(context);
        }
        if (!Set.of("|", ">", ">>", "1>", "1>>").contains(tail.get(0).text())) {
            throw new InputException("only |, > and >> can follow this command, not "
                    + tail.get(0).text());
        }
        Path printed = Files.createTempFile("dandori-shell", ".out");
        try {
            int status;
            try (PrintStream out = new PrintStream(Files.newOutputStream(printed), false, StandardCharsets.UTF_8)) {
                status = command.into(printingTo(context, out));
            }
            int rest = status > Exit.FAILED ? status : surroundings.runLocally("cat " + text(tail), printed);
            return rest != Exit.DONE ? rest : status;
        } finally {
            Files.deleteIfExists(printed);
        }
    }

    private static String text(List<Statement.Part> parts) {
        return parts.stream()
                .map(part -> part.operator() ? part.text() : ShellWords.quote(part.text()))
                .collect(Collectors.joining(" "));
    }
}
