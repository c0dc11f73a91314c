package org.dandori.policies;

import static org.dandori.simulator.Worlds.domain;
import static org.dandori.simulator.Worlds.table;
import static org.dandori.simulator.Worlds.task;

import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dandori.planning.DescribedDomain;
import org.dandori.policy.Budget;
import org.dandori.policy.Claim;
import org.dandori.policy.Decision;
import org.dandori.policy.Forecast;
import org.dandori.policy.Node;
import org.dandori.policy.Snapshot;
import org.dandori.simulator.Result;
import org.dandori.simulator.RunConditions;
import org.dandori.simulator.Span;
import org.dandori.table.Requirements;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;

/** Views, runs and awkward random jobs for the tests of policies. */
public final class Jobs {
    /** Unequal in every way that a task can ask about. */
    static final DescribedDomain MIXED =
            domain("nodes: [{name: big, speed: 1, cpus: 6, memory: 16G, gpus: 2, group: a},"
                    + " {name: fast, speed: 3, cpus: 2, memory: 4G, group: a, labels: [ssd]},"
                    + " {name: old, count: 2, speed: 0.5, cpus: 3, memory: 8G, group: b, labels: [ssd]}]");

    private Jobs() {}

    public static Snapshot view(TaskTable table, DescribedDomain domain, Budget budget) {
        return Snapshot.of(table, domain.nodes(), new Snapshot.Settings(domain, budget, 1, Integer.MAX_VALUE));
    }

    public static Forecast plan(String policy, TaskTable table, DescribedDomain domain, long steps) {
        return Policies.create(policy)
                .decide(view(table, domain, Budget.steps(steps)))
                .forecast();
    }

    static Map<String, Claim> claims(Decision decision) {
        return decision.claims().stream().collect(Collectors.toMap(Claim::task, claim -> claim));
    }

    static Span last(Result result, String task) {
        return result.spans().stream()
                .filter(span -> span.task().equals(task) && span.outcome() == Span.Outcome.DONE)
                .findFirst()
                .orElseThrow();
    }

    static TaskTable many(int count, IntFunction<Task.Builder> task) {
        return table(IntStream.range(0, count).mapToObj(task).toArray(Task.Builder[]::new));
    }

    /** One job on the domain, where these machines take the place of their namesakes. */
    static RunConditions world(TaskTable table, DescribedDomain domain, RunConditions.Machine... odd) {
        RunConditions quiet = RunConditions.quiet(table, domain.nodes(), domain, 0);
        List<RunConditions.Machine> machines = quiet.machines().stream()
                .map(machine -> Stream.of(odd)
                        .filter(other -> other.node().equals(machine.node()))
                        .findFirst()
                        .orElse(machine))
                .toList();
        return new RunConditions(machines, domain, quiet.users(), quiet.jobs(), quiet.rules(), quiet.lease());
    }

    static RunConditions.Machine with(
            Node node, RunConditions.Incident.Kind kind, double at, double seconds, double factor) {
        return new RunConditions.Machine(
                node, 1, 0, List.of(List.of(new RunConditions.Incident(kind, at, seconds, factor))));
    }

    /** Tasks for {@link #MIXED} with every kind of need. */
    static TaskTable awkward(long seed, int size) {
        SplittableRandom random = new SplittableRandom(seed);
        return many(size, i -> {
            Task.Builder task = task("t" + i, random.nextInt(8) == 0 ? 0 : random.nextDouble(1, 50))
                    .order(random.nextInt(3))
                    .memoryWeight(random.nextInt(3))
                    .after(random.ints(i == 0 ? 0 : random.nextInt(3), 0, Math.max(1, i))
                            .distinct()
                            .mapToObj(other -> "t" + other)
                            .toList());
            List<String> none = List.of();
            return switch (random.nextInt(10)) {
                case 0 -> task.cpus(random.nextInt(2, 6));
                case 1 -> task.memory((long) random.nextInt(2, 12) << 30);
                case 2 -> task.gpus(1);
                case 3 -> task.exclusive(true);
                case 4 -> task.ranks(random.nextInt(2, 9));
                case 5 -> task.requires(new Requirements(none, none, List.of("b"), none, List.of("ssd"), none));
                case 6 -> task.repeatable(true);
                default -> task;
            };
        });
    }
}
