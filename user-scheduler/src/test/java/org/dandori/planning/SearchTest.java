package org.dandori.planning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assumptions.assumeThat;
import static org.dandori.simulator.Worlds.domain;
import static org.dandori.simulator.Worlds.table;
import static org.dandori.simulator.Worlds.task;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.dandori.policies.Jobs;
import org.dandori.policy.Budget;
import org.dandori.policy.Forecast;
import org.dandori.policy.Node;
import org.dandori.policy.plan.Problem;
import org.dandori.policy.plan.Schedule;
import org.dandori.simulator.Worlds;
import org.dandori.table.DataFile;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SearchTest {
    private static Problem problem(TaskTable table, DescribedDomain domain) {
        return Problem.of(Jobs.view(table, domain, Budget.steps(0)));
    }

    /** Tries every order and every node for each task. */
    private static double optimum(Schedule plan, List<int[]> chosen) {
        plan.clear();
        chosen.forEach(step -> plan.place(step[0], step[1]));
        double best = plan.isComplete() ? plan.makespan() : Double.POSITIVE_INFINITY;
        for (int task : plan.ready()) {
            for (int node = 0; node < plan.problem().nodes().size(); node++) {
                if (plan.problem().seconds(task, node) < Double.POSITIVE_INFINITY) {
                    chosen.add(new int[] {task, node});
                    best = Math.min(best, optimum(plan, chosen));
                    chosen.remove(chosen.size() - 1);
                }
            }
        }
        return best;
    }

    @Test
    void theBoundIsNeverAboveTheOptimumAndTheSearchFindsIt() {
        SplittableRandom random = new SplittableRandom(4);
        int tight = 0;
        for (int round = 0; round < 60; round++) {
            DescribedDomain domain = domain("nodes: [{name: a, cpus: " + random.nextInt(1, 3) + "}, {name: b, speed: "
                    + random.nextInt(1, 4) + "}]");
            int widest = round % 2 == 0 ? 1 : domain.nodes().get(0).capacity().cpus();
            Task.Builder[] tasks = new Task.Builder[5];
            Arrays.setAll(
                    tasks,
                    i -> task("t" + i, random.nextInt(12))
                            .cpus(1 + random.nextInt(widest))
                            .secondsOn(random.nextInt(4) == 0 ? Map.of("a", random.nextDouble(9)) : Map.of())
                            .after((i > 0 && random.nextBoolean()) ? List.of("t" + random.nextInt(i)) : List.of()));
            Problem problem = problem(table(tasks), domain);
            double optimum = optimum(new Schedule(problem), new ArrayList<>());

            assertThat(LowerBound.of(problem)).as("round " + round).isLessThan(optimum + 1e-9);
            assertThat(Jobs.plan("auto", table(tasks), domain, 1500).finish())
                    .as("round " + round)
                    .isCloseTo(optimum, within(1e-3));
            tight += LowerBound.of(problem) > optimum - 1e-6 ? 1 : 0;
        }
        assertThat(tight).isGreaterThan(20);
    }

    @Test
    void theBoundKnowsThatTasksCannotBeSplit() {
        TaskTable table = table(task("a", 1.5), task("b", 1.5), task("c", 1.5));

        assertThat(LowerBound.of(problem(table, domain("nodes: [{name: n, count: 2}]"))))
                .isCloseTo(3, within(1e-6));
    }

    @Test
    void independentTasksOnUnrelatedNodesComeNearTheBoundAndRepeatBySeed() {
        SplittableRandom random = new SplittableRandom(2);
        DescribedDomain domain = domain("nodes: [{name: n, count: 6}]");
        Task.Builder[] tasks = new Task.Builder[200];
        Arrays.setAll(
                tasks,
                i -> task("t" + i, 1)
                        .secondsOn(domain.nodes().stream()
                                .collect(Collectors.toMap(Node::name, node -> random.nextDouble(1, 100)))));
        TaskTable table = table(tasks);

        Forecast plan = Jobs.plan("auto", table, domain, 2000);

        assertThat(plan.finish())
                .isLessThan(1.01 * LowerBound.of(problem(table, domain)))
                .isLessThan(0.98 * Jobs.plan("min-min", table, domain, 0).finish());
        assertThat(Jobs.plan("auto", table, domain, 2000)).isEqualTo(plan);
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "genetic", "annealing"})
    void aSearchBeatsHeftOnAWorkflowWithTransfers(String policy) {
        DescribedDomain domain =
                domain("nodes: [{name: fast, speed: 3, bandwidth: 2M}, {name: n, count: 3, bandwidth: 2M}]");
        TaskTable table = Worlds.graph(3, 30, 1);

        assertThat(Jobs.plan(policy, table, domain, 1500).finish())
                .isLessThan(0.99 * Jobs.plan("heft", table, domain, 0).finish());
    }

    @ParameterizedTest
    @CsvSource({"heft, heft, 80", "heft, peft, 85", "peft, heft, 133", "peft, peft, 122"})
    void givesThePapersFigures(String paper, String policy, double makespan) throws IOException {
        Path folder = Path.of(System.getProperty("dandori.root", "."), "../shared/data/stg/papers");
        assumeThat(folder).isDirectory();
        List<String> times = Files.readAllLines(folder.resolve(paper + "-times.csv"));
        List<String> edges = Files.readAllLines(folder.resolve(paper + "-edges.csv"));
        Map<String, DataFile> files = new HashMap<>();
        List<Task> tasks = new ArrayList<>();
        for (int to = 1; to <= 10; to++) {
            int self = to;
            List<Integer> before = IntStream.rangeClosed(1, 10)
                    .filter(from -> cell(edges, from, self) > 0)
                    .boxed()
                    .toList();
            before.forEach(from ->
                    files.put(from + "-" + self, new DataFile((long) cell(edges, from, self), List.of(), false)));
            tasks.add(task("t" + to, 1)
                    .secondsOn(Map.of("n-1", cell(times, to, 1), "n-2", cell(times, to, 2), "n-3", cell(times, to, 3)))
                    .after(before.stream().map(from -> "t" + from).toList())
                    .inputs(before.stream().map(from -> from + "-" + self).toList())
                    .outputs(IntStream.rangeClosed(1, 10)
                            .mapToObj(next -> self + "-" + next)
                            .toList())
                    .build());
        }

        Forecast plan = Jobs.plan(
                policy,
                new TaskTable(paper, null, tasks, files),
                domain("nodes: [{name: n, count: 3, bandwidth: 1}]"),
                0);

        assertThat(plan.finish()).isEqualTo(makespan);
    }

    private static double cell(List<String> lines, int row, int column) {
        return Double.parseDouble(lines.get(row).split(",", -1)[column]);
    }
}
