package benchmarks.simulation;

import static benchmarks.simulation.Main.geometricMean;
import static benchmarks.simulation.Main.number;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.dandori.planning.DescribedDomain;
import org.dandori.planning.WfFormat;
import org.dandori.policies.Policies;
import org.dandori.policy.Budget;
import org.dandori.policy.Decision;
import org.dandori.policy.Node;
import org.dandori.policy.Snapshot;
import org.dandori.simulator.Result;
import org.dandori.simulator.RunConditions;
import org.dandori.simulator.Scenario;
import org.dandori.table.TaskTable;

/** The recorded workflows on twelve one-CPU nodes of unequal speed. */
final class Workflows {
    private static final double[] SPEEDS = {4, 4, 2, 2, 2, 1, 1, 1, 1, 0.5, 0.5, 0.5};
    private static final int SEEDS = 5;
    private static final long STEPS = 200;

    private final Map<String, TaskTable> tables = new TreeMap<>();
    private final DescribedDomain lab = DescribedDomain.of(IntStream.range(0, SPEEDS.length)
            .mapToObj(node -> Node.idle("n" + node, SPEEDS[node], 1))
            .toList());

    Workflows(Path folder) {
        try (Stream<Path> files = Files.list(folder)) {
            files.filter(file -> file.toString().endsWith(".json"))
                    .forEach(file -> tables.put(file.getFileName().toString(), WfFormat.read(file)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void day(Main report) {
        new Day(List.copyOf(tables.values()), lab.nodes()).measure(report);
    }

    void reproduction(Main report) {
        Map<String, Double> bandwidths = lab.nodes().stream().collect(Collectors.toMap(Node::name, node -> 12.5e6));
        Map<String, DescribedDomain> domains = new LinkedHashMap<>();
        domains.put("free transfers", lab);
        domains.put("100 Mbit/s", new DescribedDomain(lab.nodes(), bandwidths, List.of()));
        domains.forEach((name, domain) -> {
            double worst = 0;
            for (String policy : List.of("min-min", "sufferage", "heft", "peft", "genetic", "auto")) {
                double error = tables.values().parallelStream()
                        .mapToDouble(table -> error(table, domain, policy))
                        .max()
                        .orElseThrow();
                report.detail(name + ", " + policy, String.format(Locale.ROOT, "%.1e", error));
                worst = Math.max(worst, error);
            }
            String figure =
                    String.format(Locale.ROOT, "%s: run and plan differ by at most %.0e of the makespan", name, worst);
            report.bar(worst < 1e-6, figure, "1e-06");
        });
    }

    private static double error(TaskTable table, DescribedDomain domain, String policy) {
        Snapshot.Settings settings = new Snapshot.Settings(domain, Budget.steps(STEPS), 1, Integer.MAX_VALUE);
        Decision plan = Policies.create(policy).decide(Snapshot.of(table, domain.nodes(), settings));
        Result run = Main.run(RunConditions.quiet(table, domain.nodes(), domain, 0), policy, STEPS, 1);
        return Math.abs(run.makespan() / requireNonNull(plan.forecast()).finish() - 1);
    }

    void wrongWork(Main report) {
        List<Double> leads = new ArrayList<>();
        tables.forEach((name, table) -> {
            Scenario wrong = Scenario.of(lab, Scenario.Workload.once(table, 0, 2));
            double exact = Main.run(RunConditions.quiet(table, lab.nodes(), lab, 0), "auto", STEPS, 1)
                    .makespan();
            double auto = makespan(wrong, "auto");
            double fifo = makespan(wrong, "fifo");
            leads.add(fifo / auto);
            report.detail(
                    name,
                    "fifo/auto " + number(fifo / auto) + ", heft/auto " + number(makespan(wrong, "heft") / auto)
                            + ", auto/exact " + number(auto / exact));
        });
        double lead = geometricMean(leads.stream().mapToDouble(each -> each));
        report.bar(lead >= 1.4, "work wrong by up to 2: fifo takes " + number(lead) + " times as long as auto", "1.4");
    }

    private static double makespan(Scenario scenario, String policy) {
        return geometricMean(LongStream.rangeClosed(1, SEEDS)
                .parallel()
                .mapToDouble(seed ->
                        Main.run(scenario.world(seed), policy, STEPS, seed).makespan()));
    }

    void secondTime(Main report) {
        for (boolean hidden : List.of(true, false)) {
            List<double[]> ratios = tables.values().parallelStream()
                    .map(table -> twice(table, hidden))
                    .toList();
            double first = geometricMean(ratios.stream().mapToDouble(pair -> pair[0]));
            double second = geometricMean(ratios.stream().mapToDouble(pair -> pair[1]));
            if (hidden) {
                report.bar(first <= 1.1, "a first run without work: " + number(first), "1.10");
            }
            report.bar(
                    second < first,
                    (hidden ? "no work given" : "work wrong by up to 2") + ": the first run takes " + number(first)
                            + " times as long as with exact figures, the second " + number(second),
                    "shorter");
        }
    }

    private double[] twice(TaskTable table, boolean hidden) {
        double exact = Main.run(RunConditions.quiet(table, lab.nodes(), lab, 0), "auto", STEPS, 1)
                .makespan();
        List<Result.Job> jobs =
                Main.run(again(table, hidden, 100 * exact), "auto", STEPS, 1).jobs();
        return jobs.stream()
                .mapToDouble(job -> (job.finished() - job.arrived()) / exact)
                .toArray();
    }

    private RunConditions again(TaskTable table, boolean hidden, double later) {
        Scenario.Workload workload =
                new Scenario.Workload(table, "me", 0, 1, 0, "", 0, hidden ? 1 : 2, hidden, 0, false);
        RunConditions once = Scenario.of(lab, workload).world(1);
        RunConditions.Job first = once.jobs().get(0);
        RunConditions.Job second =
                new RunConditions.Job(first.table(), first.user(), later, "", 0, first.seconds(), false, hidden);
        return new RunConditions(
                once.machines(), lab, once.users(), List.of(first, second), once.rules(), once.lease());
    }
}
