package org.dandori.policies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.dandori.simulator.Worlds.domain;
import static org.dandori.simulator.Worlds.table;
import static org.dandori.simulator.Worlds.task;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.planning.DescribedDomain;
import org.dandori.simulator.Result;
import org.dandori.simulator.RunConditions;
import org.dandori.simulator.Scenario;
import org.dandori.simulator.Simulator;
import org.dandori.simulator.Span;
import org.dandori.simulator.Worlds;
import org.dandori.table.DataFile;
import org.dandori.table.Migrate;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code auto} makes of a job that it has never seen, and whose table gives no lengths. */
class WithoutWorkTest {
    private static final DescribedDomain PAIR = domain("nodes: [{name: fast, speed: 4}, {name: slow}]");

    private static Result run(
            TaskTable table, DescribedDomain domain, int most, String policy, Scenario.Happening... events) {
        Scenario.Workload hidden = new Scenario.Workload(table, "me", 0, 1, 0, "", most, 1, true, 0, false);
        OwnerRules atOnce = new OwnerRules(null, null, null, 0.0, 0.0, null);
        Scenario scenario =
                new Scenario(domain, List.of(), List.of(hidden), List.of(events), 1, atOnce, 120, List.of());
        return Simulator.run(scenario.world(1), Worlds.trial(policy));
    }

    /** The last task reads ten times as much as each of the others, beside a large file that they all read. */
    private static TaskTable samples(boolean ordered) {
        Map<String, DataFile> files = IntStream.rangeClosed(0, 6)
                .boxed()
                .collect(Collectors.toMap(
                        i -> "f" + i,
                        i -> new DataFile(i == 6 ? 1L << 40 : i == 5 ? 10 << 20 : 1 << 20, List.of(), false)));
        List<Task> tasks = Jobs.many(
                        6,
                        i -> task("t" + i, i == 5 ? 100 : 10)
                                .order(ordered ? i : 0)
                                .inputs(List.of("f" + i, "f6")))
                .tasks();
        return new TaskTable("samples", null, tasks, files);
    }

    @Test
    void theTaskWithTheLargestInputOfItsOwnStartsFirstOnTheFastNode() {
        Span large = Jobs.last(run(samples(false), PAIR, 0, "auto"), "t5");

        assertThat(large.start()).isLessThan(0.1);
        assertThat(large.node()).isEqualTo("fast");
    }

    @ParameterizedTest
    @CsvSource({"true, 0", "false, 1"})
    void sizesDoNotUpsetAGivenOrderOrOneTaskAtATime(boolean ordered, int most) {
        Result result = run(samples(ordered), domain("nodes: [{name: n}]"), most, "auto");

        assertThat(result.spans().stream()
                        .sorted(Comparator.comparingDouble(Span::start))
                        .map(Span::task))
                .isSorted();
    }

    @ParameterizedTest
    @CsvSource({"RESTART, auto, fast", "NEVER, auto, slow", "RESTART, auto:moves=false, slow"})
    void aTaskThatProvesLongLeavesItsSlowNodeIfItMay(Migrate migrate, String policy, String node) {
        TaskTable table = Jobs.many(12, i -> task("t" + i, 400).migrate(migrate));
        DescribedDomain domain = domain("nodes: [{name: fast, speed: 4, cpus: 11}, {name: slow, speed: 0.5}]");
        Scenario.Happening late = new Scenario.Happening(Set.of("fast"), null, 5, 0, 0, 1);

        Result result = run(table, domain, 0, policy, late);

        assertThat(Jobs.last(result, "t0").node()).isEqualTo(node);
        assertThat(result.spans().stream().filter(span -> span.outcome() == Span.Outcome.LOST))
                .hasSizeLessThan(2);
    }

    @Test
    void aLongTaskIsNotSentRoundEqualNodes() {
        Result result = run(
                Jobs.many(30, i -> task("t" + i, i == 0 ? 140 : 10)),
                domain("nodes: [{name: n, count: 3}]"),
                0,
                "auto");

        assertThat(result.lostSeconds()).isZero();
        assertThat(result.makespan()).isLessThan(165);
    }

    @Test
    void aTaskWhoseOwnerComesWaitsForAFastNodeThoughASlowOneIsIdle() {
        DescribedDomain domain = domain("nodes: [{name: fast, speed: 4, count: 2}, {name: slow, speed: 0.1}]");
        TaskTable table = table(
                task("a", 100),
                task("b", 100),
                task("c", 100).after(List.of("a", "b")),
                task("d", 100).after(List.of("a", "b")));
        Scenario.Happening owner =
                new Scenario.Happening(Set.of("fast-1"), RunConditions.Incident.Kind.OWNER, 30, 0, 1000, 1);

        Result result = run(table, domain, 0, "auto", owner);

        assertThat(result.spans()).extracting(Span::node).doesNotContain("slow");
        assertThat(result.makespan()).isCloseTo(75, within(1.0));
    }
}
