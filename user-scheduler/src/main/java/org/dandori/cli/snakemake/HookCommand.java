package org.dandori.cli.snakemake;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.dandori.cli.Context;
import org.dandori.cli.Dispatcher;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.text.InputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = "What Snakemake calls to submit a job's script, ask how the job is doing, or cancel jobs.",
        footer = "dandori snakemake-hook status 12")
public final class HookCommand extends Subcommand {
    /** The variable that tells a hook the size of the largest node. */
    static final String MOST_CPUS = "DANDORI_SNAKEMAKE_CPUS";

    @Parameters(paramLabel = "WORD", description = "submit SCRIPT, status JOB or cancel JOB...")
    List<String> words = new ArrayList<>();

    @Override
    protected boolean takePlain(List<String> arguments) {
        boolean plain = arguments.size() > 1;
        if (plain) {
            words = arguments;
        }
        return plain;
    }

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        return switch (words.size() < 2 ? "" : words.get(0)) {
            case "submit" -> submit(context, context.resolve(words.get(words.size() - 1)));
            case "status" -> status(context, words.get(1));
            case "cancel" -> cancel(context, words.subList(1, words.size()));
            default -> throw new InputException("give submit SCRIPT, status JOB or cancel JOB...");
        };
    }

    private static int submit(Context context, Path script) throws IOException {
        String cpus = context.environment().getOrDefault(MOST_CPUS, "");
        Map<String, String> environment = new HashMap<>(context.environment());
        environment.remove(MOST_CPUS);
        return Dispatcher.execute(
                context.withEnvironment(environment),
                new JobScript(script).submission(environment, cpus.matches("\\d{1,9}") ? Integer.parseInt(cpus) : 0));
    }

    private static int status(Context context, String job) throws InterruptedException {
        String answer;
        try (Session session = context.connect()) {
            State state = session.call(new JobRequest.GetStatus(job, "", List.of(), 0, 0))
                    .summary()
                    .state();
            answer = state == State.DONE ? "success" : state.ended() ? "failed" : "running";
            if (state.endedBadly()) {
                context.say("'dandori logs " + job + "' shows why job " + job + " "
                        + (state == State.FAILED ? "failed." : "ended."));
            }
        } catch (IOException away) {
            // Tasks run on while the manager is away, and Snakemake would give up on the whole workflow.
            answer = "running";
        }
        context.out().println(answer);
        return Exit.DONE;
    }

    private static int cancel(Context context, List<String> jobs) throws IOException, InterruptedException {
        try (Session session = context.connect()) {
            for (String job : jobs) {
                session.call(new JobRequest.Cancel(job, ""));
            }
        }
        return Exit.DONE;
    }
}
