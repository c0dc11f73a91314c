package org.dandori.agent.slurm;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.Extension;
import org.dandori.agent.extension.Host;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.extension.Workspace;
import org.dandori.agent.handover.Notes;
import org.dandori.agent.parallel.JobAccess;
import org.dandori.agent.parallel.MpiSettings;
import org.dandori.agent.process.Account;
import org.dandori.internal.command.ReplacedVariables;
import org.dandori.internal.command.Shells;
import org.dandori.internal.home.Home;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.slurm.SlurmState;
import org.dandori.internal.protocol.slurm.StepRequest;
import org.dandori.internal.slurm.Allocation;
import org.dandori.internal.slurm.FilePatterns;
import org.dandori.internal.slurm.Indexes;
import org.dandori.internal.slurm.SlurmJob;
import org.dandori.internal.slurm.SlurmVariables;
import org.dandori.internal.text.Printable;
import org.dandori.internal.wire.Backoff;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Credential;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * Gives an element its script, its variables and its files. The script runs on the first rank. Every other rank, and
 * every rank of an allocation without a script, runs {@code dandori slurm node}, which starts the steps that it is sent.
 */
public final class SlurmRuns implements Extension {
    /**
     * Opens the files as the user, with the user's umask. Where that fails, it ends by the signal that Slurm reports
     * then.
     */
    private static final String LAUNCH = """
            export SLURM_TASK_PID=$$ SLURM_JOB_UID=${UID-$(id -u)} SLURM_JOB_GID=${GROUPS-$(id -g)}
            if [ -n "$3" ]; then
                echo "dandori: the output of this job is in $3" >&2
                { [ "$1" = append ] || { true >"$3" && true >"$4"; }; } &&
                    command exec <"$2" >>"$3" 2>>"$4" || kill -53 $$
            fi
            shift 4
            exec "$@"
            """;

    private final Host host;
    private final SlurmTools tools;
    private final Map<Long, List<String>> commands = new ConcurrentHashMap<>();

    public SlurmRuns(Host host) {
        this.host = host;
        tools = new SlurmTools(host);
    }

    @Override
    public void addVariables(Assignment run, Map<String, String> variables) throws RunException, InterruptedException {
        SlurmJob job = run.slurm();
        if (job == null) {
            return;
        }
        try {
            variables.put(SlurmVariables.TOOLS, tools.programs().toString());
            variables.put("PATH", tools.programs() + ":" + variables.get("PATH"));
            describeNode(run, job, variables);
            tools.avoidRealSrun(run, variables);
            SlurmJob.Script script = job.script();
            if (script == null || run.start().rank() > 0) {
                commands.put(run.start().run(), List.of(tools.dandori().toString(), "slurm", "node"));
                return;
            }
            Allocation allocation = run.start().peers().isEmpty() ? alone(run, job) : awaitOtherRanks(run);
            variables.putAll(allocation.variables());
            variables.putAll(
                    Map.of("SLURM_PROCID", "0", "SLURM_LOCALID", "0", "SLURM_NODEID", "0", "SLURM_GTIDS", "0"));
            commands.put(run.start().run(), launch(run, script, names(run, allocation), variables));
        } catch (IOException failed) {
            throw new RunException(Ending.Kind.NODE_FAULT, "the agent cannot prepare a Slurm job: " + failed);
        }
    }

    private void describeNode(Assignment run, SlurmJob job, Map<String, String> variables) {
        ToAgent.Start start = run.start();
        variables.put("SLURMD_NODENAME", host.credential().node());
        variables.put("SLURM_CPUS_ON_NODE", Integer.toString(start.cpus()));
        variables.put("SLURM_JOB_USER", variables.getOrDefault("USER", run.job().user()));
        variables.put("HOSTNAME", Home.hostName());
        if (start.attempt() > 1) {
            variables.put("SLURM_RESTART_COUNT", Integer.toString(start.attempt() - 1));
        }
        if (!start.gpus().isEmpty()) {
            variables.put("SLURM_GPUS_ON_NODE", Integer.toString(start.gpus().size()));
            variables.put(
                    "SLURM_JOB_GPUS", start.gpus().stream().map(String::valueOf).collect(Collectors.joining(",")));
        }
        File scratch = new File(variables.getOrDefault("TMPDIR", ""));
        if (!run.asUser(scratch::isDirectory)) {
            variables.put("TMPDIR", "/tmp");
        }
        for (String name : ReplacedVariables.THREAD_COUNTS) {
            variables.compute(name, (unused, own) -> run.job().spec().env().get(name));
        }
        boolean severalTasks = job.layout().tasks() > start.task().ranks();
        SlurmVariables.addUsualThreads(variables, severalTasks ? job.layout().cpusPerTask() : start.cpus());
        MpiSettings.forSlurm(start.peers(), variables);
    }

