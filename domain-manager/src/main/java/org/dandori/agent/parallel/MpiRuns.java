package org.dandori.agent.parallel;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.Host;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.handover.Handover;
import org.dandori.agent.handover.Notes;
import org.dandori.agent.process.Account;
import org.dandori.internal.command.CommandText;
import org.dandori.internal.command.Shells;
import org.dandori.internal.command.TaskVariables;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.names.Findings;
import org.dandori.internal.names.NameReader;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.ShellWords;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * Runs an MPI program on the ranks of a task. Only rank 0 runs the task's command. Its {@code mpirun} takes each
 * other rank for a host with one slot, and "logs in" there through {@code login}, which leaves the command for the
 * {@link RankCommands}s. Each other rank runs {@code serve}, and so starts the daemon as its own child: every MPI process is
 * then within one rank's limits, and is frozen or ended with it.
 */
final class MpiRuns {
    /** In a task's {@code env}: 1 where the call of mpirun lies too deep to be seen, 0 to run the command on every rank anyway. */
    private static final String SWITCH = "DANDORI_MPI";

    private static final String EXCHANGE = "DANDORI_RANK_FOLDER";
    private static final Set<String> LAUNCHERS = Set.of(
            "mpirun",
            "mpiexec",
            "orterun",
            "prterun",
            "oshrun",
            "mpirun.openmpi",
            "mpiexec.openmpi",
            "mpirun.mpich",
            "mpiexec.mpich",
            "mpiexec.hydra");

    /** These cannot be given the ranks, and on every rank would each start the whole program. */
    private static final Set<String> OTHER_LAUNCHERS =
            Set.of("srun", "aprun", "jsrun", "ibrun", "charmrun", "mpirun_rsh", "mpiexec.gforker", "mpiexec_mpt");

    private static final Pattern LAUNCHER_BY_PATH = Pattern.compile("\\s*[\"]?[/$~][^\\s;&|=]*/("
            + LAUNCHERS.stream().map(Pattern::quote).collect(Collectors.joining("|")) + ")[\"]?\\s");

    private final Host host;
    private final Map<Long, RankCommands> commandsByRun = new ConcurrentHashMap<>();
    private final Map<Long, RankFolder> foldersByRun = new ConcurrentHashMap<>();
    private @Nullable Path installed;

    MpiRuns(Host host) {
        this.host = host;
    }

    /** Reads the command and the scripts that it runs. Every rank has both, and so decides alike. */
    private static Findings read(Assignment run, Path folder) {
        NameReader reader = new NameReader(folder, run.job().spec().env());
        return run.asUser(() -> reader.find(run.start().task()));
    }

    private static boolean callsMpirun(Set<String> called) {
        if (called.stream().anyMatch(LAUNCHERS::contains)) {
            return true;
        }
        for (String name : called) {
            if (OTHER_LAUNCHERS.contains(name)) {
                throw new InputException("the task's ranks cannot be given to " + name
                        + "; use the mpirun of Open MPI or MPICH, or add 'env: {" + SWITCH
                        + ": 0}' to run " + name + " on every rank");
            }
        }
        return false;
    }

    void prepare(Assignment run, List<String> addresses, Map<String, String> variables) throws IOException {
        String choice = variables.getOrDefault(SWITCH, "");
        if (choice.equals("0")) {
            return;
        }
        if (!choice.isEmpty() && !choice.equals("1")) {
            throw new InputException(SWITCH + " must be 0 or 1, not " + Printable.quote(choice));
        }
        Path tools = tools();
        variables.put("PATH", tools.resolve("bin") + ":" + variables.get("PATH"));
        Findings reading =
                choice.isEmpty() ? read(run, Path.of(variables.getOrDefault(TaskVariables.FOLDER, "/"))) : null;
        boolean launches = reading == null || callsMpirun(reading.called());
        boolean first = run.start().rank() == 0;
        Path exchange = exchange(tools, run);
        Disk.setMode(Files.createDirectory(exchange), 0700);
        boolean byPath = reading != null && reading.calledByPath().stream().anyMatch(LAUNCHERS::contains);
        foldersByRun.put(run.start().run(), new RankFolder(exchange, run, first && byPath));
        MpiSettings settings = new MpiSettings(exchange, addresses, variables);
        Path login = tools.resolve("bin").resolve(MpiSettings.LOGIN);
        List<Path> files = !launches ? settings.catchLaunchers(login) : first ? settings.apply(login) : List.of();
        // A container has a /tmp of its own, and does not see the rank's folder.
        if (!launches && run.start().task().image().isEmpty()) {
            settings.keepSessionsInTheRanksFolder();
        }
        Account account = run.account();
        if (account != null) {
            for (Path file : files) {
                account.give(file);
            }
            account.give(exchange);
        }
        variables.put(EXCHANGE, exchange.toString());
        variables.put("DANDORI_RANK_TOOLS", tools.resolve("bin").toString());
        if (launches) {
            commandsByRun.put(run.start().run(), new RankCommands(host, run, exchange, null));
        }
    }

