package org.dandori.policies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.dandori.simulator.Worlds.domain;

import org.assertj.core.data.Offset;
import org.dandori.planning.DescribedDomain;
import org.dandori.simulator.Simulator;
import org.dandori.simulator.Worlds;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;
import org.junit.jupiter.api.Test;

/** Plans for unequal GPUs, and whether the real core then does as they say. */
class GpuPlanningTest {
    private static final DescribedDomain ONE_NODE = domain("""
            nodes: [{name: n, cpus: 8, gpus: [{model: slow, memory: 24G}, {model: fast, memory: 8G, speed: 10}]}]""");

    private static Task.Builder task(String id, double work) {
        return Task.builder(id, new Command.Shell("train")).work(work).gpus(1);
    }

    private static void takes(double seconds, DescribedDomain domain, Task.Builder... tasks) {
        TaskTable table = Jobs.many(tasks.length, i -> tasks[i]);
        assertThat(Jobs.plan("auto", table, domain, 200).finish())
                .as("planned")
                .isCloseTo(seconds, Offset.offset(0.01));
        assertThat(Simulator.run(Jobs.world(table, domain), Worlds.trial("auto"))
                        .makespan())
                .as("simulated")
                .isCloseTo(seconds, Offset.offset(0.5));
    }

    @Test
    void theHeavyTaskGetsTheFastCardWhateverItsNodesCpus() {
        DescribedDomain domain = domain("""
                nodes: [{name: a, speed: 4, cpus: 4, gpus: {model: slow}}, {name: b, cpus: 4, gpus: {model: fast, speed: 10}}]""");
        takes(100, domain, task("light", 50), task("heavy", 1000));
    }

    @Test
    void aTaskWaitsForTheFastCardOfANodeRatherThanTakeItsSlowOne() {
        takes(200, ONE_NODE, task("light", 150), task("one", 1000), task("two", 1000));
    }

    @Test
    void onlyTheLargeCardServesTasksThatNeedItsMemory() {
        takes(
                200,
                ONE_NODE,
                task("one", 100).gpuMemory(20L << 30),
                task("two", 100).gpuMemory(20L << 30));
    }

    @Test
    void sharesRunTogetherButNeverSpanTwoDevices() {
        DescribedDomain domain = domain("nodes: [{name: n, cpus: 8, gpus: 2}]");
        takes(100, domain, task("ranks", 100).gpuShare(0.25).ranks(8));
        takes(
                200,
                domain,
                task("a", 100).gpuShare(0.6),
                task("b", 100).gpuShare(0.6),
                task("c", 100).gpuShare(0.6));
    }
}
