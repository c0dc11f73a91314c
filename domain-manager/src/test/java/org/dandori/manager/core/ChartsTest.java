package org.dandori.manager.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.dandori.manager.core.Rig.many;
import static org.dandori.manager.core.Rig.task;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.dandori.dashboard.Asker;
import org.dandori.dashboard.Charting;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.job.Charts;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskLists;
import org.junit.jupiter.api.Test;

/** Charts of jobs that the real core has run. */
class ChartsTest {
    private final Rig rig = new Rig();
    private final Charting charting = new Charting();

    private final Asker ada = new Asker() {
        @Override
        public <R> R ask(Request<R> request) {
            return rig.ask("ada", request);
        }
    };

    private Charts.Chart chart(String job, int firstNode, int nodeCount) {
        return charting.chart(ada, new Charts.GetChart(job, firstNode, nodeCount));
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
    void aRetryAfterTheEndFollowsTheLongTaskAndLeavesNoGapOrMove() {
        rig.node("n", 2).endings = (node, task) -> Ending.exited(task.id().equals("bad") ? 1 : 0, task.work());
        String job = rig.submit("ada", task("bad", 1).build(), task("long", 14).build());
        rig.run(100).endings = (node, task) -> Ending.exited(0, task.work());
        rig.ask("ada", new JobRequest.Retry(job, "", ""));
        rig.run(20).restartManager();

        Charts.Chart chart = chart(job, 0, 0);
        assertThat(chart.bound().parts()).containsExactly(new Charts.Part("critical path", 15, "running"));
        assertThat(chart.bound().criticalPath()).isEqualTo(14);
        assertThat(chart.length()).isEqualTo(15);
        assertThat(chart.retries()).containsExactly(new Charts.Gap(14, 86));
        assertThat(chart.moves()).isEmpty();
    }

    @Test
    void aRetryWhileTheJobGoesOnIsItsOwnPart() {
        rig.node("n", 2).endings = (node, task) -> Ending.exited(task.id().equals("bad") ? 1 : 0, task.work());
        String job = rig.submit("ada", task("bad", 6).build(), task("long", 14).build());
        rig.run(10).endings = (node, task) -> Ending.exited(0, task.work());

        rig.ask("ada", new JobRequest.Retry(job, "bad", ""));
        rig.run(20);
        assertThat(chart(job, 0, 0).bound().parts())
                .containsExactly(
                        new Charts.Part("critical path", 6),
                        new Charts.Part("interruptions", 6),
                        new Charts.Part("wait for a retry", 4));
    }

    @Test
    void aMissingProgramIsNeitherLostNorAMoveAndEarnsNoAdvice() {
        rig.node("n", 1).node("m", 1).endings = (node, task) -> Ending.of(Ending.Kind.UNFIT, "no such program", 1);
        String job = rig.submit("ada", many("t", 9, 1));
        rig.run(60);
        Charts.Chart chart = chart(job, 0, 0);
        assertThat(chart.bars()).extracting(Charts.Bar::state).containsOnly("unfit");
        assertThat(chart.moves()).isEmpty();
        assertThat(chart.bound().sentence())
                .startsWith("9 of its 9 tasks failed.")
                .doesNotContain("help");
    }

    @Test
    void tasksAreSearchedSortedAndPagedWithTheirReasons() {
        String job = rig.node("n", 1)
                .submit(
                        "ada",
                        task("t-10", 3).build(),
                        task("t-9", 100).after(List.of("t-10")).build(),
                        task("T-100", 1).after(List.of("t-9")).build(),
                        task("last", 1).after(List.of("T-100")).build());
        rig.run(5);
        assertThat(ids(job, "t-", TaskLists.Order.ID, false, 0)).containsExactly("T-100", "t-9");
        assertThat(ids(job, "t-", TaskLists.Order.ID, false, 99))
                .as("the last page")
                .containsExactly("t-10");
        assertThat(ids(job, "*t", TaskLists.Order.TABLE, false, 0)).containsExactly("last");
        assertThat(ids(job, "", TaskLists.Order.TIME, true, 0)).containsExactly("t-10", "t-9");
        assertThat(charting.tasks(ada, new TaskLists.ListTasks(job, "", List.of(State.WAITING), null, false, 1, 5))
                        .rows())
                .containsExactly(new TaskLists.TaskRow(
                        "last", State.WAITING, List.of(), null, 0, "waits for 1 task: 'T-100' (waiting)"));
        assertThat(charting.task(ada, new TaskLists.GetTask(job, "t-9")).dependents())
                .isEqualTo(2);
    }

    private List<String> ids(String job, String search, TaskLists.Order order, boolean descending, int from) {
        return charting
                .tasks(ada, new TaskLists.ListTasks(job, search, List.of(), order, descending, from, 2))
                .rows()
                .stream()
                .map(TaskLists.TaskRow::id)
                .toList();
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
