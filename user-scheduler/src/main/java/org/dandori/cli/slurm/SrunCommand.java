package org.dandori.cli.slurm;

import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.job.JobRef;
import org.dandori.cli.run.TerminalFollower;
import org.dandori.cli.slurm.client.Controller;
import org.dandori.cli.slurm.client.SlurmFailure;
import org.dandori.cli.slurm.options.JobOptionTables;
import org.dandori.cli.slurm.options.Options;
import org.dandori.cli.slurm.options.SlurmValues;
import org.dandori.cli.slurm.steps.OwnAllocation;
import org.dandori.cli.slurm.steps.Step;
import org.dandori.cli.slurm.submit.JobDraft;
import org.dandori.cli.terminal.Attachment;
import org.dandori.cli.terminal.LocalWindow;
import org.dandori.internal.command.Shells;
import org.dandori.internal.protocol.job.Submission;
import org.dandori.internal.protocol.slurm.StepRequest;
import org.dandori.internal.slurm.Allocation;
import org.dandori.internal.slurm.JobId;
import org.dandori.internal.slurm.SlurmJob;
import org.dandori.internal.slurm.SlurmVariables;
import org.dandori.internal.terminal.TerminalSettings;
import org.dandori.internal.threads.Threads;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
        description = {
            "Run a command as the tasks of a Slurm step.",
            "Within a job it uses the job's nodes, and elsewhere it asks for its own. The options are Slurm's."
        },
        footer = {"dandori srun -n 4 --label hostname", "dandori srun --pty -c 4 --mem=8G bash"})
public final class SrunCommand extends SlurmCommand {
    /** So that the last of a terminal's output has been shown when its step has ended. */
    private static final Duration LAST_OUTPUT = Duration.ofMillis(300);

    public SrunCommand() {
        super("srun");
    }

    @Override
    Options parse(List<String> words) {
        return JobOptionTables.srun().parseBeforeCommand(words);
    }

    @Override
    int run(Context context, Controller controller, Options options) throws IOException, InterruptedException {
        JobOptionTables.requireSupported(options);
        if (options.text("mpi").equals("list")) {
            context.out().print("MPI plugin types are...\n\tnone\n\tpmi2\n\tpmix\n");
            return Exit.DONE;
        }
        if (options.rest().isEmpty()) {
            throw new SlurmFailure("No command given to execute.");
        }
        if (options.rest().contains(":")) {
            throw JobOptionTables.unsupported("a step of several components (':')");
        }

        Map<String, String> environment = context.environment();
        // Inside a job of the real Slurm, the id is none of this domain's.
        String enclosing =
                environment.getOrDefault("SLURM_CLUSTER_NAME", SlurmJob.CLUSTER).equals(SlurmJob.CLUSTER)
                        ? environment.getOrDefault("SLURM_JOB_ID", "")
                        : "";
        String job = options.text("jobid", enclosing);
        if (job.isEmpty()) {
            return inNewJob(
                    context,
                    controller,
                    JobOptionTables.ofVariables(environment, "SLURM_").under(options));
        }
        boolean own = controller.isInJob() && job.equals(enclosing);
        StepRequest.Granted granted =
                find(controller, own ? null : SlurmValues.jobIds(List.of(job)).get(0), job);
        Allocation allocation = Objects.requireNonNull(granted.allocation());
        if (options.has("test-only")) {
            return Exit.DONE;
        }
        if (!options.has("pty")) {
            return new Step(context, controller, options, allocation, granted.rank()).run();
        }
        return onTerminalOf(context, controller, options, allocation, granted.rank());
    }

    private static StepRequest.Granted find(Controller controller, @Nullable JobId id, String job)
            throws IOException, InterruptedException {
        while (true) {
            StepRequest.Granted granted = controller.call(new StepRequest.AwaitAllocation(id));
            if (granted.allocation() != null) {
                return granted;
            }
            if (granted.over()) {
                throw new SlurmFailure("Slurm job " + job + " has expired; unset SLURM_JOB_ID to ask for another");
            }
        }
    }

