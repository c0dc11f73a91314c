package org.dandori.manager.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.dandori.manager.core.Rig.task;

import java.util.List;
import java.util.Map;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskLimits;
import org.dandori.table.Requirements;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemoryAndResourcesTest {
    private static final long GIB = 1L << 30;

    private final Rig rig = new Rig();

    private void node(String name, long gibibytes) {
        rig.node(name, Inventories.plain(4, gibibytes * GIB, 0, 1, ""));
    }

    private void tasksTake(long bytes) {
        rig.endings = (node, task) -> {
            boolean over = task.memory() > 0 && task.memory() < bytes;
            return new Ending(
                    over ? Ending.Kind.FAILED : Ending.Kind.DONE,
                    over ? 137 : 0,
                    null,
                    "",
                    task.work(),
                    0,
                    over ? task.memory() : bytes,
                    0,
                    0,
                    "",
                    over,
                    "",
                    "");
        };
    }

    private List<Long> gibibytesGiven() {
        return rig.begun.stream().map(run -> run.start().task().memory() / GIB).toList();
    }

    private List<Double> starts() {
        return rig.begun.stream().map(run -> run.time() - 1000).toList();
    }

    private static List<Task> licensed(int count, int licences) {
        return Rig.many("m", count, 10).stream()
                .map(task -> task.toBuilder().uses(Map.of("matlab", licences)).build())
                .toList();
    }

    @Test
    void aRefusalNamesANodeThatWouldFitButIsNotOpenToTheUser() {
        Rig lab =
                new Rig().node("small", 1).node("desk", Inventories.personal(4)).user("bob", 0);
        assertThatThrownBy(() -> lab.submit("bob", task("t", 1).cpus(4).build()))
                .hasMessageContaining("that leaves out desk, which does not accept bob's tasks");
        assertThatThrownBy(() -> lab.submit("bob", task("t", 1).cpus(5).build()))
                .hasMessageNotContaining("desk");
    }

    @Test
    void memoryDoublesUpToItsMostAndThenOnlyARetryRaisesIt() {
        node("small", 4);
        node("large", 16);
        tasksTake(10 * GIB);
        String job = rig.submit(
                "ada",
                task("t", 1).memory(2 * GIB).memoryMax(7 * GIB).retries(2).build());
        rig.run(1.5).restartManager();
        assertThat(rig.run(20).why(job, "t")).contains("its memoryMax allows no more");
        assertThatThrownBy(() ->
                        rig.ask("ada", new JobRequest.Retry(job, "", "", null, new TaskLimits(17 * GIB, null))))
                .hasMessageContaining("the largest node has");
        assertThat(rig.job(job).state()).isEqualTo(State.FAILED);

        rig.ask("ada", new JobRequest.Retry(job, "", "", null, new TaskLimits(12 * GIB, 60.0)));
        assertThat(rig.run(20).job(job).state()).isEqualTo(State.DONE);
        assertThat(gibibytesGiven()).containsExactly(2L, 4L, 7L, 12L);
        assertThat(rig.begun.get(3).start().task().timeout()).isEqualTo(60);
    }

    @Test
    void memoryGrowsNoFurtherThanTheLargestNode() {
        node("only", 6);
        tasksTake(10 * GIB);
        String job = rig.submit(
                "ada", task("t", 1).memory(4 * GIB).memoryMax(64 * GIB).build());
        assertThat(rig.run(20).job(job).state()).isEqualTo(State.FAILED);
        assertThat(gibibytesGiven()).containsExactly(4L, 6L);
    }

    @Test
    void aNodeIsNotOverfilledTwiceByOneKind() {
        node("n", 8);
        tasksTake(3 * GIB);
        rig.submit("ada", Rig.many("first", 4, 10));
        rig.run(20).restartManager();
        String job = rig.submit("ada", Rig.many("second", 4, 10));
        assertThat(rig.why(job, "second3")).contains("its kind has taken 3G", "its tasks are expected to take 6G");
        rig.run(30);
        assertThat(starts()).containsExactly(0.0, 0.0, 0.0, 0.0, 20.0, 20.0, 30.0, 30.0);
        assertThat(gibibytesGiven()).containsOnly(0L);
    }

    @Test
    void aHeavyKindPrefersALargeNodeButNeverWaitsForOneThatIsClosed() {
        node("small", 2);
        node("large", 8);
        tasksTake(6 * GIB);
        rig.submit("ada", Rig.many("first", 1, 10));
        rig.run(20).submit("ada", Rig.many("second", 2, 10));
        rig.run(5).ask("ada", new DomainRequest.DrainNode("large", true));
        rig.run(30);
        assertThat(rig.begun).extracting(Rig.Begun::node).containsExactly("small", "large", "small");
    }

    @Test
    void aResourceIsCountedAcrossNodesAndRestarts() {
        node("a", 8);
        node("b", 8);
        assertThatThrownBy(() -> rig.submit("ada", licensed(1, 1))).hasMessageContaining("does not count");
        rig.ask("ada", new DomainRequest.SetResources(Map.of("matlab", 2)));
        assertThatThrownBy(() -> rig.submit("ada", licensed(1, 3))).hasMessageContaining("the domain has 2");
        String job = rig.submit("ada", licensed(5, 1));
        rig.run(1).restartManager();
        assertThat(rig.why(job, "m2")).contains("0 of the domain's 2 are free; in use by " + job + "/m0");
        rig.run(1).ask("ada", new DomainRequest.SetResources(Map.of("matlab", 3)));
        rig.run(30);
        assertThat(starts()).containsExactly(0.0, 0.0, 2.0, 10.0, 10.0);
    }

    @Test
    void aTaskThatNeedsSeveralIsNotPassedForEver() {
        node("a", 8);
        rig.ask("ada", new DomainRequest.SetResources(Map.of("matlab", 2)));
        rig.submit("ada", licensed(1, 1));
        rig.run(5).submit("ada", licensed(20, 1));
        rig.submit("ada", task("both", 1).uses(Map.of("matlab", 2)).build());
        assertThat(rig.run(200).runsOf("both").get(0).time()).isEqualTo(1015);
        assertThat(rig.begun).hasSize(22);
    }

    @ParameterizedTest
    @CsvSource({"'ws*', ws1 ws2", "!ws1, big ws2", "'ws* !ws2', ws1", "'big ws[2-9]', big ws2"})
    void requirementsTakePatternsAndExclusions(String entries, String nodes) {
        List.of("ws1", "ws2", "big").forEach(name -> rig.node(name, 1));
        List<String> any = List.of();
        Requirements requires =
                new Requirements(any, any, any, List.of(entries.split(" ", -1)), List.of("!slow*"), any);
        rig.submit(
                "ada",
                Rig.many("t", 3, 10).stream()
                        .map(task -> task.toBuilder().requires(requires).build())
                        .toList());
        assertThat(rig.begun).extracting(Rig.Begun::node).containsExactlyInAnyOrder(nodes.split(" ", -1));
    }
}
