package org.dandori.cli.policy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.dandori.cli.CommandFailure;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.ParameterOptions;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.Values;
import org.dandori.engine.PolicyFailure;
import org.dandori.engine.custom.PolicyChoice;
import org.dandori.engine.custom.PolicyLoader;
import org.dandori.internal.format.value.Ranges;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Numbers;
import org.dandori.policies.Policies;
import org.dandori.policy.Budget;
import org.dandori.simulator.Records;
import org.dandori.simulator.Result;
import org.dandori.simulator.RunConditions;
import org.dandori.simulator.Scenario;
import org.dandori.simulator.Simulator;
import org.dandori.simulator.Trial;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Compare policies in virtual time. Runs nothing.",
            "It takes a scenario, a task table, a WfFormat file, or the id of a finished job to replay."
        },
        footer = {
            "dandori simulate samples/scenarios/shared-lab.yaml --seeds 1-10 --out charts",
            "dandori simulate table.yaml --domain lab.yaml --policy auto,heft,My.java --work-error 2",
            "dandori simulate 12 --more fast1=2"
        })
public final class SimulateCommand extends ReportingCommand {
    private static final long USUAL_STEPS = 200;
    private static final int MOST_SEEDS = 100_000;
    private static final Pattern NEXT_POLICY = Pattern.compile(",(?!\\s*[\\w.-]+\\s*=)");

    @Parameters(paramLabel = "SCENARIO|TABLE|JOB", description = "What to simulate.")
    String subject = "";

    @Option(names = "--policy", paramLabel = "P,Q", description = "The policies to compare. Default: auto,fifo.")
    List<String> policies = new ArrayList<>();

    @Option(
            names = {"--seeds", "--seed"},
            paramLabel = "RANGE",
            description = "One run for each, such as 1-30. Default: 1.")
    String seeds = "1";

    @Mixin
    ParameterOptions parameters = new ParameterOptions();

    @Option(
            names = "--domain",
            paramLabel = "FILE",
            description = "The nodes. Default: the scenario's, or your domain's.")
    @Nullable
    Path domainFile;

    @Option(
            names = "--more",
            paramLabel = "NODE=N",
            description = "Add N nodes like this one, and show what that buys.")
    List<String> more = new ArrayList<>();

    @Option(
            names = "--work-error",
            paramLabel = "FACTOR",
            description = "For a table or a job: tell policies each task's work wrong by up to this factor.")
    @Nullable
    String workError;

    @Option(names = "--steps", paramLabel = "N", description = "How far a policy may search; repeatable. Default: 200.")
    @Nullable
    String steps;

    @Option(names = "--budget", paramLabel = "TIME", description = "The same in real time, so not repeatable.")
    @Nullable
    String budget;

    @Option(names = "--out", paramLabel = "FOLDER", description = "Write each run's CSV and Gantt chart there.")
    @Nullable
    Path out;

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        Supplier<Budget> budgets = Budgets.of(budget, steps, () -> Budget.steps(USUAL_STEPS));
        List<Long> seedList = Values.parse("--seeds", seeds, SimulateCommand::seeds);
        List<String> asked = policies.stream()
                .flatMap(NEXT_POLICY::splitAsStream)
                .filter(typed -> !typed.isBlank())
                .map(typed -> PolicyChoice.resolve(typed, context.folder()))
                .toList();
        Double error = Values.optional("--work-error", workError, typed -> Numbers.parse(typed, 1));
        Scenario scenario = Subjects.read(context, subject, domainFile, error, parameters);
        List<String> compared = !asked.isEmpty()
                ? asked
                : !scenario.policies().isEmpty() ? scenario.policies() : List.of(Policies.DEFAULT, Policies.FALLBACK);
        Map<String, Scenario> variants = new LinkedHashMap<>(Map.of("", scenario));
        if (!more.isEmpty()) {
            variants.put(" + " + String.join(", ", more), Subjects.enlarged(scenario, more));
        }
        Records records = out == null ? null : new Records(context.resolve(out));
        Comparison comparison = new Comparison();
        for (Map.Entry<String, Scenario> variant : variants.entrySet()) {
            for (String policy : new LinkedHashSet<>(compared)) {
                String label = policy.replace(context.folder() + "/", "") + variant.getKey();
                for (long seed : seedList) {
                    Trial trial = new Trial(policy, name -> PolicyLoader.load(name, context::say), budgets, seed);
                    RunConditions world = variant.getValue().world(seed);
                    Result result = run(world, trial, label);
                    comparison.add(label, seed, result);
                    if (records != null) {
                        records.add(label, seed, world, result);
                    }
                }
            }
        }
        comparison.print(context, json);
        if (records != null) {
            records.finish();
            context.say("Wrote runs.csv, and each run's tasks and chart, to " + out);
        }
        return Exit.DONE;
    }

    private static Result run(RunConditions world, Trial trial, String label) {
        try {
            return Simulator.run(world, trial);
        } catch (PolicyFailure e) {
            throw new CommandFailure(Exit.FAILED, label + ", seed " + trial.seed() + ": " + e.getMessage());
        }
    }

    private static List<Long> seeds(String typed) {
        List<String> numbers = Ranges.parse(typed);
        if (numbers.isEmpty() || numbers.size() > MOST_SEEDS) {
            throw new InputException("give from 1 to " + MOST_SEEDS + " seeds");
        }
        return numbers.stream().map(Long::valueOf).distinct().toList();
    }
}