    /** The set-up stays, on every rank: it may be what puts MPI on the PATH. */
    Task command(Assignment run, Task task) {
        if (!commandsByRun.containsKey(run.start().run())) {
            return task;
        }
        if (run.start().rank() > 0) {
            String serve = Objects.requireNonNull(installed).resolve("serve").toString();
            return task.toBuilder()
                    .run(new Command.Argv(List.of("/bin/sh", serve)))
                    .build();
        }
        Task launched = task.toBuilder().run(throughOurLauncher(task.run())).build();
        if (task.setup().isBlank() || !Shells.isPosix(task.shell())) {
            return launched;
        }
        return task.toBuilder()
                .run(new Command.Shell("PATH=$DANDORI_RANK_TOOLS:$PATH; " + CommandText.replacingTheShell(launched)))
                .build();
    }

    /** A launcher that is named by its path would pass by the script that stands before it on the PATH. */
    private Command throughOurLauncher(Command command) {
        String launch = Objects.requireNonNull(installed).resolve("launch").toString();
        if (command instanceof Command.Argv exact
                && LAUNCHER_BY_PATH.matcher(exact.words().get(0) + " ").matches()) {
            return new Command.Argv(
                    Stream.concat(Stream.of(launch), exact.words().stream()).toList());
        }
        if (command instanceof Command.Shell shell
                && LAUNCHER_BY_PATH.matcher(shell.text()).lookingAt()) {
            return new Command.Shell(
                    ShellWords.quote(launch) + " " + shell.text().stripLeading());
        }
        return command;
    }

    void verify(Assignment run) throws IOException, RunException {
        RankFolder folder = foldersByRun.get(run.start().run());
        if (folder != null) {
            folder.verify();
        }
    }

    /** @param lastOrder null for a rank that is not one of an MPI program's */
    record HandedRank(
            String folder, boolean mustLaunch, @Nullable String lastOrder) {}

    void handOver(Assignment run, Notes notes, Handover handover) {
        RankFolder folder = foldersByRun.get(run.start().run());
        RankCommands commands = commandsByRun.get(run.start().run());
        if (folder != null) {
            notes.put(new HandedRank(
                    folder.path().toString(),
                    folder.mustLaunch(),
                    commands == null ? null : commands.handOver(handover)));
        }
    }

    void takeOver(Assignment run, Notes notes) throws IOException {
        HandedRank handed = notes.find(HandedRank.class).orElse(null);
        if (handed != null) {
            Path exchange = Path.of(handed.folder());
            foldersByRun.put(run.start().run(), new RankFolder(exchange, run, handed.mustLaunch()));
            if (handed.lastOrder() != null) {
                commandsByRun.put(run.start().run(), new RankCommands(host, run, exchange, handed.lastOrder()));
            }
        }
    }

    void proceed() {
        commandsByRun.values().forEach(RankCommands::proceed);
    }

    void forget(Assignment run) {
        RankCommands commands = commandsByRun.remove(run.start().run());
        if (commands != null) {
            commands.stop();
        }
        RankFolder folder = foldersByRun.remove(run.start().run());
        if (folder != null) {
            try {
                folder.remove();
            } catch (IOException failed) {
                host.note(folder.path() + " stays until the agent's next start: " + failed);
            }
        }
    }

    private static Path exchange(Path tools, Assignment run) {
        return tools.resolve("runs").resolve(Long.toString(run.start().run()));
    }

    private synchronized Path tools() throws IOException {
        if (installed == null) {
            Path folder = host.folder("mpi");
            if (!host.hasTakenOver()) {
                Disk.deleteTree(folder.resolve("runs"));
            }
            TaskTools.publicFolder(folder.resolve("runs"));
            Path programs = TaskTools.publicFolder(folder.resolve("bin"));
            for (String launcher : LAUNCHERS) {
                TaskTools.writeProgram(programs.resolve(launcher), script("mpirun.sh"));
            }
            TaskTools.writeProgram(programs.resolve(MpiSettings.LOGIN), script("login.sh"));
            TaskTools.writeProgram(folder.resolve("launch"), script("mpirun.sh"));
            TaskTools.writeProgram(folder.resolve("checks"), script("checks.sh"));
            TaskTools.writeProgram(folder.resolve("serve"), script("serve.sh"));
            installed = folder;
        }
        return installed;
    }

    private static String script(String name) throws IOException {
        try (InputStream in = Objects.requireNonNull(MpiRuns.class.getResourceAsStream(name))) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
