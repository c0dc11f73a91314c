package benchmarks.simulation;

import static benchmarks.simulation.Main.geometricMean;
import static benchmarks.simulation.Main.number;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.dandori.planning.DescribedDomain;
import org.dandori.policy.Node;
import org.dandori.simulator.RunConditions;
import org.dandori.simulator.Scenario;
import org.dandori.table.Command;
import org.dandori.table.DataFile;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;

/**
 * Workflows that read shared data, of the kind that Phan et al. studied: {@code genetic} chooses where each file's
 * replicas lie before the job starts, and min-min gets as many at random. A task fetches what it lacks on its own time.
 */
final class Replicas {
    private static final int NODES = 12;
    private static final int COPIES = 2;
    private static final int SEEDS = 5;
    private static final long STEPS = 50_000;
    private static final double BANDWIDTH = 12.5e6;
    private static final double MEAN_WORK = 40;
    /** The time to fetch a task's inputs over the time to compute it, for the bars. */
    private static final int DATA_HEAVY = 4;

    private Replicas() {}

    static void measure(Main report) {
        for (int tasks : List.of(40, 160)) {
            for (int intensity : List.of(1, DATA_HEAVY)) {
                double lead = geometricMean(
                        LongStream.rangeClosed(1, SEEDS).parallel().mapToDouble(seed -> lead(tasks, intensity, seed)));
                String figure = tasks + " tasks, fetching " + intensity + "x computing: min-min takes " + number(lead)
                        + " times as long as genetic";
                double bar = tasks == 40 ? 2 : 1.25;
                if (intensity == DATA_HEAVY) {
                    report.bar(lead >= bar, figure, Double.toString(bar));
                } else {
                    report.detail(figure, "");
                }
            }
        }
    }

    private static double lead(int tasks, int intensity, long seed) {
        SplittableRandom dice = new SplittableRandom(seed);
        List<Node> nodes = IntStream.range(0, NODES)
                .mapToObj(node -> Node.idle("n" + node, dice.nextDouble(0.5, 2), 1))
                .toList();
        DescribedDomain domain = new DescribedDomain(
                nodes, nodes.stream().collect(Collectors.toMap(Node::name, node -> BANDWIDTH)), List.of(), false);
        TaskTable table = table(tasks, intensity, dice);
        Scenario.Workload workload = new Scenario.Workload(table, "me", 0, 1, 0, "", 0, 1, false, COPIES, true);
        RunConditions world = Scenario.of(domain, workload).world(seed);
        return Main.run(world, "min-min", 0, seed).makespan()
                / Main.run(world, "genetic:beforehand=true,replicas=" + COPIES, STEPS, seed)
                        .makespan();
    }

    /** Half as many files as tasks; each task reads one to three; half of the tasks come after an earlier one. */
    private static TaskTable table(int size, int intensity, SplittableRandom dice) {
        double meanBytes = intensity * MEAN_WORK * BANDWIDTH / 2;
        Map<String, DataFile> files = new LinkedHashMap<>();
        for (int file = 0; file < size / 2; file++) {
            files.put("f" + file, new DataFile((long) (meanBytes * dice.nextDouble(0.5, 1.5)), List.of(), false));
        }
        List<Task> tasks = new ArrayList<>();
        for (int task = 0; task < size; task++) {
            tasks.add(Task.builder("t" + task, new Command.Shell("true"))
                    .work(MEAN_WORK * dice.nextDouble(0.5, 1.5))
                    .after(task > 0 && dice.nextBoolean() ? List.of("t" + dice.nextInt(task)) : List.of())
                    .inputs(dice.ints(dice.nextInt(1, 4), 0, files.size())
                            .distinct()
                            .mapToObj(file -> "f" + file)
                            .toList())
                    .build());
        }
        return new TaskTable("replicas", null, tasks, files);
    }
}
