package org.dandori.cli.slurm;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.ProcessBytes;
import org.dandori.cli.Signals;
import org.dandori.cli.slurm.client.Controller;
import org.dandori.cli.slurm.options.JobOptionTables;
import org.dandori.cli.slurm.options.Options;
import org.dandori.cli.slurm.steps.OwnAllocation;
import org.dandori.cli.slurm.submit.JobDraft;
import org.dandori.internal.command.Shells;
import org.dandori.internal.protocol.job.Submission;
import org.dandori.internal.slurm.Allocation;
import picocli.CommandLine.Command;

@Command(
        description = {
            "Hold nodes while a command or a shell runs here, for srun to use.",
            "The options are Slurm's. The nodes are given back when the command ends."
        },
        footer = {"dandori salloc -N 2 --time=60", "dandori salloc -n 8 srun ./solver"})
public final class SallocCommand extends SlurmCommand {
    public SallocCommand() {
        super("salloc");
    }

    @Override
    Options parse(List<String> words) {
        return JobOptionTables.salloc().parseBeforeCommand(words);
    }

    @Override
    int run(Context context, Controller controller, Options typed) throws IOException, InterruptedException {
        Options options =
                JobOptionTables.ofVariables(context.environment(), "SALLOC_").under(typed);
        List<String> command = options.rest().isEmpty()
                ? List.of(context.environment().getOrDefault("SHELL", "/bin/sh"))
                : options.rest();
        String usualName = options.rest().isEmpty() ? "interactive" : new File(command.get(0)).getName();
        JobDraft draft = new JobDraft(
                SrunCommand.withWindow(context),
                controller,
                options,
                new JobDraft.Work(usualName, null, new org.dandori.table.Command.Argv(command), true, true));
        Map<String, String> environment = new HashMap<>(context.environment());
        if (!controller.isInJob()) {
            Path links = context.home().local().resolve("slurm-commands");
            Links.write(links, environment);
            environment.put("PATH", links + ":" + environment.getOrDefault("PATH", "/usr/bin:/bin"));
        }
        Submission.Submitted submitted = draft.submit(controller);
        warn(context, submitted.job(), draft, submitted.notes());
        OwnAllocation own = new OwnAllocation(context, controller, name, submitted.job());
        Allocation allocation = own.await(options);
        say(context, options, "Granted job allocation " + submitted.job());
        environment.keySet().removeIf(variable -> variable.matches("SLURM_(ARRAY_.*|NTASKS.*|NPROCS)"));
        environment.putAll(draft.variables());
        environment.putAll(allocation.variables());
        int status = Exit.FAILED;
        try {
            status = runHere(context, command, environment, draft.folder());
        } finally {
            say(context, options, "Relinquishing job allocation " + submitted.job());
            status = own.release(status);
        }
        return status;
    }

    private static void say(Context context, Options options, String message) {
        if (!options.has("quiet")) {
            context.say("salloc: " + message);
        }
    }

    private static int runHere(Context context, List<String> command, Map<String, String> environment, Path folder)
            throws IOException {
        List<String> words = new ArrayList<>(Shells.keepingFunctions());
        words.addAll(List.of("-c", "exec \"$@\"", "salloc"));
        words.addAll(command);
        ProcessBuilder builder =
                new ProcessBuilder(words).directory(folder.toFile()).inheritIO();
        ProcessBytes.setEnvironment(builder, environment);
        Process child = builder.start();
        while (true) {
            try {
                return child.waitFor();
            } catch (InterruptedException signalled) {
                // Ctrl-C reaches the command from the terminal, and is its own business.
                Signals.Signal signal = context.signals().take().orElse(Signals.Signal.TERMINATE);
                if (signal != Signals.Signal.INTERRUPT) {
                    child.destroy();
                    return signal.exitStatus();
                }
            }
        }
    }
}
