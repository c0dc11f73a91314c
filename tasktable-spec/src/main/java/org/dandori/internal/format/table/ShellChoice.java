package org.dandori.internal.format.table;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.dandori.internal.command.CommandScripts;
import org.dandori.internal.command.CommandText;
import org.dandori.internal.command.ExportedFunctions;
import org.dandori.internal.command.Shells;
import org.dandori.internal.shell.BashSyntax;
import org.dandori.internal.shell.Outline;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Printable;
import org.dandori.table.Command;
import org.dandori.table.Task;

/** Gives a task the shell that its text needs. It is settled here, so that an agent of any release runs it rightly. */
public final class ShellChoice {
    private final Path folder;
    private final Map<String, Boolean> bashWhenRun = new HashMap<>();
    private final Map<String, Boolean> bashWhenSourced = new HashMap<>();
    private final ExportedFunctions functions;
    private final Map<String, Map<String, String>> functionsByScript = new HashMap<>();

    public ShellChoice(Path folder, Map<String, String> environment) {
        this.folder = folder;
        functions = new ExportedFunctions(environment);
    }

    /** For a task that no table has described, where its scripts cannot be read: only its own text decides. */
    public static Task byText(Task task) {
        boolean open = task.shell().equals(Task.DEFAULT_SHELL)
                && (task.run() instanceof Command.Shell || !task.setup().isBlank());
        return open && hasBashText(task, Outline.of(task.run()), Outline.of(task.setup()))
                ? withShell(task, Shells.BASH)
                : task;
    }

    private static boolean hasBashText(Task task, Outline run, Outline setup) {
        return BashSyntax.isIn(setup) || (task.run() instanceof Command.Shell && BashSyntax.isIn(run));
    }

    /** For a format that has no way to name a shell. */
    public Task apply(Task task, Location where) {
        return apply(task, Outline.of(task.run()), Outline.of(task.setup()), false, where);
    }

    /** @param given whether the table names the task's shell */
    Task apply(Task task, Outline run, Outline setup, boolean given, Location where) {
        boolean usesShell = task.run() instanceof Command.Shell || !task.setup().isBlank();
        if (task.strict() && usesShell && !Shells.isPosix(task.shell())) {
            throw new InputException(
                    where,
                    "'strict' is for the text of a shell such as bash, which " + Printable.quote(task.shell())
                            + " is not; give this task 'strict: false'");
        }
        Task chosen = task.strict() && usesShell ? withShell(task, Shells.forStrict(task.shell())) : task;
        if (given && !Shells.isBash(chosen.shell())) {
            return chosen;
        }
        Map<String, String> called = functions.isEmpty() ? Map.of() : calledBy(task, run, setup);
        if (!called.isEmpty()) {
            chosen = withFunctions(chosen, called);
        }
        boolean needsBash = !called.isEmpty() || hasBashText(task, run, setup);
        if (!given && !needsBash && hasBashScript(task, run, setup)) {
            return withShell(asText(task), Shells.BASH);
        }
        return needsBash && !given ? withShell(chosen, Shells.BASH) : chosen;
    }

    /** The shell itself reads a file that is sourced, and a program that has no {@code #!} line. */
    private boolean hasBashScript(Task task, Outline run, Outline setup) {
        for (Outline part : List.of(setup, run)) {
            for (List<Outline.Word> command : part.commands()) {
                String program = command.get(0).text();
                boolean sourced = program.equals(".") && command.size() > 1;
                if (sourced || program.indexOf('/') >= 0) {
                    String script = CommandScripts.fromJobFolder(
                            task, sourced ? command.get(1).text() : program);
                    if ((sourced ? bashWhenSourced : bashWhenRun)
                            .computeIfAbsent(script, path -> needsBash(path, sourced))) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    private boolean needsBash(String script, boolean sourced) {
        String text = CommandScripts.read(folder, script);
        return (sourced || !text.startsWith("#!")) && BashSyntax.isIn(Outline.of(text));
    }

    private static Task asText(Task task) {
        return task.toBuilder()
                .run(new Command.Shell(CommandText.of(task.run())))
                .build();
    }

    private static Task withShell(Task task, String shell) {
        return task.shell().equals(shell) ? task : task.toBuilder().shell(shell).build();
    }

    /** As the task's own variables, the definitions count for reuse, and travel even where a name looks secret. */
    private Task withFunctions(Task task, Map<String, String> definitions) {
        definitions.putAll(task.env());
        Task changed = task.toBuilder().env(definitions).build();
        return task.run() instanceof Command.Argv exact
                        && functions.has(exact.words().get(0))
                ? asText(changed)
                : changed;
    }

    private Map<String, String> calledBy(Task task, Outline run, Outline setup) {
        String text = CommandText.unquoted(task);
        Map<String, String> called = functions.namedIn(task.setup() + "\n" + text);
        for (Outline part : List.of(setup, run)) {
            for (String script : CommandScripts.runBy(part)) {
                called.putAll(functionsByScript.computeIfAbsent(
                        CommandScripts.fromJobFolder(task, script),
                        path -> functions.namedIn(CommandScripts.read(folder, path))));
            }
        }
        return called;
    }
}
