package org.dandori.cli.policy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.dandori.cli.CommandFailure;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.ParameterOptions;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.Values;
import org.dandori.engine.PolicyFailure;
import org.dandori.engine.custom.PolicyChoice;
import org.dandori.engine.custom.PolicyLoader;
import org.dandori.engine.live.LiveDomain;
import org.dandori.internal.format.TableReader;
import org.dandori.internal.format.table.LoadedTable;
import org.dandori.internal.format.value.Document;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Numbers;
import org.dandori.planning.DescribedDomain;
import org.dandori.planning.DomainFile;
import org.dandori.planning.LowerBound;
import org.dandori.planning.WfFormat;
import org.dandori.policies.Policies;
import org.dandori.policy.Budget;
import org.dandori.policy.Decision;
import org.dandori.policy.Forecast;
import org.dandori.policy.JobView;
import org.dandori.policy.Node;
import org.dandori.policy.Policy;
import org.dandori.policy.Snapshot;
import org.dandori.policy.plan.Problem;
import org.dandori.simulator.RunConditions;
import org.dandori.simulator.Simulator;
import org.dandori.table.TaskTable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Show where and when each task would run. Runs nothing.",
            "It also gives a lower bound: no schedule on these nodes is shorter."
        },
        footer = {
            "dandori plan table.yaml",
            "dandori plan table.yaml --domain lab.yaml --policy heft --json",
            "dandori plan montage.json --domain lab.yaml --budget 10s --chart plan.html"
        })
public final class PlanCommand extends ReportingCommand {
    private static final double USUAL_SECONDS = 1;

    @Parameters(paramLabel = "TABLE", description = "A task table, a WfFormat file, or - for standard input.")
    String subject = "";

    @Mixin
    ParameterOptions parameters = new ParameterOptions();

    @Option(names = "--domain", paramLabel = "FILE", description = "The nodes. Default: your domain as it is now.")
    @Nullable
    Path domainFile;

    @Option(names = "--policy", paramLabel = "P", description = "Default: the table's, or yours.")
    @Nullable
    String policy;

    @Option(names = "--budget", paramLabel = "TIME", description = "How long the policy may search. Default: 1s.")
    @Nullable
    String budget;

    @Option(names = "--steps", paramLabel = "N", description = "The same in steps, which is repeatable.")
    @Nullable
    String steps;

    @Option(names = "--seed", paramLabel = "N", description = "For the policy's random choices. Default: 1.")
    String seed = "1";

    @Option(
            names = {"-j", "--jobs"},
            paramLabel = "N",
            description = "Run at most N tasks at once.")
    @Nullable
    String jobs;

    @Option(names = "--all", description = "List every task of a large plan.")
    boolean all;

    @Option(names = "--chart", paramLabel = "FILE", description = "Also draw the plan, as an HTML page.")
    @Nullable
    Path chart;

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        Supplier<Budget> budgets = Budgets.of(budget, steps, () -> Budget.seconds(USUAL_SECONDS));
        long dice = Values.parse("--seed", seed, typed -> Numbers.parseWhole(typed, 0));
        int limit = jobs == null ? Integer.MAX_VALUE : Values.parse("-j", jobs, typed -> Numbers.parseWhole(typed, 1));
        LoadedTable loaded = read(context);
        loaded.warnings().forEach(context::warn);
        TaskTable table = loaded.table();
        String asked = table.policy();
        String name = policy != null
                ? PolicyChoice.resolve(policy, context.folder())
                : asked != null
                        ? PolicyChoice.resolve(asked, loaded.folder())
                        : PolicyChoice.usersDefault(context.home());
        LiveDomain domain = domain(context, table);
        Function<Budget, JobView> view = allowed ->
                Snapshot.of(table, domain.nodes(), new Snapshot.Settings(domain.estimates(), allowed, dice, limit));
        Problem problem = Problem.of(view.apply(Budget.steps(0)));
        Misfits.refuse(problem, loaded);

        Forecast plan;
        List<Decision.Replica> replicas = new ArrayList<>();
        try {
            // The simulator has the last word on whatever a policy's own figures cannot be trusted for.
            boolean builtIn = Policies.find(name.split(":", 2)[0]).isPresent();
            Supplier<Policy> fresh =
                    () -> builtIn ? noting(replicas, Policies.create(name)) : PolicyLoader.load(name, context::say);
            // Only the manager counts resources.
            boolean counted =
                    table.tasks().stream().anyMatch(task -> !task.uses().isEmpty());
            boolean exact = builtIn && !counted && (domainFile == null || !dependsOnTheManager(problem, domain));
            plan = exact ? fresh.get().decide(view.apply(budgets.get())).forecast() : null;
            if (plan == null || plan.tasks().size() < table.tasks().size()) {

                RunConditions world =
                        RunConditions.quiet(table, domain.nodes(), domain.estimates(), jobs == null ? 0 : limit);
                plan = Simulator.plan(
                        counted && domainFile == null ? world.withResources(Subjects.liveResources(context)) : world,
                        fresh.get(),
                        budgets,
                        dice);
            }
        } catch (PolicyFailure e) {
            throw new CommandFailure(Exit.FAILED, String.valueOf(e.getMessage()));
        }
        PlanReport report = new PlanReport(name, table, domain.nodes(), plan, replicas, LowerBound.of(problem));
        report.warnOfTimeouts(context);
        if (chart != null) {
            report.draw(context.resolve(chart));
        }
        if (json) {
            report.printJson(context);
        } else {
            report.print(context, all);
        }
        return Exit.DONE;
    }

    private static Policy noting(List<Decision.Replica> replicas, Policy policy) {
        return job -> {
            Decision decision = policy.decide(job);
            if (job.changes().first()) {
                replicas.clear();
                replicas.addAll(decision.replicas());
            }
            return decision;
        };
    }

    /** The manager spreads a task's ranks itself, and files take their turns on a link as they come. */
    private static boolean dependsOnTheManager(Problem problem, LiveDomain domain) {
        boolean queues = domain.estimates() instanceof DescribedDomain described
                && (!described.links().isEmpty() || !described.prefetches());
        return (queues && problem.movesData())
                || IntStream.range(0, problem.size())
                        .anyMatch(task -> problem.spec(task).ranks() > 1);
    }

    private LoadedTable read(Context context) {
        TableReader tables = parameters.reader(context);
        if (subject.equals("-")) {
            return tables.read(context.in());
        }
        Path file = context.resolve(subject);
        try {
            return tables.read(Path.of(subject));
        } catch (InputException notATable) {
            if (!Files.isRegularFile(file) || !subject.toLowerCase(Locale.ROOT).endsWith(".json")) {
                throw notATable;
            }
            TaskTable workflow = Optional.of(Document.read(file))
                    .filter(WfFormat::isOne)
                    .map(WfFormat::from)
                    .orElseThrow(() -> notATable);
            parameters.refuse("a WfFormat file");
            List<Location> places = Collections.nCopies(workflow.tasks().size(), Location.of(subject));
            return new LoadedTable(workflow, context.folder(), List.of(), places);
        }
    }

    private LiveDomain domain(Context context, TaskTable table) throws IOException, InterruptedException {
        if (domainFile != null) {
            DescribedDomain domain = DomainFile.read(context.resolve(domainFile));
            return new LiveDomain(domain.nodes(), domain);
        }
        LiveDomain live =
                LiveDomain.of(context.call(new DomainRequest.ListNodes()).nodes(), context.home(), table);
        if (live.nodes().stream().noneMatch(Node::open)) {
            throw new InputException("no node of your domain takes tasks now; describe some with --domain FILE");
        }
        return live;
    }
}
