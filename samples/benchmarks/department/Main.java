package benchmarks.department;

import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dandori.policies.Policies;
import org.dandori.policy.Budget;
import org.dandori.simulator.RunConditions;
import org.dandori.simulator.Simulator;
import org.dandori.simulator.Trial;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs the same month three times, and exits 1 if a bar is missed. The seed fixes every figure. */
@Command(name = "run")
public final class Main implements Callable<Integer> {
    private static final double FAIR_AFTER = 600;

    @Option(names = "--days", description = "For how long jobs arrive. Default: 30.")
    int days = 30;

    @Option(names = "--seed", description = "Default: 1.")
    long seed = 1;

    @Option(names = "--policy", description = "Every user's. Default: fifo.")
    String policy = "fifo";

    private List<Figures> runs = List.of();
    private boolean missed;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Main()).execute(arguments));
    }

    @Override
    public Integer call() {
        if (days < 1) {
            System.err.println("--days must be at least 1");
            return 2;
        }
        Department department = new Department(days, seed);
        System.out.printf(
                "%d days, %d users, %d nodes (%d owned), %d jobs, %d tasks%n%n",
                days,
                department.users.size(),
                department.machines.size(),
                department.owners.size(),
                department.jobs.size(),
                department.jobs.stream()
                        .mapToInt(job -> job.table().tasks().size())
                        .sum());
        runs = Stream.of(department.asItIs(FAIR_AFTER), department.asItIs(0), department.undisturbed(FAIR_AFTER))
                .map(conditions -> CompletableFuture.supplyAsync(
                        () -> run(department, conditions), task -> new Thread(task).start()))
                .toList()
                .stream()
                .map(CompletableFuture::join)
                .toList();
        Figures fair = runs.get(0);
        Figures undisturbed = runs.get(2);
        print();

        double furthest = IntStream.range(0, fair.used.length)
                .mapToDouble(team -> Math.abs(fair.used[team] - fair.due[team]))
                .max()
                .orElseThrow();
        bar(furthest <= 0.05, "the team furthest from its due is off by " + percent(furthest), "5%");
        bar(most(fair.waitsOfOwners) <= 2, "the longest wait of an owner is " + time(most(fair.waitsOfOwners)), "2s");
        bar(
                undisturbed.lost == 0 && !undisturbed.freezes.isEmpty(),
                "fairness alone loses " + time(undisturbed.lost) + " of work, in " + undisturbed.freezes.size()
                        + " freezes",
                "none");
        long failed = runs.stream().mapToLong(figures -> figures.failedJobs).sum();
        bar(failed == 0, failed + " jobs failed", "none");
        return missed ? 1 : 0;
    }

    private Figures run(Department department, RunConditions conditions) {
        Trial trial = new Trial(policy, Policies::create, () -> Budget.steps(20), seed);
        return new Figures(conditions, Simulator.run(conditions, trial), department.seconds);
    }

    private void print() {
        line("", List.of("--fair-after 10m", "never", "10m, undisturbed"));
        for (int index = 0; index < Department.TEAMS.size(); index++) {
            int team = index;
            row(
                    Department.TEAMS.get(team).name() + ": used (due)",
                    run -> percent(run.used[team]) + " (" + percent(run.due[team]) + ")");
        }
        row("room with the wrong team", run -> percent(run.misplaced));
        row("time with two teams waiting", run -> percent(run.contended));
        row("CPUs computing", run -> percent(run.busy));
        row("a job's first start: 95%, longest", run -> spread(run.waits));
        row("  if its user had nothing else", run -> spread(run.waitsOfIdleUsers));
        row("  if its user's node was lent", run -> spread(run.waitsOfOwners));
        row("  jobs of those two sorts", run -> run.waitsOfIdleUsers.size() + ", " + run.waitsOfOwners.size());
        row("freezes", run -> Integer.toString(run.freezes.size()));
        row("  their length: 95%, longest", run -> spread(run.freezes));
        row("work lost with failed nodes", run -> percent(run.lostWithNodes / run.computed));
        row("work lost otherwise", run -> percent((run.lost - run.lostWithNodes) / run.computed));
        System.out.println();
    }

    private void row(String subject, Function<Figures, String> cell) {
        line(subject, runs.stream().map(cell).toList());
    }

    private static void line(String subject, List<String> cells) {
        System.out.printf(
                "%-34s%s%n", subject, cells.stream().map("%20s"::formatted).collect(Collectors.joining()));
    }

    private void bar(boolean met, String figure, String bar) {
        missed |= !met;
        System.out.println((met ? "met     " : "MISSED  ") + figure + "  (bar: " + bar + ")");
    }

    private static String spread(List<Double> seconds) {
        List<Double> sorted = seconds.stream().sorted().toList();
        return sorted.isEmpty() ? "-" : time(sorted.get((int) (0.95 * sorted.size()))) + ", " + time(most(sorted));
    }

    /** Not a number where there is none, which meets no bar. */
    private static double most(List<Double> values) {
        return values.stream().max(Double::compare).orElse(Double.NaN);
    }

    private static String time(double seconds) {
        return seconds < 60
                ? String.format(Locale.ROOT, "%.1fs", seconds)
                : seconds < 2 * Department.HOUR
                        ? Math.round(seconds / 60) + "m"
                        : String.format(Locale.ROOT, "%.1fh", seconds / Department.HOUR);
    }

    private static String percent(double part) {
        return String.format(Locale.ROOT, "%.1f%%", 100 * part);
    }
}
