package org.dandori.manager.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.dandori.manager.core.Rig.task;

import java.util.List;
import java.util.stream.IntStream;
import org.dandori.internal.gpu.GpuDevice;
import org.dandori.internal.gpu.GpuReport;
import org.dandori.internal.gpu.GpuUse;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.policy.Claim;
import org.dandori.policy.Target;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;

/** Which devices the core gives out. */
class GpuPlacementTest {
    private static final long GIB = 1L << 30;
    private static final GpuDevice SMALL = new GpuDevice("a", "nvidia", "NVIDIA A10", 8 * GIB, false, 1);
    private static final GpuDevice LARGE = new GpuDevice("b", "nvidia", "NVIDIA A100-SXM4-40GB", 40 * GIB, false, 1);
    private static final GpuUse STRAY = new GpuUse(90, GIB, 0, "process 42, which is no task, is using it");

    private final Rig rig = new Rig();

    private static GpuReport report(List<GpuUse> uses, GpuDevice... devices) {
        return new GpuReport(List.of(devices), uses, "", List.of());
    }

    private void node(GpuDevice... devices) {
        rig.node("n", Inventories.plain(16, 16, 0, 1, "").withGpus(report(List.of(), devices)));
    }

    private void hear(GpuReport report) {
        rig.say("n", new FromAgent.Heartbeat(0, Sample.IDLE, report));
        rig.run(0);
    }

    private List<Integer> gpusOf(String task) {
        return rig.runsOf(task).get(0).start().gpus();
    }

    private static List<Task> shares(int count, double share) {
        return IntStream.range(0, count)
                .mapToObj(i -> task("s" + i, 10 + i % 3).gpuShare(share).build())
                .toList();
    }

    @Test
    void sharesFillOneDeviceBeforeTheNextAndAreCountedAfterARestart() {
        node(SMALL, SMALL);
        rig.submit("ada", shares(10, 0.1));
        rig.restartManager();
        String job = rig.submit(
                "ada",
                task("whole", 5).gpus(1).build(),
                task("half", 5).gpuShare(0.5).build());
        assertThat(rig.begun.stream().limit(10).map(run -> run.start().gpus())).containsOnly(List.of(0));
        assertThat(gpusOf("whole")).containsExactly(1);
        assertThat(rig.why(job, "half")).contains("needs 0.5 of a GPU; GPU 0 is taken; GPU 1 is taken");
    }

    @Test
    void sharesFitInADevicesMemoryAndInAQuota() {
        node(SMALL, LARGE);
        rig.ask("ada", new DomainRequest.SetUser("ada", false, null, null, null, null, null, 1));
        List<Task> hungry = shares(3, 0.25).stream()
                .map(task -> task.toBuilder().gpuMemory(15 * GIB).build())
                .toList();
        String job = rig.submit("ada", hungry);
        assertThat(rig.begun).extracting(run -> run.start().gpus()).containsExactly(List.of(1), List.of(1));
        assertThat(rig.why(job, "s2")).contains("GPU 1 has a share of 0.5 and 10G left");
        rig.submit("ada", shares(3, 0.25));
        assertThat(rig.begun).hasSize(4);
    }

    @Test
    void aTaskGetsOnlyTheModelThatItNames() {
        node(LARGE, SMALL);
        rig.submit(
                "ada",
                task("word", 5).gpuModels(List.of("a10")).build(),
                task("except", 5).gpuModels(List.of("!*a100*")).build(),
                task("pattern", 5).gpuModels(List.of("*4090*", "*SXM*")).build());
        rig.run(6);
        assertThat(List.of(gpusOf("word"), gpusOf("except"), gpusOf("pattern")))
                .containsExactly(List.of(1), List.of(1), List.of(0));
        assertThat(rig.runsOf("except").get(0).time()).isEqualTo(1005);
        assertThatThrownBy(() -> rig.submit(
                        "ada", task("t", 1).gpus(2).gpuMemory(20 * GIB).build()))
                .hasMessageContaining(
                        "needs 2 GPUs with 20G each, which no node has; the GPUs are NVIDIA A100-SXM4-40GB (40G), NVIDIA A10 (8G)");
    }

    @Test
    void aDeviceInOtherUseIsGivenOutOnlyOnceThatEnds() {
        node(SMALL, LARGE);
        hear(report(List.of(GpuUse.UNKNOWN, STRAY), SMALL, LARGE));
        String job = rig.submit(
                "ada",
                task("big", 5).gpuMemory(20 * GIB).build(),
                task("any", 5).gpus(1).build());
        assertThat(gpusOf("any")).containsExactly(0);
        assertThat(rig.why(job, "big")).contains("GPU 1 is not given out: process 42");
        hear(report(List.of(), SMALL, LARGE));
        assertThat(gpusOf("big")).containsExactly(1);
    }

    @Test
    void aClaimWaitsForItsModelOnlyWhileTheNodeOffersIt() {
        node(SMALL, LARGE);
        rig.submit("ada", task("first", 100).gpuMemory(20 * GIB).build());
        rig.attachScheduler("ada");
        String job = rig.submitToScheduler("ada", task("t", 5).gpus(1).build());
        rig.claim(job, Claim.start("t", Target.node("n"), 0).onGpuModel(LARGE.model()));
        assertThat(rig.run(1).runsOf("t")).isEmpty();
        hear(report(List.of(GpuUse.UNKNOWN, STRAY), SMALL, LARGE));
        assertThat(gpusOf("t")).containsExactly(0);
    }

    @Test
    void sharesDoNotKeepAWholeDeviceFromATaskForEver() {
        node(SMALL);
        rig.submit("ada", shares(200, 0.25));
        String job = rig.submit("ada", task("whole", 1).gpus(1).build());
        assertThat(rig.run(60).job(job).state()).isEqualTo(State.DONE);
    }

    @Test
    void priorityClearsTheDeviceThatItNeedsAndNoOther() {
        node(SMALL, LARGE);
        rig.user("bo", 5);
        rig.submit(
                "ada",
                task("small", 100).gpuModels(List.of("A10")).build(),
                task("large", 100).gpus(1).build());
        rig.submit("bo", task("urgent", 1).gpuMemory(20 * GIB).build());
        rig.run(10);
        assertThat(gpusOf("urgent")).containsExactly(1);
        assertThat(rig.runsOf("small")).hasSize(1);
        assertThat(rig.runsOf("large")).hasSize(2);
    }

    @Test
    void devicesThatAppearLaterAreUsedAndAnIdleOneIsFlagged() {
        node();
        hear(new GpuReport(List.of(), List.of(), "nvidia-smi failed", List.of()));
        assertThatThrownBy(() -> rig.submit("ada", task("t", 1).gpus(1).build()))
                .hasMessageContaining("on n, nvidia-smi failed");
        hear(report(List.of(), SMALL));
        String job = rig.submit("ada", task("t", 100).gpus(1).build());
        assertThat(rig.status(job, "t").reason()).isEmpty();
        long run = rig.runsOf("t").get(0).start().run();
        hear(new GpuReport(List.of(SMALL), List.of(), "", List.of(new GpuReport.Idle(run, 0, 45))));
        assertThat(rig.status(job, "t").reason()).isEqualTo("its GPU 0 has been idle for 45s");
    }
}
