package org.dandori.policies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.dandori.simulator.Worlds.domain;
import static org.dandori.simulator.Worlds.table;
import static org.dandori.simulator.Worlds.task;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dandori.planning.DescribedDomain;
import org.dandori.planning.LowerBound;
import org.dandori.policy.Budget;
import org.dandori.policy.Decision;
import org.dandori.policy.Forecast;
import org.dandori.policy.Node;
import org.dandori.policy.Policy;
import org.dandori.policy.Snapshot;
import org.dandori.policy.TaskView;
import org.dandori.policy.plan.Problem;
import org.dandori.simulator.Result;
import org.dandori.simulator.RunConditions;
import org.dandori.simulator.Scenario;
import org.dandori.simulator.Simulator;
import org.dandori.simulator.Span;
import org.dandori.simulator.Trial;
import org.dandori.simulator.Worlds;
import org.dandori.table.DataFile;
import org.dandori.table.Requirements;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class PoliciesTest {
    static Stream<String> all() {
        return Policies.all().stream().map(Policies.Entry::name);
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "min-min", "max-min", "sufferage", "heft", "peft", "genetic", "annealing"})
    void aPlanKeepsEveryRuleAndIsNoShorterThanTheBound(String policy) {
        for (int seed = 0; seed < 5; seed++) {
            TaskTable table = Jobs.awkward(seed, 25);
            Forecast plan = Jobs.plan(policy, table, Jobs.MIXED, 30);
            Map<String, Forecast.Entry> entries =
                    plan.tasks().stream().collect(Collectors.toMap(Forecast.Entry::task, entry -> entry));

            for (Task task : table.tasks()) {
                Forecast.Entry entry = entries.get(task.id());
                assertThat(entry.nodes()).hasSize(task.ranks());
                task.after().forEach(id -> assertThat(entries.get(id).finish()).isLessThanOrEqualTo(entry.start()));
                for (Node node : Jobs.MIXED.nodes()) {
                    if (entry.nodes().contains(node.name())) {
                        assertThat(TaskView.fresh(0, task, true).canUse(node)).isTrue();
                        assertThat(entry.finish() - entry.start()).isGreaterThan(task.work() / node.speed() - 1e-9);
                        requireRoom(table, entries, node, entry.start());
                    }
                }
            }
            assertThat(LowerBound.of(Problem.of(Jobs.view(table, Jobs.MIXED, Budget.steps(0)))))
                    .isPositive()
                    .isLessThan(plan.finish() + 1e-9);
        }
    }

    private static void requireRoom(TaskTable table, Map<String, Forecast.Entry> entries, Node node, double time) {
        Node left = node;
        for (Task task : table.tasks()) {
            Forecast.Entry entry = entries.get(task.id());
            for (String name : entry.nodes()) {
                if (name.equals(node.name()) && entry.start() <= time && time < entry.finish()) {
                    assertThat(Moves.hasRoom(left, task)).as(task.id()).isTrue();
                    left = FreeResources.less(left, task);
                }
            }
        }
    }

    /** Slices of no length take the paths of a live job and still repeat. */
    @ParameterizedTest
    @MethodSource("all")
    void twoUsersAwkwardJobsEndThroughFailuresOwnersAndWrongEstimates(String policy) {
        for (int seed = 0; seed < Integer.getInteger("seeds", 2); seed++) {
            List<Scenario.Workload> jobs = List.of(
                    new Scenario.Workload(
                            Jobs.awkward(seed, 25), "ana", 0, 1, 0, "", seed % 3 == 2 ? 2 : 0, 3, false, 0, false),
                    new Scenario.Workload(Jobs.awkward(-seed, 15), "bo", 5, 1, 0, "", 0, 1, true, 0, false));
            List<Scenario.Happening> events = List.of(
                    new Scenario.Happening(Set.of("fast"), RunConditions.Incident.Kind.FAIL, 20, 0, 200, 1),
                    new Scenario.Happening(Set.of("big"), RunConditions.Incident.Kind.DRAIN, 60, 0, 30, 1),
                    new Scenario.Happening(Set.of("old-1"), RunConditions.Incident.Kind.OWNER, 30, 0, 100, 1));
            Scenario calm = Scenario.of(Jobs.MIXED, jobs.get(0));
            RunConditions world = new Scenario(
                            Jobs.MIXED, List.of(), jobs, events, 1.3, calm.rules(), calm.lease(), List.of())
                    .world(seed);
            Supplier<Budget> budget = seed % 2 == 0 ? () -> Budget.slice(0) : () -> Budget.steps(5);

            Result result = Simulator.run(world, new Trial(policy, Policies::create, budget, seed));

            assertThat(result.jobs()).as("seed " + seed).hasSize(2).allMatch(Result.Job::succeeded);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "heft", "min-min", "ordered", "adaptive"})
    void aFastNodeThatAnotherUserKeepsIsNotWaitedFor(String policy) {
        DescribedDomain domain = domain("nodes: [{name: fast, speed: 10}, {name: slow}]");
        List<String> none = List.of();
        Task.Builder hog = task("hog", 1e6).requires(new Requirements(none, none, none, List.of("fast"), none, none));
        RunConditions quiet = RunConditions.quiet(table(hog), domain.nodes(), domain, 0);
        RunConditions.Job mine =
                new RunConditions.Job(Jobs.many(4, i -> task("t" + i, 10)), "bo", 1, "", 0, domain::seconds, false);
        RunConditions world = new RunConditions(
                quiet.machines(), domain, List.of(), List.of(quiet.jobs().get(0), mine), quiet.rules(), quiet.lease());

        Result result = Simulator.run(world, Worlds.trial(policy));

        assertThat(result.jobs().get(1).finished()).isLessThan(90);
    }

    @Test
    void theThreeGreedyMethodsChooseAsTheyAreDefined() {
        DescribedDomain domain = domain("nodes: [{name: x}, {name: y}]");
        TaskTable table = table(
                task("short", 1).secondsOn(Map.of("x", 1.0, "y", 2.0)),
                task("long", 1).secondsOn(Map.of("x", 8.0, "y", 9.0)),
                task("picky", 1).secondsOn(Map.of("x", 3.0, "y", 30.0)));
        Function<String, String> firstOnX = policy -> Jobs.plan(policy, table, domain, 0).tasks().stream()
                .filter(entry -> entry.start() == 0 && entry.nodes().contains("x"))
                .map(Forecast.Entry::task)
                .collect(Collectors.joining());

        assertThat(Stream.of("min-min", "max-min", "sufferage").map(firstOnX))
                .containsExactly("short", "long", "picky");
        assertThat(Jobs.plan("best-of-three", table, domain, 0).finish()).isEqualTo(9);
    }

    @Test
    void nothingQueuesBehindATaskThatWaitsForAParentsChildren() {
        DescribedDomain domain = domain("nodes: [{name: only}]");
        TaskTable table = table(task("master", 1), task("report", 100).after(List.of("master")));
        Snapshot start = Jobs.view(table, domain, Budget.steps(0));
        Policy heft = Policies.create("heft");
        heft.decide(start);
        TaskView master = new TaskView(
                0,
                table.tasks().get(0),
                TaskView.Phase.JOINING,
                1,
                List.of(new TaskView.Run(List.of("only"), 0, 0)),
                Set.of(),
                false,
                null);

        Decision decision = heft.decide(start.later(
                1, List.of(master, TaskView.fresh(2, task("child", 1).build(), true)), domain.nodes()));

        assertThat(Jobs.claims(decision).get("child").behind()).isEmpty();
        assertThat(Jobs.claims(decision)).containsKey("report");
    }

    @Test
    void geneticPutsReplicasWhereTheyAreRead() {
        DescribedDomain domain = domain("{prefetch: false, nodes: [{name: n, count: 4, bandwidth: 1M}]}");
        Map<String, DataFile> files = IntStream.range(0, 4)
                .boxed()
                .collect(Collectors.toMap(i -> "f" + i, i -> new DataFile(100 << 20, List.of(), false)));
        TaskTable table = new TaskTable(
                "job",
                null,
                Jobs.many(8, i -> task("t" + i, 10).inputs(List.of("f" + i % 4)))
                        .tasks(),
                files);

        Decision decision = Policies.create("genetic:beforehand=true,replicas=1")
                .decide(Jobs.view(table, domain, Budget.steps(3000)));

        assertThat(decision.forecast().finish()).isEqualTo(20);
        assertThat(decision.replicas().stream().flatMap(replica -> replica.nodes().stream()))
                .hasSize(4)
                .doesNotHaveDuplicates();
    }

    @Test
    void adaptiveLearnsWhichTaskIsLongAndGivesUpWorkers() {
        DescribedDomain domain = domain("nodes: [{name: n, count: 6}]");
        TaskTable table = Jobs.many(
                24,
                i -> task("t" + i, i % 8 == 7 ? 10 : 1)
                        .after(IntStream.range(Math.max(0, i / 8 * 8 - 8), i / 8 * 8)
                                .mapToObj(other -> "t" + other)
                                .toList()));
        RunConditions world = Scenario.of(domain, new Scenario.Workload(table, "me", 0, 1, 0, "", 0, 1, true, 0, false))
                .world(1);

        Result result = Simulator.run(world, Worlds.trial("adaptive"));

        List<Span> third = IntStream.range(16, 24)
                .mapToObj(i -> Jobs.last(result, "t" + i))
                .toList();
        assertThat(third.stream().map(Span::node).distinct()).hasSize(2);
        assertThat(result.makespan() - Jobs.last(result, "t15").finish()).isCloseTo(10, within(0.1));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "hefty|there is no policy", "heft:speed=2|it takes none", "auto:dat=false|it takes copies, data",
                "auto:data=maybe|true or false", "genetic:population=1|from 2 to", "auto:effort=NaN|from 0.0 to 1.0",
                "auto:data|as name=value", "auto:data=true,data=false|twice"
            })
    void refusesABadChoice(String typed, String cause) {
        assertThatThrownBy(() -> Policies.create(typed))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void everyListedParameterIsOneThatThePolicyTakes() {
        for (Policies.Entry entry : Policies.all()) {
            String defaults = entry.parameters().stream()
                    .map(text -> text.split(":", 2)[0])
                    .collect(Collectors.joining(","));
            assertThat(Policies.create(entry.name() + ":" + defaults)).isNotNull();
        }
    }
}
