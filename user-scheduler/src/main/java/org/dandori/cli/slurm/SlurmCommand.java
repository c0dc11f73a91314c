package org.dandori.cli.slurm;

import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Dispatcher;
import org.dandori.cli.Exit;
import org.dandori.cli.Subcommand;
import org.dandori.cli.slurm.client.Controller;
import org.dandori.cli.slurm.client.SlurmFailure;
import org.dandori.cli.slurm.options.Options;
import org.dandori.cli.slurm.submit.JobDraft;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.slurm.SlurmJob;
import org.dandori.internal.text.InputException;
import picocli.CommandLine.Parameters;

/** One of Slurm's commands. It reads its own options, and has Slurm's messages and exit statuses. */
abstract class SlurmCommand extends Subcommand {
    @Parameters(paramLabel = "ARGUMENT", description = "As for Slurm.")
    List<String> arguments = new ArrayList<>();

    final String name;

    SlurmCommand(String name) {
        this.name = name;
    }

    abstract Options parse(List<String> words);

    abstract int run(Context context, Controller controller, Options options) throws IOException, InterruptedException;

    @Override
    protected final boolean takePlain(List<String> typed) {
        boolean help = typed.equals(List.of("--help"));
        arguments = help ? arguments : typed;
        return !help;
    }

    @Override
    protected final int run(Context context) throws IOException, InterruptedException {
        try (Controller controller = new Controller(context)) {
            Options options = parse(arguments);
            if (options.has("version")) {
                context.out().println("slurm " + SlurmJob.VERSION);
                return Exit.DONE;
            }
            if (options.has("help") || options.has("usage")) {
                return Dispatcher.execute(context, List.of(name, "--help"));
            }
            return run(context, controller, options);
        } catch (SlurmFailure failure) {
            complain(context, failure);
            return failure.status();
        } catch (InputException | RefusedException | InvalidPathException | IOException failure) {
            complain(context, failure);
            return Exit.FAILED;
        }
    }

    private void complain(Context context, Exception failure) {
        context.say(name + ": error: " + failure.getMessage());
    }

    /**
     * One line, however much there is to say. Clients that read it together with the answer take the fourth word or the
     * first number for the job's id, so that is what they find here too.
     */
    final void warn(Context context, String job, JobDraft draft, List<String> notes) {
        List<String> all = new ArrayList<>();
        if (!draft.ignored().isEmpty()) {
            all.add(draft.ignored());
        }
        notes.forEach(note -> all.add("may have to wait: " + note));
        if (!all.isEmpty()) {
            context.say(name + ": warning: job " + job + " " + String.join("; it ", all));
        }
    }
}
