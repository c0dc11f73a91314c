package org.dandori.policies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.dandori.simulator.Worlds.domain;
import static org.dandori.simulator.Worlds.table;
import static org.dandori.simulator.Worlds.task;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.dandori.planning.DescribedDomain;
import org.dandori.policy.Budget;
import org.dandori.policy.Claim;
import org.dandori.policy.Decision;
import org.dandori.policy.Forecast;
import org.dandori.policy.Policy;
import org.dandori.policy.Snapshot;
import org.dandori.policy.Target;
import org.dandori.policy.TaskView;
import org.dandori.simulator.Result;
import org.dandori.simulator.RunConditions;
import org.dandori.simulator.Simulator;
import org.dandori.simulator.Span;
import org.dandori.simulator.Trial;
import org.dandori.simulator.Worlds;
import org.dandori.table.DataFile;
import org.dandori.table.Migrate;
import org.dandori.table.TaskTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AutoTest {
    private static final DescribedDomain LAB =
            domain("nodes: [{name: fast, speed: 4}, {name: plain, count: 2}, {name: old, speed: 0.25}]");

    private static double makespan(RunConditions world, String policy) {
        return Simulator.run(world, Worlds.trial(policy)).makespan();
    }

    @Test
    void leavesASlowNodeIdleWhenWaitingForAFastOneIsSooner() {
        Result result = Worlds.run(
                domain("nodes: [{name: slow}, {name: fast, speed: 4}]"), Jobs.many(3, i -> task("t" + i, 8)), "auto");

        assertThat(result.spans()).extracting(Span::node).containsOnly("fast");
    }

    @Test
    void aTaskThatRunsLongDoesNotKeepOthersWaitingBehindIt() {
        DescribedDomain domain = domain("nodes: [{name: n, count: 3}]");
        RunConditions quiet = RunConditions.quiet(Jobs.many(30, i -> task("t" + i, 10)), domain.nodes(), domain, 0);
        RunConditions.Job job = new RunConditions.Job(
                quiet.jobs().get(0).table(),
                "me",
                0,
                "",
                0,
                (task, node) -> task.id().equals("t0") ? 140 : 10,
                false);
        RunConditions world =
                new RunConditions(quiet.machines(), domain, List.of(), List.of(job), quiet.rules(), quiet.lease());

        assertThat(makespan(world, "auto")).isLessThan(165);
    }

    @Test
    void racesASecondCopyOfALateRepeatableTask() {
        DescribedDomain domain = domain("nodes: [{name: n, count: 4}]");
        RunConditions world = Jobs.world(
                Jobs.many(12, i -> task("t" + i, 10).repeatable(true)),
                domain,
                Jobs.with(domain.nodes().get(0), RunConditions.Incident.Kind.SLOW, 10, Double.POSITIVE_INFINITY, 10));

        assertThat(makespan(world, "auto")).isLessThan(55);
        assertThat(makespan(world, "auto:copies=false")).isGreaterThan(100);
    }

    @Test
    void aLongTaskAmongShortOnesIsNotTakenForALateOne() {
        Result result = Worlds.run(
                domain("nodes: [{name: n, count: 4}]"),
                Jobs.many(13, i -> task("t" + i, i == 0 ? 1000 : 10).repeatable(true)),
                "auto");

        assertThat(result.spans()).hasSize(13).allMatch(span -> span.outcome() == Span.Outcome.DONE);
    }

    @ParameterizedTest
    @CsvSource({"RESTART, 100, 200", "RESTART, 950, 1000", "CHECKPOINT, 950, 955", "NEVER, 100, 1000"})
    void movesATaskToAFastNewNodeOnlyWhereThatClearlyPays(Migrate migrate, double joins, double end) {
        DescribedDomain domain = domain("nodes: [{name: slow}, {name: fast, speed: 10}]");
        RunConditions world = Jobs.world(
                table(task("long", 1000).migrate(migrate)),
                domain,
                new RunConditions.Machine(domain.nodes().get(1), 1, joins, List.of()));

        assertThat(makespan(world, "auto")).isCloseTo(end, within(1.0));
        assertThat(makespan(world, "auto:moves=false")).isCloseTo(1000, within(1.0));
    }

    @Test
    void runsTasksNearTheirDataUnlessBlindToIt() {
        DescribedDomain domain = domain(
                "{prefetch: false, nodes: [{name: a, group: a, cpus: 2}, {name: b, group: b, cpus: 2}], links: [{between: [a, b], bandwidth: 100 Mbit/s}]}");
        Map<String, DataFile> files = IntStream.range(0, 16)
                .boxed()
                .collect(Collectors.toMap(
                        i -> "f" + i, i -> new DataFile(64 << 20, List.of(i < 8 ? "a" : "b"), false)));
        TaskTable table = new TaskTable(
                "count",
                null,
                Jobs.many(16, i -> task("t" + i, 1).inputs(List.of("f" + i))).tasks(),
                files);

        assertThat(Worlds.run(domain, table, "auto").bytesMoved()).isZero();
        assertThat(Worlds.run(domain, table, "auto:data=false").bytesMoved()).isPositive();
    }

    @Test
    void followsOrderAndMemoryWeightWhereTheyCostNothing() {
        Forecast byOrder =
                Jobs.plan("auto", Jobs.many(4, i -> task("t" + i, 1 + i).order(i)), domain("nodes: [{name: n}]"), 10);
        Forecast byWeight = Jobs.plan(
                "auto",
                Jobs.many(4, i -> task("t" + i, 1).memoryWeight(i)),
                domain("nodes: [{name: small, memory: 1G}, {name: large, memory: 9G}]"),
                10);

        assertThat(byOrder.tasks()).extracting(Forecast.Entry::start).isSorted();
        assertThat(byWeight.tasks())
                .extracting(entry -> entry.nodes().get(0))
                .containsExactly("small", "small", "large", "large");
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.001, 1})
    void aHugeJobOfTinyOrEqualTasksGetsStandingClaimsAndIsThenLeftAlone(double work) {
        TaskTable table = Jobs.many(6000, i -> task("t" + i, work));
        Snapshot start = Jobs.view(table, LAB, Budget.slice(0));
        Policy auto = Policies.create("auto");
        List<Claim> claims = new ArrayList<>(auto.decide(start).claims());
        claims.addAll(auto.decide(start.later(0, List.of(), LAB.nodes())).claims());
        TaskView done = new TaskView(0, table.tasks().get(0), TaskView.Phase.DONE, 1, List.of(), Set.of(), false, null);

        assertThat(claims)
                .hasSize(6000)
                .allMatch(claim ->
                        claim.target().equals(Target.ANY) && claim.behind().isEmpty());
        assertThat(auto.decide(start.later(1, List.of(done), LAB.nodes())).changesClaims())
                .isFalse();
    }

    @Test
    void aHugeLiveJobIsClaimedInBatchesWithPausesBetween() {
        Snapshot start = Jobs.view(Jobs.many(20_000, i -> task("t" + i, 1)), LAB, Budget.slice(0));
        Policy auto = Policies.create("auto");
        int claimed = auto.decide(start).claims().size();

        for (double now = 0; claimed < 20_000; ) {
            Decision batch = auto.decide(start.later(now, List.of(), LAB.nodes()));
            assertThat(now).isLessThan(5);
            assertThat(batch.claims()).hasSizeLessThan(10_000);
            assertThat(auto.decide(start.later(now, List.of(), LAB.nodes())).claims())
                    .isEmpty();
            claimed += batch.claims().size();
            now += batch.callAgainIn();
        }

        assertThat(claimed).isEqualTo(20_000);
    }

    @Test
    void theHeavyTaskOfAHugeJobStillGetsTheFastNode() {
        TaskTable table = Jobs.many(6000, i -> task("t" + i, i == 5000 ? 500 : 0.01));

        Decision decision = Policies.create("auto").decide(Jobs.view(table, LAB, Budget.slice(0)));

        assertThat(Jobs.claims(decision).get("t5000").target()).isEqualTo(Target.node("fast"));
    }

    @Test
    void aFlowingJobsLastTasksKeepOffTheSlowNode() {
        RunConditions world = Jobs.world(Jobs.many(305, i -> task("t" + i, 10)), LAB);

        Result result = Simulator.run(world, new Trial("auto", Policies::create, () -> Budget.slice(0), 1));

        assertThat(result.makespan()).isLessThan(1.01 * 3050 / 6.25).isLessThan(makespan(world, "fifo"));
    }

    @Test
    void aLiveJobsFirstPlanPacksItsLongTasks() {
        int[] work = {300, 300, 200, 200, 200};
        TaskTable table = Jobs.many(5, i -> task("t" + i, work[i]));
        DescribedDomain domain = domain("nodes: [{name: n, count: 2}]");

        assertThat(Jobs.plan("heft", table, domain, 0).finish()).isEqualTo(700);
        assertThat(Policies.create("auto")
                        .decide(Jobs.view(table, domain, Budget.slice(0)))
                        .forecast()
                        .finish())
                .isEqualTo(600);
    }

    @Test
    void aLiveJobIsClaimedAtOnceAndImprovedInLaterCalls() {
        DescribedDomain domain = domain("nodes: [{name: n, count: 2}]");
        int[] work = {900, 800, 700, 600, 600, 400};
        TaskTable table = Jobs.many(6, i -> task("t" + i, work[i]));
        Policy auto = Policies.create("auto");

        Decision first = auto.decide(Jobs.view(table, domain, Budget.slice(5)));
        Decision later = auto.decide(
                Jobs.view(table, domain, Budget.slice(5)).later(first.callAgainIn(), List.of(), domain.nodes()));

        assertThat(first.forecast().finish()).isEqualTo(2100);
        assertThat(later.forecast().finish()).isCloseTo(2000, within(0.1));
    }
}
