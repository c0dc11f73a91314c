package org.dandori.estimates;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.dandori.simulator.Worlds.task;

import java.io.IOException;
import java.util.List;
import org.dandori.internal.json.Json;
import org.dandori.policy.Gpu;
import org.dandori.policy.Node;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;

class JobEstimatesTest {
    private static final Node FAST = Node.idle("fast", 2, 1);
    private static final Node SLOW = Node.idle("slow", 1, 1);

    private final History history = new History();
    private final JobEstimates estimates = new JobEstimates(new Network(), history);

    @Test
    void exactFiguresAreNeverDisturbed() {
        for (int i = 1; i < 50; i++) {
            Node node = i % 2 == 0 ? FAST : SLOW;
            estimates.learn(task("t" + i, i).build(), node, i / node.speed(), true);
            assertThat(estimates.refresh()).isFalse();
        }
        assertThat(estimates.seconds(task("x", 8).build(), FAST)).isEqualTo(4);
    }

    @Test
    void learnsTheUnitOfWorkAndLendsItToKindsThatHaveNotRun() {
        estimates.learn(task("a", 2).build(), FAST, 30, true);

        assertThat(estimates.seconds(task("b", 1).build(), SLOW)).isEqualTo(1);
        assertThat(estimates.refresh()).isTrue();
        assertThat(estimates.seconds(task("b", 1).build(), SLOW)).isCloseTo(30, withinPercentage(1));
        assertThat(estimates.seconds(task("c", 1).kind("other").build(), SLOW)).isCloseTo(30, withinPercentage(1));
    }

    @Test
    void learnsTheSpeedOfAModelOfGpuForEveryNodeThatHasIt() {
        Gpu quick = Gpu.idle("quick", 0, 1);
        Gpu old = Gpu.idle("old", 0, 1);
        estimates.learn(task("a", 1).gpus(1).build(), SLOW.withGpus(List.of(quick)), 10, true);
        estimates.learn(task("b", 1).gpus(1).build(), FAST.withGpus(List.of(old)), 50, true);
        JobEstimates next = new JobEstimates(new Network(), history);
        Task other = task("c", 1).gpus(1).build();

        assertThat(next.seconds(other, FAST.withGpus(List.of(old, quick)))).isCloseTo(10, withinPercentage(25));
        assertThat(next.seconds(other, SLOW.withGpus(List.of(old)))).isCloseTo(50, withinPercentage(25));
        assertThat(next.seconds(task("without", 1).build(), SLOW)).isEqualTo(1);
    }

    @Test
    void findsANodeThatIsSlowForOneKind() {
        for (int i = 0; i < 40; i++) {
            Node node = i % 2 == 0 ? FAST : SLOW;
            estimates.learn(task("io" + i, 10).kind("io").build(), node, node.equals(FAST) ? 20 : 10, true);
            estimates.learn(task("cpu" + i, 10).kind("cpu").build(), node, 10 / node.speed(), true);
        }
        JobEstimates next = new JobEstimates(new Network(), history);

        assertThat(next.seconds(task("x", 10).kind("io").build(), FAST)).isCloseTo(20, withinPercentage(15));
        assertThat(next.seconds(task("x", 10).kind("cpu").build(), FAST)).isCloseTo(5, withinPercentage(15));
    }

    @Test
    void oneHeavyTaskAmongScatteredOnesDoesNotCondemnItsNode() {
        for (int i = 0; i < 12; i++) {
            estimates.learn(task("t" + i, 1).build(), SLOW, Math.pow(3, i % 4), true);
        }
        estimates.learn(task("heavy", 1).build(), FAST, 50, true);
        estimates.refresh();

        Task any = task("x", 1).build();
        assertThat(estimates.seconds(any, FAST)).isLessThan(0.75 * estimates.seconds(any, SLOW));
    }

    @Test
    void remembersEachTaskThroughStorageUntilItIsEdited() throws IOException {
        Task heavy = task("heavy", 1).build();
        Task free = task("free", 0).build();
        estimates.learn(heavy, SLOW, 100, true);
        estimates.learn(free, SLOW, 6, true);
        estimates.learn(task("light", 1).build(), SLOW, 2, true);
        History stored = History.of(Json.read(Json.bytes(history.saved()), History.Saved.class));
        Task edited = heavy.toBuilder().run(new Command.Shell("./step again")).build();

        assertThat(firstEstimate(stored, heavy)).isCloseTo(50, withinPercentage(1));
        assertThat(firstEstimate(stored, free)).isCloseTo(3, withinPercentage(1));
        assertThat(firstEstimate(stored, edited)).isCloseTo(25, withinPercentage(5));
    }

    private static double firstEstimate(History history, Task task) {
        JobEstimates next = new JobEstimates(new Network(), history);
        next.introduce(task);
        return next.seconds(task, FAST);
    }

    @Test
    void loadStretchesAnEstimateAndIsNotBlamedOnTheTask() {
        Node busy = node("slow", "", 1);
        Task task = task("t", 10).build();
        estimates.learn(task, busy, 20, true);

        assertThat(estimates.refresh()).isFalse();
        assertThat(estimates.seconds(task, busy)).isEqualTo(2 * estimates.seconds(task, SLOW));
    }

    @Test
    void aGroupBehindASlowLineIsFastWithinAndTakesTurnsOutside() {
        Network network = new Network();
        network.measured(node("here", "main", 0), 1e9);
        network.measured(node("far1", "annex", 0), 12e6);
        network.measured(node("far2", "annex", 0), 12e6);

        assertThat(network.bandwidth("here", "far1")).isEqualTo(12e6);
        assertThat(network.sharedLink("here", "far1")).isNotNull().isEqualTo(network.sharedLink("here", "far2"));
        assertThat(network.bandwidth("far1", "far2")).isGreaterThan(100e6);
        assertThat(network.sharedLink("far1", "far2")).isNull();
    }

    private static Node node(String name, String group, double load) {
        return new Node(name, 1, SLOW.capacity(), SLOW.capacity(), load, true, group, "", "", List.of());
    }
}
