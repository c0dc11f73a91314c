package benchmarks.simulation;

import static benchmarks.simulation.Main.geometricMean;
import static benchmarks.simulation.Main.number;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.planning.DescribedDomain;
import org.dandori.policy.Node;
import org.dandori.simulator.RunConditions;
import org.dandori.simulator.Scenario;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;

/** The recorded workflows with what a lab adds: no figures for the work, files on limited links, and owners. */
final class Day {
    private static final double SECONDS = 180;
    private static final int SEEDS = 2;
    private static final long STEPS = 200;
    private static final double GIGABIT = 125e6;
    private static final OwnerRules AT_ONCE = new OwnerRules(null, null, null, 0.0, 0.0, null);

    private final List<Node> nodes;
    private final List<Scaled> workflows;

    private enum Ingredient {
        NO_WORK,
        FILES,
        OWNERS
    }

    /** @param scale its times over the recorded ones, such that it takes {@link #SECONDS} on a quiet day */
    private record Scaled(TaskTable recorded, double scale) {}

    /** @param nodes the fastest first */
    Day(List<TaskTable> tables, List<Node> nodes) {
        this.nodes = nodes;
        DescribedDomain free = DescribedDomain.of(nodes);
        workflows = tables.parallelStream()
                .map(table -> new Scaled(
                        table,
                        SECONDS
                                / Main.run(RunConditions.quiet(table, nodes, free, 0), "auto", STEPS, 1)
                                        .makespan()))
                .toList();
    }

    void measure(Main report) {
        measure(report, "no work", EnumSet.of(Ingredient.NO_WORK));
        measure(report, "files", EnumSet.of(Ingredient.FILES));
        measure(report, "owners", EnumSet.of(Ingredient.OWNERS));
        double lead = measure(report, "all three", EnumSet.allOf(Ingredient.class));
        report.bar(lead >= 1.5, "on a lab's day, fifo takes " + number(lead) + " times as long as auto", "1.5");
    }

    private double measure(Main report, String name, Set<Ingredient> ingredients) {
        double auto = makespan(ingredients, "auto");
        double lead = makespan(ingredients, "fifo") / auto;
        report.detail(name, "auto/quiet " + number(auto / SECONDS) + ", fifo/auto " + number(lead));
        return lead;
    }

    private double makespan(Set<Ingredient> ingredients, String policy) {
        return geometricMean(workflows.parallelStream()
                .flatMapToDouble(workflow -> LongStream.rangeClosed(1, SEEDS)
                        .mapToDouble(seed -> Main.run(world(workflow, ingredients, seed), policy, STEPS, seed)
                                .makespan())));
    }

    private RunConditions world(Scaled workflow, Set<Ingredient> ingredients, long seed) {
        TaskTable recorded = workflow.recorded();
        Random dice = new Random(seed * 1_000_003 + recorded.tasks().size());
        List<Task> tasks = new ArrayList<>(recorded.tasks());
        tasks.replaceAll(
                task -> task.toBuilder().work(task.work() * workflow.scale()).build());
        // Among tasks that look alike, the table's order decides which one gets the slow node.
        Collections.shuffle(tasks, dice);
        TaskTable table = new TaskTable(recorded.name(), null, tasks, recorded.files());
        Map<String, Double> bandwidths = new HashMap<>();
        if (ingredients.contains(Ingredient.FILES)) {
            nodes.forEach(node ->
                    bandwidths.put(node.name(), (node.speed() >= 1 ? GIGABIT : GIGABIT / 10) / workflow.scale()));
        }
        boolean hidden = ingredients.contains(Ingredient.NO_WORK);
        return new Scenario(
                        new DescribedDomain(nodes, bandwidths, List.of(), false),
                        List.of(),
                        List.of(new Scenario.Workload(table, "me", 0, 1, 0, "", 0, 1, hidden, 0, false)),
                        ingredients.contains(Ingredient.OWNERS) ? visits(dice) : List.of(),
                        1,
                        AT_ONCE,
                        120,
                        List.of())
                .world(seed);
    }

    /** One owner comes to one of each three nodes. */
    private List<Scenario.Happening> visits(Random dice) {
        List<Scenario.Happening> visits = new ArrayList<>();
        for (int first = 0; first + 3 <= nodes.size(); first += 3) {
            visits.add(new Scenario.Happening(
                    Set.of(nodes.get(first + dice.nextInt(3)).name()),
                    RunConditions.Incident.Kind.OWNER,
                    SECONDS * dice.nextDouble(0.1, 0.9),
                    0,
                    SECONDS * dice.nextDouble(0.25, 1),
                    1));
        }
        return visits;
    }
}
