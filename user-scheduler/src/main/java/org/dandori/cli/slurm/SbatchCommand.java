package org.dandori.cli.slurm;

import java.io.BufferedInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.slurm.client.Controller;
import org.dandori.cli.slurm.client.SlurmFailure;
import org.dandori.cli.slurm.options.JobOptionTables;
import org.dandori.cli.slurm.options.OptionTable;
import org.dandori.cli.slurm.options.Options;
import org.dandori.cli.slurm.options.ScriptHeader;
import org.dandori.cli.slurm.show.Row;
import org.dandori.cli.slurm.submit.JobDraft;
import org.dandori.internal.protocol.job.Submission;
import org.dandori.internal.protocol.slurm.SlurmRequest;
import org.dandori.internal.protocol.slurm.SlurmState;
import org.dandori.internal.slurm.JobId;
import org.dandori.internal.slurm.SlurmJob;
import org.dandori.internal.text.Sizes;
import org.dandori.internal.text.Utf8;
import org.dandori.internal.wire.Backoff;
import picocli.CommandLine.Command;

@Command(
        description = {
            "Submit a Slurm script, with its #SBATCH lines.",
            "The options are Slurm's. The script is copied, and runs in this folder on a node that shares it."
        },
        footer = {
            "dandori sbatch train.sbatch",
            "dandori sbatch --array=1-100%%10 --mem=2G --time=30 --wrap './fit $SLURM_ARRAY_TASK_ID'"
        })
public final class SbatchCommand extends SlurmCommand {
    private static final int LARGEST_SCRIPT = 4 << 20;

    private final OptionTable table = JobOptionTables.sbatch();

    public SbatchCommand() {
        super("sbatch");
    }

    @Override
    Options parse(List<String> words) {
        return table.parseBeforeCommand(words);
    }

    @Override
    int run(Context context, Controller controller, Options typed) throws IOException, InterruptedException {
        JobOptionTables.requireSupported(typed);
        String text = text(context, typed);
        ScriptHeader.requireScript(text);
        Options header = typed.has("wrap") ? new Options() : ScriptHeader.read(text, table, !typed.has("ignore-pbs"));
        Options variables = JobOptionTables.ofVariables(context.environment(), "SBATCH_");
        for (Options each : List.of(header, variables, typed)) {
            if (Stream.of("mem", "mem-per-cpu", "mem-per-gpu").filter(each::has).count() > 1) {
                throw new SlurmFailure("--mem, --mem-per-cpu, and --mem-per-gpu are mutually exclusive.");
            }
        }
        Options options = header.under(variables).under(typed);
        JobDraft draft = new JobDraft(context, controller, options, work(context, options, text));
        if (options.has("test-only")) {
            warn(context, "0", draft, List.of());
            context.say("sbatch: " + draft.forecast());
            return Exit.DONE;
        }
        Submission.Submitted submitted = draft.submit(controller);
        warn(context, submitted.job(), draft, submitted.notes());
        if (options.has("parsable")) {
            context.out().println(submitted.job() + (options.has("clusters") ? ";" + SlurmJob.CLUSTER : ""));
        } else if (!options.has("quiet")) {
            context.out().println("Submitted batch job " + submitted.job());
        }
        context.out().flush();
        return options.has("wait") ? await(controller, JobId.of(Long.parseLong(submitted.job()))) : Exit.DONE;
    }

    private static String text(Context context, Options typed) throws IOException {
        if (typed.has("wrap")) {
            if (!typed.rest().isEmpty()) {
                throw new SlurmFailure("Script arguments not permitted with --wrap option");
            }
            return "#!/bin/sh\n# This script was created by sbatch --wrap.\n\n" + typed.text("wrap") + "\n";
        }
        if (typed.rest().isEmpty() || typed.rest().get(0).equals("/dev/stdin")) {
            return read(context.in());
        }
        try (InputStream file =
                new FileInputStream(context.resolve(typed.rest().get(0)).toFile())) {
            return read(file);
        } catch (FileNotFoundException unreadable) {
            throw new SlurmFailure("Unable to open file " + typed.rest().get(0));
        }
    }

    private static String read(InputStream script) throws IOException {
        // Buffered, because a file's own stream would ask a pipe for its position.
        byte[] bytes = new BufferedInputStream(script).readNBytes(LARGEST_SCRIPT + 1);
        if (bytes.length > LARGEST_SCRIPT) {
            throw new SlurmFailure("Batch script is larger than " + Sizes.format(LARGEST_SCRIPT));
        }
        return Utf8.decode(bytes);
    }

    private static JobDraft.Work work(Context context, Options options, String text) {
        List<String> words = options.rest();
        String mode = options.text("open-mode", "truncate").toLowerCase(Locale.ROOT);
        if (!mode.startsWith("a") && !mode.startsWith("t")) {
            throw SlurmFailure.invalid("open-mode");
        }
        String output = file(options, "output", options.has("array") ? "slurm-%A_%a.out" : "slurm-%j.out");
        SlurmJob.Script script = new SlurmJob.Script(
                text,
                words.isEmpty() ? "" : context.resolve(words.get(0)).toString(),
                words.isEmpty() ? words : List.copyOf(words.subList(1, words.size())),
                file(options, "input", "/dev/null"),
                output,
                file(options, "error", output),
                mode.startsWith("a"));
        // Run times are learned by the command that is shown, so it must tell one script from another.
        if (!options.text("wrap").isBlank()) {
            return new JobDraft.Work(
                    "wrap", script, new org.dandori.table.Command.Shell(options.text("wrap")), false, false);
        }
        String name = words.isEmpty() ? "sbatch" : new File(words.get(0)).getName();
        List<String> shown = words.isEmpty() || words.get(0).equals("/dev/stdin")
                ? List.of("sbatch", "--job-name=" + options.text("job-name", name))
                : Stream.concat(Stream.of(script.path()), script.arguments().stream())
                        .toList();
        return new JobDraft.Work(name, script, new org.dandori.table.Command.Argv(shown), false, false);
    }

    private static String file(Options options, String option, String usual) {
        String pattern = options.text(option);
        return pattern.isEmpty() ? usual : pattern.equalsIgnoreCase("none") ? "/dev/null" : pattern;
    }

    /** The highest status of its elements, and 1 for any that failed without one. */
    private static int await(Controller first, JobId job) throws IOException, InterruptedException {
        Backoff pauses = new Backoff(Duration.ofMillis(50), Duration.ofSeconds(1));
        try (Controller controller = first.another()) {
            while (controller
                    .call(new SlurmRequest.ListSlurmJobs(List.of(job), List.of(), List.of(), 0, false))
                    .jobs()
                    .stream()
                    .anyMatch(listed -> !listed.elements().isEmpty())) {
                Thread.sleep(pauses.next().toMillis());
            }
            return Row.of(controller.call(SlurmRequest.ListSlurmJobs.of(List.of(job), false)), false).stream()
                    .mapToInt(row -> row.state() == SlurmState.COMPLETED
                            ? 0
                            : Math.max(1, row.run().exit()))
                    .max()
                    .orElse(Exit.FAILED);
        }
    }
}
