package org.dandori.manager.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.dandori.manager.core.Rig.many;
import static org.dandori.manager.core.Rig.task;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.dandori.dashboard.Asker;
import org.dandori.dashboard.Charting;
import org.dandori.internal.protocol.Charts;
import org.dandori.internal.protocol.DomainRequest;
import org.dandori.internal.protocol.Ending;
import org.dandori.internal.protocol.JobRequest;
import org.dandori.internal.protocol.JobSpec;
import org.dandori.internal.wire.Request;
import org.junit.jupiter.api.Test;

/** Charts of jobs that the real core has run. */
class ChartsTest {
    private final Rig rig = new Rig();
    private final Charting charting = new Charting();

    private Charts.Chart chart(String job, int firstNode, int nodeCount) {
        return charting.chart(
                new Asker() {
                    @Override
                    public <R> R ask(Request<R> request) {
                        return rig.ask("ada", request);
                    }
                },
                new Charts.GetChart(job, firstNode, nodeCount));
    }

    private String cause(String job) {
        return chart(job, 0, 0).bound().cause();
    }

    @Test
    void theWaitForARetryBoundsNothing() {
        rig.node("n", 1).endings = (node, task) -> Ending.exited(1, 1);
        String job = rig.submit(
                "ada", task("a", 1).build(), task("b", 5).after(List.of("a")).build());
        rig.run(100).endings = (node, task) -> Ending.exited(0, task.work());
        rig.ask("ada", new JobRequest.Retry(job, "", ""));
        rig.run(20);
        assertThat(chart(job, 0, 0).bound().parts())
                .containsExactly(new Charts.Part("critical path", 6), new Charts.Part("interruptions", 1));
    }

    @Test
    void namesWhatBoundedAJob() {
        rig.node("n", 4);
        String chain = rig.submit(
                "ada",
                task("a", 5).build(),
                task("b", 5).after(List.of("a")).build(),
                task("side", 1).build());
        rig.run(20);
        assertThat(cause(chain)).isEqualTo("critical path");
        assertThat(chart(chain, 0, 0).bars())
                .filteredOn(Charts.Bar::critical)
                .extracting(Charts.Bar::task)
                .containsExactlyInAnyOrder("a", "b");

        String crowd = rig.submit("ada", many("t", 40, 1));
        rig.run(20);
        assertThat(cause(crowd)).isEqualTo("capacity");

        String limited = rig.submit(
                "ada", new JobSpec("", "/", "", Map.of(), "", "", 1, List.of(), false, Map.of(), ""), many("t", 5, 1));
        rig.run(20);
        assertThat(cause(limited)).isEqualTo("-j");

        rig.ask("ada", new DomainRequest.SetUser("ada", false, null, null, null, 1, null, null));
        String held = rig.submit("ada", many("t", 5, 1));
        rig.run(200).restartManager();
        assertThat(chart(held, 0, 0).bound().parts())
                .containsExactly(new Charts.Part("quota", 4), new Charts.Part("critical path", 1));

        rig.endings = (node, task) -> Ending.exited(0, 1);
        String staged =
                rig.submit("ada", task("fetches", 10).inputs(List.of("big")).build());
        rig.run(20);
        assertThat(cause(staged)).isEqualTo("transfers");
    }

    @Test
    void aLargeJobsChartStaysSmallAndKeepsUp() {
        IntStream.range(0, 60)
                .forEach(index -> rig.node("n" + index, Inventories.plain(4, 16, 0, 1, "room" + index % 3)));
        String job = rig.submit("ada", many("t", 12_000, 1));
        rig.run(10.5);
        assertThat(chart(job, 0, 0).rows()).extracting(Charts.Row::name).containsExactly("room0", "room1", "room2");
        rig.run(50);
        Charts.Chart whole = chart(job, 0, 0);
        assertThat(whole.bars()).isEmpty();
        assertThat(whole.rows().get(1).busy()).containsOnly(1.0);
        Charts.Chart rooms = chart(job, 0, 40);
        assertThat(rooms.bars())
                .hasSizeLessThan(5001)
                .allMatch(bar -> bar.state().equals("done"));
        assertThat(rooms.bars().stream().mapToInt(Charts.Bar::count).sum()).isEqualTo(8000);
    }
}
