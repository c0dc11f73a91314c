package org.dandori.simulator;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.dandori.simulator.Worlds.domain;
import static org.dandori.simulator.Worlds.table;
import static org.dandori.simulator.Worlds.task;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dandori.engine.PolicyFailure;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.planning.DescribedDomain;
import org.dandori.policies.Policies;
import org.dandori.policy.Budget;
import org.dandori.policy.Claim;
import org.dandori.policy.Decision;
import org.dandori.policy.Policy;
import org.dandori.policy.Snapshot;
import org.dandori.policy.Target;
import org.dandori.table.DataFile;
import org.dandori.table.Migrate;
import org.dandori.table.Requirements;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimulatorTest {
    private static final DescribedDomain PAIR = domain("nodes: [{name: a, speed: 2}, {name: b}]");
    private static final double EVER = Double.POSITIVE_INFINITY;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "min-min",
                "max-min",
                "sufferage",
                "best-of-three",
                "heft",
                "peft",
                "genetic",
                "annealing",
                "auto"
            })
    void reproducesThePlan(String policy) {
        DescribedDomain domain =
                domain("nodes: [{name: z, speed: 4, cpus: 2, bandwidth: 10M}, {name: m, speed: 2, cpus: 4,"
                        + " bandwidth: 5M}, {name: a, count: 2, bandwidth: 10M}]");
        for (int seed = 1; seed <= Integer.getInteger("seeds", 3); seed++) {
            TaskTable table = Worlds.graph(seed, 30, 1 + seed % 3);
            int limit = seed % 4 == 3 ? 3 : 0;
            Snapshot.Settings settings =
                    new Snapshot.Settings(domain, Budget.steps(10), 1, limit > 0 ? limit : Integer.MAX_VALUE);
            Decision plan = Policies.create(policy).decide(Snapshot.of(table, domain.nodes(), settings));

            Result run = Simulator.run(RunConditions.quiet(table, domain.nodes(), domain, limit), Worlds.trial(policy));

            assertThat(run.makespan())
                    .as("seed " + seed)
                    .isCloseTo(requireNonNull(plan.forecast()).finish(), within(1e-5));
        }
    }

    @Test
    void everyBuiltInPolicyConforms() {
        List<String> faults = new ArrayList<>();
        for (Policies.Entry policy : Policies.all()) {
            Conformance.check(policy.name(), Policies::create, verdict -> {
                if (!verdict.passed()) {
                    faults.add(policy.name() + ", " + verdict.check() + ": " + verdict.problem());
                }
            });
        }
        assertThat(faults).isEmpty();
    }

    @Test
    void conformanceCatchesAPolicyThatForgetsLostTasks() {
        Policy once = job -> job.changes().first()
                ? Decision.replace(job.tasks().stream()
                        .map(task -> Claim.start(task.id(), Target.ANY, task.index()))
                        .toList())
                : Decision.keep();
        Map<String, Boolean> passed = new HashMap<>();

        Conformance.check("once", name -> once, verdict -> passed.put(verdict.check(), verdict.passed()));

        assertThat(passed).containsEntry("independent tasks", true).containsEntry("a node that dies", false);
    }

    @Test
    void aDeadNodesTaskRunsElsewhereAfterTheLease() {
        Result run = disturbed(task("t", 1000), RunConditions.Incident.Kind.FAIL, EVER);

        assertThat(run.spans()).extracting(Span::outcome).containsExactly(Span.Outcome.LOST, Span.Outcome.DONE);
        assertThat(run.lostSeconds()).isEqualTo(100);
        assertThat(run.spans().get(1).start())
                .isBetween(100 + RunConditions.USUAL_LEASE, 100 + 1.5 * RunConditions.USUAL_LEASE);
    }

    @Test
    void aShortVisitOfTheOwnerOnlyFreezesTheTask() {
        Result run = disturbed(task("t", 1000).migrate(Migrate.NEVER), RunConditions.Incident.Kind.OWNER, 20);

        assertThat(run.spans()).hasSize(1);
        assertThat(run.makespan()).isCloseTo(500 + 20 + 60, within(1e-6));
    }

    @Test
    void aCheckpointTakesTheProgressAlong() {
        Result run = disturbed(task("t", 1000).migrate(Migrate.CHECKPOINT), RunConditions.Incident.Kind.DRAIN, EVER);

        assertThat(run.spans()).extracting(Span::outcome).containsExactly(Span.Outcome.SAVED, Span.Outcome.DONE);
        assertThat(run.makespan()).isCloseTo(100 + 800, within(0.1));
    }

    private static Result disturbed(Task.Builder task, RunConditions.Incident.Kind kind, double seconds) {
        Scenario scenario = new Scenario(
                PAIR,
                List.of(),
                List.of(Scenario.Workload.once(table(task), 0, 1)),
                List.of(new Scenario.Happening(Set.of("a"), kind, 100, 0, seconds, 1)),
                1,
                OwnerRules.DEFAULTS,
                RunConditions.USUAL_LEASE,
                List.of());
        return Simulator.run(scenario.world(1), Worlds.trial("heft"));
    }

    @Test
    void aLinkCarriesOneFileAtATimeAndEachOnce() {
        DescribedDomain domain = domain("{nodes: [{name: near, group: one}, {name: far, group: two, count: 2}],"
                + " links: [{between: [one, two], bandwidth: 1000}]}");
        Requirements far = new Requirements(List.of(), List.of(), List.of("two"), List.of(), List.of(), List.of());
        DataFile file = new DataFile(10_000, List.of("near"), false);
        List<Task> tasks = Stream.of("x", "y")
                .map(id -> task(id, 5).requires(far).inputs(List.of("p", "q")).build())
                .toList();

        Result run = Worlds.run(domain, new TaskTable("job", null, tasks, Map.of("p", file, "q", file)), "fifo");

        assertThat(run.makespan()).isCloseTo(10 + 10 + 5, within(1e-6));
        assertThat(run.bytesMoved()).isEqualTo(20_000);
    }

    @Test
    void aPolicyThatThrowsIsAFailureAndNoFallback() {
        Policy broken = job -> {
            throw new IllegalStateException("out of ideas");
        };

        assertThatThrownBy(() ->
                        Simulator.plan(table(task("t", 1)), PAIR.nodes(), PAIR, broken, () -> Budget.steps(1), 1, 0))
                .isInstanceOf(PolicyFailure.class)
                .hasMessageContaining("out of ideas");
    }

    @Test
    void aTableWithoutWorkRunsBetterTheSecondTime() {
        DescribedDomain domain = domain("nodes: [{name: fast, speed: 4}, {name: slow, speed: 0.5, count: 4}]");
        TaskTable table = table(IntStream.range(0, 12)
                .mapToObj(i -> task("t" + i, i % 6 == 5 ? 400 : 10))
                .toArray(Task.Builder[]::new));
        List<Scenario.Workload> twice = Stream.of(0, 10_000)
                .map(at -> new Scenario.Workload(table, "me", at, 1, 0, "", 0, 1, true, 0, false))
                .toList();
        RunConditions world =
                new Scenario(domain, List.of(), twice, List.of(), 1, OwnerRules.DEFAULTS, 120, List.of()).world(1);

        List<Result.Job> jobs = Simulator.run(world, Worlds.trial("heft")).jobs();

        double informed = Worlds.run(domain, table, "heft").makespan();
        assertThat(jobs.get(0).finished()).isGreaterThan(1.1 * informed);
        assertThat(jobs.get(1).finished() - 10_000).isCloseTo(informed, withinPercentage(3));
    }

    @Test
    void theChartKeepsNamesAsTextAndStaysSmall() {
        List<Span> spans = IntStream.range(0, 60_000)
                .mapToObj(i -> new Span("j", "<b>" + i, "<i>", "n&", 1, i, i, i + 1, Span.Outcome.DONE, List.of()))
                .toList();

        String page = new Gantt(spans, List.of("n&")).html("<h2>", List.of());

        assertThat(page).contains("&lt;b&gt;0", "n&amp;").doesNotContain("<b>", "<i>", "<h2>");
        assertThat(page.length()).isLessThan(300_000);
    }
}
