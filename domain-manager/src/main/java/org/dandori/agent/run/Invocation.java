package org.dandori.agent.run;

import java.io.File;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.process.Account;
import org.dandori.agent.process.Launch;
import org.dandori.agent.process.Programs;
import org.dandori.internal.protocol.Ending;
import org.dandori.internal.protocol.ToAgent;
import org.dandori.internal.text.ShellWords;
import org.dandori.table.Command;
import org.dandori.table.Migrate;
import org.dandori.table.Task;

/** The arguments and variables that a task's process gets. */
final class Invocation {
    static final int CHECKPOINTED = 85;

    private static final List<String> THREAD_COUNTS = List.of(
            "OMP_NUM_THREADS",
            "OPENBLAS_NUM_THREADS",
            "MKL_NUM_THREADS",
            "BLIS_NUM_THREADS",
            "VECLIB_MAXIMUM_THREADS",
            "NUMEXPR_NUM_THREADS",
            "NUMBA_NUM_THREADS",
            "JULIA_NUM_THREADS",
            "RAYON_NUM_THREADS",
            "POLARS_MAX_THREADS",
            "TF_NUM_INTRAOP_THREADS",
            "GOMAXPROCS",
            "PYTHON_CPU_COUNT");

    private static final Set<String> POSIX_SHELLS = Set.of("sh", "ash", "bash", "dash", "ksh", "mksh", "zsh");

    /** Without this, SIGTERM would end the shell at once, and with it the program that is still saving. */
    private static final String AWAIT_CHECKPOINT = "trap '[ $? = 85 ] && exit 85; exit 143' TERM; ";

    private static final String CHECK_SETUP =
            "\ndandori_status=$?; [ $dandori_status = 0 ] || { echo 'dandori: the setup failed' >&2; exit $dandori_status; }\n";

    private Invocation() {}

    static List<String> argv(Task task) throws RunException {
        List<String> argv = words(task);
        if (argv.stream().anyMatch(word -> word.indexOf('\0') >= 0)) {
            throw new RunException(
                    Ending.Kind.FAILED, "the command holds a NUL character, which no program can be given");
        }
        return argv;
    }

    private static List<String> words(Task task) {
        if (task.run() instanceof Command.Argv exact && task.setup().isBlank()) {
            return exact.words();
        }
        // Quoted into the text, not passed as "$@": scripts that the setup sources would take them for their own.
        String text = task.run() instanceof Command.Argv exact
                ? "exec " + ShellWords.join(exact.words())
                : ((Command.Shell) task.run()).text();
        boolean posix = POSIX_SHELLS.contains(new File(task.shell()).getName());
        if (!task.setup().isBlank()) {
            text = task.setup() + (posix ? CHECK_SETUP : "\n") + text;
        }
        if (posix && task.migrate() == Migrate.CHECKPOINT) {
            text = AWAIT_CHECKPOINT + text;
        }
        return List.of(task.shell(), "-c", text.startsWith("-") ? " " + text : text);
    }

    /** Later ones win: the account's basics, the submitter's, thread counts, the task's own, and Dandori's. */
    static Map<String, String> variables(Assignment run, Path folder, Facilities node) throws RunException {
        ToAgent.Start start = run.start();
        Map<String, String> variables = new HashMap<>(256);
        Account account = run.account();
        variables.put("PATH", Programs.DEFAULT_PATH);
        identify(variables, System.getProperty("user.name"), System.getProperty("user.home"));
        variables.putAll(run.job().spec().env());
        if (account != null) {
            identify(variables, account.name(), account.home());
        }
        String cpus = Integer.toString(start.cpus());
        for (String name : THREAD_COUNTS) {
            variables.put(name, cpus);
        }
        for (Map.Entry<String, String> own : start.task().env().entrySet()) {
            if (own.getKey().contains("=") || (own.getKey() + own.getValue()).indexOf('\0') >= 0) {
                throw new RunException(
                        Ending.Kind.FAILED, "the variable " + own.getKey() + " cannot be passed to a program");
            }
            variables.put(own.getKey(), own.getValue());
        }
        if (start.gpus().stream()
                .anyMatch(place -> place < 0 || place >= node.gpus().size())) {
            throw new RunException(
                    Ending.Kind.NODE_FAULT,
                    "the node has " + node.gpus().size() + " GPUs, fewer than it was thought to");
        }
        variables.put(
                "CUDA_VISIBLE_DEVICES",
                String.join(",", start.gpus().stream().map(node.gpus()::get).toList()));
        variables.put("PWD", folder.toString());
        variables.put("DANDORI_JOB", start.job());
        variables.put("DANDORI_TASK", start.task().id());
        variables.put("DANDORI_ATTEMPT", Integer.toString(start.attempt()));
        variables.put("DANDORI_NODE", node.node());
        variables.put("DANDORI_CPUS", cpus);
        variables.put(Launch.MARK, node.markPrefix() + start.run());
        variables.remove("DANDORI_CHECKPOINT_DIR");
        return variables;
    }

    private static void identify(Map<String, String> variables, String name, String home) {
        variables.put("USER", name);
        variables.put("LOGNAME", name);
        variables.put("HOME", home);
    }
}