    private int inNewJob(Context context, Controller controller, Options options)
            throws IOException, InterruptedException {
        List<String> command = options.rest();
        boolean terminal = options.has("pty");
        // A terminal is the job's own, so its command runs as a script would.
        SlurmJob.Script script = !terminal
                ? null
                : new SlurmJob.Script(
                        "#!" + String.join(" ", Shells.keepingFunctions())
                                + "\nexport SLURM_STEP_ID=0 SLURM_STEPID=0\nexec \"$@\"\n",
                        "",
                        command,
                        "",
                        "",
                        "",
                        false);
        JobDraft draft = new JobDraft(
                terminal ? withWindow(context) : context,
                controller,
                options,
                new JobDraft.Work(
                        new File(command.get(0)).getName(),
                        script,
                        new org.dandori.table.Command.Argv(command),
                        true,
                        terminal));
        if (options.has("test-only")) {
            warn(context, "0", draft, List.of());
            context.say("srun: " + draft.forecast());
            return Exit.DONE;
        }
        Submission.Submitted submitted = draft.submit(controller);
        warn(context, submitted.job(), draft, submitted.notes());
        if (terminal) {
            context.signals().listen();
            try (Session session = context.connect()) {
                Attachment.Options view = new Attachment.Options(List.of(), true, false, true);
                return new TerminalFollower(context, session, new JobRef(submitted.job(), ""), view).follow();
            }
        }
        OwnAllocation own = new OwnAllocation(context, controller, name, submitted.job());
        Allocation allocation = own.await(options);
        Map<String, String> environment = new HashMap<>(context.environment());
        environment.remove(SlurmVariables.STEP);
        environment.putAll(draft.variables());
        int status = Exit.FAILED;
        try {
            status = new Step(context.withEnvironment(environment), controller, ofStep(options), allocation, -1).run();
        } finally {
            status = own.release(status);
        }
        return status;
    }

    /** These chose the job's nodes, and its one step takes all of them. */
    private static Options ofStep(Options options) {
        return options.without(
                "nodes",
                "nodelist",
                "exclude",
                "ntasks-per-node",
                "time",
                "immediate",
                "gpus",
                "gres",
                "gpus-per-node");
    }

    static Context withWindow(Context context) {
        Map<String, String> environment = new HashMap<>(context.environment());
        environment.put(TerminalSettings.VARIABLE, LocalWindow.settings(context).text());
        return context.withEnvironment(environment);
    }

    /** The terminal of an allocation is on its first node. From inside, this command is on it already. */
    private static int onTerminalOf(
            Context context, Controller controller, Options typed, Allocation allocation, int ownRank)
            throws IOException, InterruptedException {
        String node = allocation.nodes().get(Math.max(0, ownRank));
        if (typed.count("ntasks") > 1 || !typed.text("nodelist", node).equals(node)) {
            throw JobOptionTables.unsupported("--pty with several tasks, or on any node but " + node);
        }
        Options options = typed.without("nodes");
        options.add("ntasks", "1");
        options.add("nodelist", node);
        options.add("preserve-env", "");
        Step step = new Step(context, controller, options, allocation, ownRank);
        if (ownRank >= 0 || allocation.batch()) {
            return step.run();
        }
        try (Session session = context.connect()) {
            JobRef job = new JobRef(Long.toString(allocation.job()), "");
            Attachment window =
                    new Attachment(context, session, job, new Attachment.Options(List.of(), false, false, true));
            Thread shown = Threads.start("terminal", () -> {
                try {
                    window.stay();
                } catch (IOException | InterruptedException over) {
                    // The step has ended.
                }
            });
            try {
                return step.run();
            } finally {
                shown.join(LAST_OUTPUT.toMillis());
                shown.interrupt();
                shown.join();
            }
        }
    }
}
