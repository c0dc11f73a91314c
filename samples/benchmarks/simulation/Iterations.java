package benchmarks.simulation;

import static benchmarks.simulation.Main.geometricMean;
import static benchmarks.simulation.Main.number;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.dandori.planning.DescribedDomain;
import org.dandori.policy.Node;
import org.dandori.simulator.Result;
import org.dandori.simulator.RunConditions;
import org.dandori.simulator.Scenario;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;

/**
 * An iterative master-worker program on 25 equal workers: 50 tasks an iteration, a fifth of them holding four fifths of
 * the work. No policy is told the work, which also varies by a tenth from one iteration to the next.
 */
final class Iterations {
    private static final int WORKERS = 25;
    private static final int TASKS = 50;
    private static final int ITERATIONS = 30;
    private static final int SEEDS = 10;
    private static final double ITERATION_WORK = 1000;

    private Iterations() {}

    static void measure(Main report) {
        DescribedDomain workers = DescribedDomain.of(IntStream.range(0, WORKERS)
                .mapToObj(node -> Node.idle("n" + node, 1, 1))
                .toList());
        List<double[]> ratios = new ArrayList<>();
        for (long seed = 1; seed <= SEEDS; seed++) {
            TaskTable table = table(new SplittableRandom(seed));
            Scenario.Workload workload = new Scenario.Workload(table, "me", 0, 1, 0, "", 0, 1, true, 0, false);
            Result adaptive = Main.run(Scenario.of(workers, workload).world(seed), "adaptive", 0, seed);
            // The yardstick is told every task's true work, and starts the longest first on all the workers.
            double all = Main.run(RunConditions.quiet(table, workers.nodes(), workers, 0), "heft", 0, seed)
                    .makespan();
            ratios.add(new double[] {adaptive.makespan() / all, adaptive.workerSeconds() / (WORKERS * all)});
        }
        double time = geometricMean(ratios.stream().mapToDouble(pair -> pair[0]));
        double held = geometricMean(ratios.stream().mapToDouble(pair -> pair[1]));
        report.bar(time <= 1.05, "adaptive takes " + number(time) + " of the time with all workers", "1.05");
        report.bar(held <= 0.75, "adaptive holds " + number(held) + " of their worker-seconds", "0.75");
    }

    private static TaskTable table(SplittableRandom dice) {
        List<Double> shares = new ArrayList<>();
        shares.addAll(split(0.8, TASKS / 5, dice));
        shares.addAll(split(0.2, TASKS - TASKS / 5, dice));
        Collections.shuffle(shares, new Random(dice.nextLong()));
        Command nothing = new Command.Shell("true");
        List<Task> tasks = new ArrayList<>();
        List<String> before = List.of();
        for (int iteration = 0; iteration < ITERATIONS; iteration++) {
            List<String> parts = new ArrayList<>();
            for (double share : shares) {
                String id = "part-" + iteration + "-" + parts.size();
                double work = ITERATION_WORK * share * dice.nextDouble(0.9, 1.1);
                tasks.add(Task.builder(id, nothing)
                        .kind("worker")
                        .work(work)
                        .after(before)
                        .build());
                parts.add(id);
            }
            before = List.of("join-" + iteration);
            tasks.add(Task.builder(before.get(0), nothing)
                    .kind("master")
                    .after(parts)
                    .build());
        }
        return TaskTable.of("iterations", tasks);
    }

    private static List<Double> split(double whole, int count, SplittableRandom dice) {
        double[] weights = dice.doubles(count, 0.8, 1.2).toArray();
        double sum = Arrays.stream(weights).sum();
        return Arrays.stream(weights).mapToObj(weight -> whole * weight / sum).toList();
    }
}