    private Allocation alone(Assignment run, SlurmJob job) {
        ToAgent.Start start = run.start();
        long number = Long.parseLong(start.job());
        boolean array = !job.array().isEmpty();
        BitSet indexes = array ? Indexes.parse(job.array()) : new BitSet();
        int position =
                array ? indexes.get(0, Integer.parseInt(start.task().id())).cardinality() : 0;
        return new Allocation(
                start.run(),
                number,
                array ? start.task().id() : "",
                SlurmJob.numberOf(number, position, Math.max(1, indexes.cardinality())),
                run.job().spec().name(),
                List.of(new Allocation.Share(
                        host.credential().node(), start.cpus(), start.gpus().size())),
                job.layout(),
                true);
    }

    /** The script must not begin while another node may still turn the job down, or it would run twice. */
    private Allocation awaitOtherRanks(Assignment run) throws InterruptedException {
        Backoff pauses = new Backoff(Duration.ofMillis(50), Duration.ofSeconds(2));
        while (true) {
            try (Client client =
                    Client.connect(Credential.of(host.credential().endpoint(), JobAccess.token(host, run)))) {
                Allocation allocation =
                        client.call(new StepRequest.AwaitAllocation(null)).allocation();
                if (allocation != null) {
                    return allocation;
                }
            } catch (IOException | RefusedException notNow) {
                // Whatever is wrong for good ends the run, and interrupts this.
            }
            Thread.sleep(pauses.next().toMillis());
        }
    }

    private FilePatterns names(Assignment run, Allocation allocation) {
        Account account = run.account();
        return new FilePatterns(
                allocation.job(),
                allocation.number(),
                allocation.index(),
                allocation.name(),
                account == null
                        ? run.job().spec().env().getOrDefault("USER", run.job().user())
                        : account.name(),
                host.credential().node(),
                0,
                -1,
                0);
    }

    private static String file(Assignment run, FilePatterns names, String pattern) {
        return pattern.isEmpty()
                ? ""
                : Path.of(run.job().spec().folder())
                        .resolve(run.start().task().dir())
                        .resolve(names.fill(pattern))
                        .toString();
    }

    private List<String> launch(
            Assignment run, SlurmJob.Script script, FilePatterns names, Map<String, String> variables)
            throws IOException, RunException {
        List<String> files = Stream.of(script.input(), script.output(), script.error())
                .map(pattern -> file(run, names, pattern))
                .toList();
        for (String file : files) {
            File folder = new File(file).getParentFile();
            if (folder != null && !run.asUser(folder::isDirectory)) {
                throw new RunException(
                        Ending.Kind.FAILED, "the folder of " + Printable.quote(file) + " does not exist");
            }
        }
        List<String> words = new ArrayList<>(Shells.keepingFunctions());
        words.addAll(List.of("-c", LAUNCH, "slurm_script", script.append() ? "append" : "truncate"));
        words.addAll(files);
        // Named here, so that the copy runs on a disk that allows no programs too.
        List<String> interpreter = List.of(script.text()
                .lines()
                .findFirst()
                .orElse("")
                .replaceFirst("^#!", "")
                .strip()
                .split("[ \t]+", 2));
        words.addAll(interpreter);
        words.add(tools.copy(run, script.text()).toString());
        words.addAll(script.arguments());
        if (interpreter.size() > 1 && interpreter.get(1).matches("(.*\\s)?(--login|-[a-z]*l[a-z]*)")) {
            tools.outlastLogin(variables);
        }
        return words;
    }

    @Override
    public Task command(Assignment run, Task task) {
        List<String> words = commands.get(run.start().run());
        return words == null
                ? task
                : task.toBuilder().run(new Command.Argv(words)).build();
    }

    /** Its command has been started, and the copy of its script is known by the run's number. */
    @Override
    public @Nullable Workspace takeOver(Assignment run, Notes notes) {
        return null;
    }

    @Override
    public void forget(Assignment run) {
        if (run.slurm() != null) {
            commands.remove(run.start().run());
            tools.deleteCopy(run);
        }
    }

    /** Slurm's users look at the end of the error file to learn why a job broke off. */
    @Override
    public void ended(Assignment run, Ending ending) {
        SlurmJob job = run.slurm();
        SlurmJob.Script script = job == null ? null : job.script();
        if (job == null || script == null || run.start().rank() > 0 || ending.seconds() == 0) {
            return;
        }
        String cause = switch (SlurmState.of(ending, run.start().task())) {
            case CANCELLED -> "";
            case TIMEOUT -> " DUE TO TIME LIMIT";
            case OUT_OF_MEMORY -> " DUE TO MEMORY LIMIT (oom-kill: " + ending.message() + ")";
            case NODE_FAIL -> " DUE TO NODE FAILURE";
            default -> null;
        };
        if (cause == null) {
            return;
        }
        FilePatterns names = names(run, alone(run, job));
        String line = "slurmstepd: error: *** JOB " + names.number() + " ON " + names.node() + " CANCELLED AT "
                + LocalDateTime.now(ZoneId.systemDefault()).format(DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss"))
                + cause + " ***\n";
        try {
            Path file = Path.of(file(run, names, script.error()));
            run.asUser(
                    () -> Files.isRegularFile(file) ? Files.writeString(file, line, StandardOpenOption.APPEND) : file);
        } catch (IOException | InvalidPathException unwritable) {
            // The job's state says the same.
        }
    }
}
