package org.dandori.internal.format.table;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.dandori.internal.command.CommandScripts;
import org.dandori.internal.command.ReplacedVariables;
import org.dandori.internal.command.Shells;
import org.dandori.internal.shell.Outline;
import org.dandori.internal.shell.Outline.Trait;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Printable;
import org.dandori.table.Command;
import org.dandori.table.Task;

/** Warns of what a task says that will not take effect. Each kind of warning is given once for a table. */
final class IneffectiveSettings {
    /** Bounds the reading where every task has a script of its own. */
    private static final int MOST_SCRIPTS = 1000;

    private static final List<String> HEADERS = List.of("#SBATCH", "#PBS", "#BSUB");

    private final TableDraft draft;
    private final Map<String, String> inherited = new TreeMap<>();
    private final Set<String> scripts = new HashSet<>();

    IneffectiveSettings(TableDraft draft, Map<String, String> environment) {
        this.draft = draft;
        // Inside a task these are Dandori's own values.
        if (!environment.containsKey("DANDORI_TASK")) {
            for (String name : ReplacedVariables.THREAD_COUNTS) {
                inherit(environment, name);
            }
            inherit(environment, ReplacedVariables.GPUS);
        }
    }

    private void inherit(Map<String, String> environment, String name) {
        String value = environment.getOrDefault(name, "");
        if (!value.isEmpty()) {
            inherited.put(name, value);
        }
    }

    /**
     * @param task as it was typed, before its shell was chosen
     * @param given the fields that the table gives it
     */
    void look(Task task, Outline run, Outline setup, Set<TaskField> given, Location where) {
        if (!given.contains(TaskField.STRICT) && Shells.isPosix(task.shell())) {
            hiddenFailures(task, run, setup, where);
        }
        if (given.contains(TaskField.SHELL)) {
            shell(task, where);
        }
        variables(task, where);
        if (task.run() instanceof Command.Shell shell) {
            header(shell.text(), "the command", where);
        }
        for (String script : CommandScripts.runBy(run)) {
            String path = CommandScripts.fromJobFolder(task, script);
            if (scripts.size() < MOST_SCRIPTS && scripts.add(path)) {
                header(CommandScripts.read(draft.folder(), path), Printable.quote(script), where);
            }
        }
    }

    /** A line typed at a terminal ends as it would have there, and without outputs nothing is ever reused. */
    private void hiddenFailures(Task task, Outline run, Outline setup, Location where) {
        boolean makes = !task.outputs().isEmpty();
        boolean typed = where.isCommandLine();
        if (draft.hasWarnedOf("strict") || (typed && !makes)) {
            return;
        }
        boolean pipeline = (run.has(Trait.PIPELINE) || setup.has(Trait.PIPELINE))
                && !sets(run, "pipefail")
                && !sets(setup, "pipefail");
        if (pipeline || isSequence(run, setup, makes) || isSequence(setup, setup, makes)) {
            draft.warnOnce(
                    "strict",
                    where,
                    "task " + Printable.quote(task.id()) + " counts as done even if "
                            + (pipeline ? "an early stage of its pipeline" : "a command before its last") + " fails. "
                            + (typed
                                    ? "Add --strict to catch that, or --strict=false to leave it so"
                                    : "Write 'strict: true' to catch that, or 'strict: false' to leave it so"));
        }
    }

    private static boolean isSequence(Outline text, Outline setup, boolean makes) {
        String exits = "errexit|-[a-zA-Z]*e[a-zA-Z]*";
        return (text.has(Trait.SEVERAL_LINES) || (makes && text.has(Trait.SEQUENCE)))
                && !sets(text, exits)
                && !sets(setup, exits);
    }

    private static boolean sets(Outline text, String option) {
        return text.commands().stream()
                .filter(command -> command.get(0).text().equals("set"))
                .flatMap(List::stream)
                .anyMatch(word -> word.text().matches(option));
    }

    private void shell(Task task, Location where) {
        if (task.run() instanceof Command.Argv && task.setup().isBlank()) {
            // A table may well have one shell among its defaults, and lists among its tasks.
            if (where.isCommandLine()) {
                draft.warnOnce(
                        "shell", where, "--shell is not used for a command of plain words; put it all in quotes");
            }
        } else if (task.strict() && !Shells.forStrict(task.shell()).equals(task.shell())) {
            draft.warnOnce(
                    "shell",
                    where,
                    "a strict task runs under bash, not under its shell " + Printable.quote(task.shell()));
        }
    }

    private void variables(Task task, Location where) {
        for (String name : task.env().keySet()) {
            if (ReplacedVariables.ALWAYS_SET.contains(name)) {
                draft.warnOnce(
                        name,
                        where,
                        "env's " + name + " will be replaced, as Dandori sets it for each task" + advice(name));
            }
        }
        for (Map.Entry<String, String> variable : inherited.entrySet()) {
            String name = variable.getKey();
            String value = variable.getValue();
            if (draft.hasWarnedOf(name) || task.env().containsKey(name)) {
                continue;
            }
            String yours = "your " + name + "=" + Printable.shorten(value, 40) + " will be replaced";
            if (name.equals(ReplacedVariables.GPUS)) {
                draft.warnOnce(name, where, yours + ", as Dandori sets it for each task" + advice(name));
            } else if (task.exclusive() || !value.equals(Integer.toString(task.cpus()))) {
                draft.warnOnce(
                        name,
                        where,
                        yours + " by each task's number of CPUs; set 'cpus', or name it in 'env' to keep it");
            }
        }
    }

    private static String advice(String variable) {
        return switch (variable) {
            case ReplacedVariables.GPUS -> "; ask for devices with 'gpus'";
            case "PWD" -> "; choose the folder with 'dir'";
            default -> "";
        };
    }

    private void header(String text, String holder, Location where) {
        for (String mark : HEADERS) {
            if (text.contains(mark)
                    && text.lines().anyMatch(line -> line.stripLeading().startsWith(mark))) {
                draft.warnOnce(
                        mark,
                        where,
                        "the " + mark + " lines in " + holder + " are ignored; ask for what it needs with "
                                + (where.isCommandLine()
                                        ? "--cpus, --memory, --gpus, --timeout and --array"
                                        : "cpus, memory, gpus, timeout and each"));
            }
        }
    }
}
