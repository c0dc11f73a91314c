package org.dandori.cli.snakemake;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.cli.Context;
import org.dandori.cli.Dispatcher;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.internal.protocol.JobRequest;
import org.dandori.internal.protocol.State;
import org.dandori.internal.text.InputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = "What Snakemake calls to submit a job's script, ask how the job is doing, or cancel jobs.",
        footer = "dandori snakemake-hook status 12")
public final class HookCommand extends Subcommand {
    private static final Pattern PROPERTIES = Pattern.compile("^# properties = (.*)$", Pattern.MULTILINE);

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
            case "submit" -> Dispatcher.execute(context, submission(context.resolve(words.get(words.size() - 1))));
            case "status" -> status(context, words.get(1));
            case "cancel" -> cancel(context, words.subList(1, words.size()));
            default -> throw new InputException("give submit SCRIPT, status JOB or cancel JOB...");
        };
    }

    private static List<String> submission(Path script) throws IOException {
        Matcher line = PROPERTIES.matcher(Files.readString(script));
        JsonNode job = new ObjectMapper().readTree(line.find() ? line.group(1) : "{}");
        String rule = job.path("rule").asText(job.path("groupid").asText("snakemake"));
        List<String> command = new ArrayList<>(List.of(
                "submit",
                "--quiet",
                "--name=" + rule,
                "--kind=" + rule,
                "--cpus=" + Math.max(1, job.path("threads").asInt(1))));
        JsonNode resources = job.path("resources");
        add(command, "--memory=", resources.path("mem_mb").asLong(), "M");
        add(
                command,
                "--gpus=",
                resources.path("gpus").asLong(resources.path("gpu").asLong()),
                "");
        add(command, "--timeout=", resources.path("runtime").asLong(), "m");
        command.addAll(List.of("--", "/bin/sh", script.toString()));
        return command;
    }

    private static void add(List<String> command, String option, long amount, String unit) {
        if (amount > 0) {
            command.add(option + amount + unit);
        }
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
