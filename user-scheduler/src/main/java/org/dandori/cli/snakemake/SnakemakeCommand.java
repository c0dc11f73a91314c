package org.dandori.cli.snakemake;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.dandori.cli.CommandFailure;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.ProcessBytes;
import org.dandori.cli.Session;
import org.dandori.cli.Signals;
import org.dandori.cli.Subcommand;
import org.dandori.internal.folder.FolderMark;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.text.ShellWords;
import org.dandori.startup.ThisProgram;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Run a Snakemake workflow with each of its jobs on the domain.",
            "The arguments are Snakemake's own. A rule's threads, and its resources mem_mb, gpus and runtime, become the"
                    + " task's cpus, memory, gpus and timeout."
        },
        footer = {"dandori snakemake", "dandori snakemake --keep-going -j 50 results/all.txt"})
public final class SnakemakeCommand extends Subcommand {
    @Parameters(paramLabel = "ARGUMENT", description = "For snakemake.")
    List<String> arguments = new ArrayList<>();

    @Override
    protected boolean takePlain(List<String> typed) {
        boolean help = typed.equals(List.of("--help")) || typed.equals(List.of("-h"));
        if (!help) {
            arguments = typed;
        }
        return !help;
    }

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        int mostCpus;
        try (Session session = context.connect()) {
            session.welcome();
            mostCpus = mostCpus(context.folder(), session);
        }
        List<String> options = SnakemakeOptions.merged(arguments, context.folder(), context.environment(), mostCpus);
        Path hooks = Files.createTempDirectory("dandori-snakemake");
        Path submitted = Files.createFile(hooks.resolve("jobs"));
        List<Path> made = new ArrayList<>(List.of(submitted));
        try {
            List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", "exec snakemake \"$@\"", "dandori"));
            for (String action : List.of("submit", "status", "cancel")) {
                Path hook = hooks.resolve(action);
                made.add(hook);
                Files.writeString(hook, script(context, action, submitted), StandardCharsets.UTF_8);
                Files.setPosixFilePermissions(hook, PosixFilePermissions.fromString("rwx------"));
                command.addAll(
                        action.equals("submit")
                                ? List.of("--cluster", hook.toString())
                                : List.of("--cluster-" + action, hook.toString()));
            }
            command.addAll(options);
            ProcessBuilder builder = new ProcessBuilder(command)
                    .directory(context.folder().toFile())
                    .inheritIO();
            ProcessBytes.setEnvironment(builder, context.environment());
            builder.environment().put(HookCommand.MOST_CPUS, Integer.toString(mostCpus));
            // Ctrl-C reaches Snakemake from the terminal, and it needs the hooks to cancel its jobs.
            context.signals().listen();
            Process snakemake = builder.start();
            int status = await(context, snakemake, submitted);
            if (status == 127) {
                throw new CommandFailure(Exit.USAGE, "snakemake is not installed, or not on the PATH");
            }
            return status;
        } finally {
            for (Path hook : made) {
                Files.deleteIfExists(hook);
            }
            Files.deleteIfExists(hooks);
        }
    }

    /** Of the nodes that see the folder, as only they run its jobs; of all, if none does yet. */
    private static int mostCpus(Path folder, Session session) throws IOException, InterruptedException {
        List<NodeStatus> nodes = session.call(new DomainRequest.ListNodes()).nodes();
        List<String> sharing = nodes.size() < 2
                ? List.of()
                : session.call(new FileRequest.Survey(
                                folder.toString(), FolderMark.written(folder), true, 0, List.of()))
                        .nodes();
        return nodes.stream()
                .filter(node -> sharing.isEmpty() || sharing.contains(node.name()))
                .mapToInt(node -> node.inventory().cpus())
                .max()
                .orElse(0);
    }

    private static String script(Context context, String action, Path submitted) {
        String call = ThisProgram.shellCommand(context.environment()) + " snakemake-hook " + action + " \"$@\"";
        return "#!/bin/sh\n"
                + (action.equals("submit")
                        ? "job=$(" + call + ") && echo \"$job\" | tee -a " + ShellWords.quote(submitted.toString())
                        : call)
                + "\n";
    }

    /** Snakemake allows its cancel command two seconds, and on SIGTERM only waits, so the jobs are cancelled here too. */
    private static int await(Context context, Process snakemake, Path submitted)
            throws IOException, InterruptedException {
        try {
            return snakemake.waitFor();
        } catch (InterruptedException e) {
            Signals.Signal signal = context.signals().take().orElse(Signals.Signal.INTERRUPT);
            if (signal != Signals.Signal.INTERRUPT) {
                snakemake.destroy();
            }
            cancelAll(context, submitted);
            snakemake.waitFor();
            // One may have been on its way.
            cancelAll(context, submitted);
            return signal.exitStatus();
        }
    }

    private static void cancelAll(Context context, Path submitted) throws IOException, InterruptedException {
        Set<String> ours = Set.copyOf(Files.readAllLines(submitted));
        try (Session session = context.connect()) {
            for (JobSummary job :
                    session.call(new DomainRequest.ListJobs(false, false, 0)).jobs()) {
                if (ours.contains(job.id())) {
                    session.call(new JobRequest.Cancel(job.id(), ""));
                }
            }
        }
    }
}
