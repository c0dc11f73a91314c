package org.dandori.agent.parallel;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.Host;
import org.dandori.agent.process.Account;
import org.dandori.internal.command.CommandText;
import org.dandori.internal.command.Shells;
import org.dandori.internal.command.TaskVariables;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.names.NameReader;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * Runs an Open MPI program on the ranks of a task. Only rank 0 runs the task's command. Its {@code mpirun} takes each
 * other rank for a host with one slot, and "logs in" there through {@code login}, which leaves the command for the
 * {@link RankCommands}s. Each other rank runs {@code serve}, and so starts the daemon as its own child: every MPI process is
 * then within one rank's limits, and is frozen or ended with it.
 */
final class OpenMpi {
    /** In a task's {@code env}: 1 where the call of mpirun lies too deep to be seen, 0 to run the command on every rank anyway. */
    private static final String SWITCH = "DANDORI_MPI";

    private static final String EXCHANGE = "DANDORI_RANK_FOLDER";
    private static final Set<String> LAUNCHERS =
            Set.of("mpirun", "mpiexec", "orterun", "mpirun.openmpi", "mpiexec.openmpi");

    /** Networks of containers and virtual machines, which have the same addresses on every machine. */
    private static final String LOCAL_NETWORKS = "127.0.0.0/8,docker0,virbr0,lxcbr0,lxdbr0,podman0,cni0";

    private final Host host;
    private final Map<Long, RankCommands> commandsByRun = new ConcurrentHashMap<>();
    private @Nullable Path installed;

    OpenMpi(Host host) {
        this.host = host;
    }

    /** Whether the command, or a script that it runs, calls mpirun. Every rank has both, and so decides alike. */
    private static boolean callsMpirun(Assignment run, Path folder) {
        NameReader reader = new NameReader(folder, run.job().spec().env());
        return run.asUser(() -> reader.find(run.start().task())).called().stream()
                .anyMatch(LAUNCHERS::contains);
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
        if (choice.isEmpty() && !callsMpirun(run, Path.of(variables.getOrDefault(TaskVariables.FOLDER, "/")))) {
            return;
        }
        Path exchange = exchange(tools, run);
        Disk.setMode(Files.createDirectory(exchange), 0700);
        Files.writeString(
                exchange.resolve("hosts"),
                IntStream.range(0, addresses.size())
                        .mapToObj(rank -> (rank == 0 ? "localhost" : "rank-" + rank) + " slots=1\n")
                        .collect(Collectors.joining()));
        Account account = run.account();
        if (account != null) {
            account.give(exchange.resolve("hosts"));
            account.give(exchange);
        }
        variables.put(EXCHANGE, exchange.toString());
        variables.put("DANDORI_RANK_TOOLS", tools.resolve("bin").toString());
        if (run.start().rank() == 0) {
            configure(exchange, addresses.stream().allMatch(Peers.LOOPBACK::equals), variables);
        }
        commandsByRun.put(run.start().run(), new RankCommands(host, run, exchange));
    }

    /** These only replace Open MPI's defaults: the user's variables and options win. */
    private static void configure(Path exchange, boolean oneMachine, Map<String, String> variables) {
        Map<String, String> settings = new HashMap<>(Map.of(
                "plm", "rsh",
                "ras", "^slurm,gridengine,tm",
                "plm_rsh_agent", "dandori-login",
                "plm_rsh_no_tree_spawn", "1",
                "orte_leave_session_attached", "1",
                "if_base_do_not_resolve", "1",
                // An mpirun that is killed leaves its session folder, so that must lie where the agent clears up.
                "orte_tmpdir_base", exchange.toString(),
                // Each daemon believes that it has the whole machine, and would bind its process to the first core.
                "hwloc_base_binding_policy", "none"));
        for (String layer : List.of("oob_tcp_if_", "btl_tcp_if_")) {
            if (variables.keySet().stream().noneMatch(name -> name.startsWith("OMPI_MCA_" + layer))) {
                settings.put(layer + (oneMachine ? "include" : "exclude"), oneMachine ? "127.0.0.0/8" : LOCAL_NETWORKS);
            }
        }
        settings.forEach((name, value) -> variables.putIfAbsent("OMPI_MCA_" + name, value));
        variables.put(
                "OMPI_MCA_orte_default_hostfile", exchange.resolve("hosts").toString());
        // Whose account runs a task is the node's choice, not the user's.
        variables.put("OMPI_ALLOW_RUN_AS_ROOT", "1");
        variables.put("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
    }

    /** The set-up stays, on every rank: it may be what puts Open MPI on the PATH. */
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
        if (task.setup().isBlank() || !Shells.isPosix(task.shell())) {
            return task;
        }
        String text = CommandText.replacingTheShell(task);
        return task.toBuilder()
                .run(new Command.Shell("PATH=$DANDORI_RANK_TOOLS:$PATH; " + text))
                .build();
    }

    void forget(Assignment run) {
        RankCommands commands = commandsByRun.remove(run.start().run());
        if (commands != null) {
            commands.stop();
        }
    }

    private static Path exchange(Path tools, Assignment run) {
        return tools.resolve("runs").resolve(Long.toString(run.start().run()));
    }

    private synchronized Path tools() throws IOException {
        if (installed == null) {
            Path folder = host.folder("mpi");
            Disk.deleteTree(folder.resolve("runs"));
            TaskTools.publicFolder(folder.resolve("runs"));
            Path programs = TaskTools.publicFolder(folder.resolve("bin"));
            for (String launcher : LAUNCHERS) {
                TaskTools.writeProgram(programs.resolve(launcher), script("mpirun.sh"));
            }
            TaskTools.writeProgram(programs.resolve("dandori-login"), script("login.sh"));
            TaskTools.writeProgram(folder.resolve("serve"), script("serve.sh"));
            installed = folder;
        }
        return installed;
    }

    private static String script(String name) throws IOException {
        try (InputStream in = Objects.requireNonNull(OpenMpi.class.getResourceAsStream(name))) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
