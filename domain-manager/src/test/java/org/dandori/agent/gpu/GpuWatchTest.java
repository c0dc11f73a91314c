package org.dandori.agent.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.dandori.agent.extension.RunException;
import org.dandori.internal.gpu.GpuDevice;
import org.dandori.internal.gpu.GpuReport;
import org.dandori.internal.gpu.GpuUse;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against stand-ins for the vendors' tools, which print files in the forms of the real ones. */
@Tag("system")
class GpuWatchTest {
    private static final String TWO_CARDS = """
            0, GPU-aaaa-1111, NVIDIA GeForce RTX 4090, 24564, 600, 3
            1, GPU-bbbb-2222, NVIDIA GeForce GTX 1080 Ti, 11264 MiB, 2 MiB, [N/A]
            """;
    private static final String AMD_CARDS = """
            WARNING: AMD GPU device(s) is/are in a low-power state. Check power control/runtime_status
            {"card0": {"Unique ID": "0x9246ab", "GPU use (%)": "0", "VRAM Total Memory (B)": "21458059264",
              "VRAM Total Used Memory (B)": "27856896", "Card Series": "Radeon RX 7900 XT", "Node ID": "3"},
             "card1": {"Unique ID": "N/A", "GPU use (%)": "0", "VRAM Total Memory (B)": "67108864",
              "VRAM Total Used Memory (B)": "26079232", "Card Series": "Raphael", "Node ID": "2"},
             "card2": {"Unique ID": "N/A", "GPU use (%)": "1", "VRAM Total Memory (B)": "17163091968",
              "VRAM Total Used Memory (B)": "0", "Card series": "Navi 21", "Node ID": "1"},
             "system": {"Driver version": "6.8.5"}}
            """;

    @TempDir
    Path folder;

    private final List<String> log = new ArrayList<>();
    private double runSeconds;

    private final GpuWatch.Holder holder = new GpuWatch.Holder() {
        @Override
        public List<Long> pids() {
            return List.of(77L);
        }

        @Override
        public double seconds() {
            return runSeconds;
        }
    };

    @Test
    void cardsAreDescribedAndGivenByNumber() throws Exception {
        prints("cards", TWO_CARDS);
        GpuWatch watch = watch(Map.of());
        assertThat(watch.report().devices())
                .extracting(GpuDevice::model, GpuDevice::memory)
                .containsExactly(
                        tuple("NVIDIA GeForce RTX 4090", 24564L << 20),
                        tuple("NVIDIA GeForce GTX 1080 Ti", 11264L << 20));
        assertThat(watch.report().uses())
                .containsExactly(new GpuUse(3, 600L << 20, 512L << 20, ""), new GpuUse(null, 2L << 20, 0, ""));
        assertThat(variables(watch, 1))
                .containsEntry("CUDA_VISIBLE_DEVICES", "1")
                .containsEntry("CUDA_DEVICE_ORDER", "PCI_BUS_ID")
                .containsEntry("DANDORI_GPUS", "GPU-bbbb-2222");
        assertThat(variables(watch)).containsExactly(Map.entry("CUDA_VISIBLE_DEVICES", ""));
    }

    @Test
    void aFailureIsReportedOnceAndDevicesKeepTheirPlacesThroughIt() throws Exception {
        prints("cards", "Failed to initialize NVML: Driver/library version mismatch\n");
        prints("status", "18");
        GpuWatch watch = watch(Map.of());
        watch.look(0);
        assertThat(watch.report().problem())
                .isEqualTo(
                        "nvidia-smi failed with exit status 18: Failed to initialize NVML: Driver/library version mismatch");
        assertThat(log).singleElement().asString().contains("version mismatch");

        prints("cards", TWO_CARDS);
        prints("status", "0");
        watch.look(0);
        assertThat(watch.report().problem()).isEmpty();

        prints(
                "cards",
                "Unable to determine the device handle for GPU0000:01:00.0: Unknown Error\n"
                        + TWO_CARDS.split("\n", 2)[1]);
        prints("status", "15");
        watch.look(0);
        assertThat(watch.report().problem()).endsWith("Unknown Error");
        assertThat(watch.report().uses())
                .extracting(use -> use.withheld().isEmpty())
                .containsExactly(false, true);
        assertThat(variables(watch, 1)).containsEntry("CUDA_VISIBLE_DEVICES", "GPU-bbbb-2222");
    }

    @Test
    void slicesTakeThePlaceOfTheirCard() throws Exception {
        prints("cards", "0, GPU-aa, NVIDIA A100-SXM4-40GB, 40960, 13, [N/A]\n1, GPU-bb, Tesla T4, 15360, 0, 0\n");
        prints("layout", """
                GPU 0: NVIDIA A100-SXM4-40GB (UUID: GPU-aa)
                  MIG 3g.20gb     Device  0: (UUID: MIG-c7384736)
                  MIG 1g.5gb+me   Device  1: (UUID: MIG-GPU-aa/7/0)
                GPU 1: Tesla T4 (UUID: GPU-bb)
                """);
        GpuWatch watch = watch(Map.of());
        assertThat(watch.report().devices())
                .extracting(GpuDevice::model, GpuDevice::memory, GpuDevice::slice)
                .containsExactly(
                        tuple("NVIDIA A100-SXM4-40GB MIG 3g.20gb", 20L << 30, true),
                        tuple("NVIDIA A100-SXM4-40GB MIG 1g.5gb+me", 5L << 30, true),
                        tuple("Tesla T4", 15L << 30, false));
        assertThat(variables(watch, 1)).containsEntry("CUDA_VISIBLE_DEVICES", "MIG-GPU-aa/7/0");
        assertThat(variables(watch, 2)).containsEntry("CUDA_VISIBLE_DEVICES", "GPU-bb");
    }

    @Test
    void amdCardsAreNumberedAsTheirDriverDoesAndNotHiddenFromTheirTasks() throws Exception {
        prints("amd", AMD_CARDS);
        prints(
                "amd-clients",
                "==== GPUs Indexed by PID ====\nPID 41 is using 0 DRM device(s)\nPID 42 is using 1 DRM device(s):\n2 \n");
        GpuWatch watch = watch(Map.of());
        assertThat(watch.report().devices())
                .extracting(GpuDevice::model)
                .containsExactly("Navi 21", "Radeon RX 7900 XT");
        assertThat(watch.report().uses())
                .extracting(GpuUse::withheld)
                .containsExactly("process 42, which is no task, is using it", "");
        assertThat(variables(watch, 1))
                .containsEntry("ROCR_VISIBLE_DEVICES", "2")
                .containsEntry("HIP_VISIBLE_DEVICES", "0")
                .containsEntry("CUDA_VISIBLE_DEVICES", "0")
                .containsEntry("DANDORI_GPUS", "GPU-00000000009246ab");
        assertThat(variables(watch)).containsEntry("ROCR_VISIBLE_DEVICES", "");
        assertThat(watch(Map.of("CUDA_VISIBLE_DEVICES", "")).report().devices()).isEmpty();
        assertThat(watch(Map.of("CUDA_VISIBLE_DEVICES", "2", "ROCR_VISIBLE_DEVICES", "2"))
                        .report()
                        .devices())
                .extracting(GpuDevice::model)
                .containsExactly("Radeon RX 7900 XT");
    }

    @Test
    void aDeviceThatTheAgentWasToldOfIsOneDeviceWithOrWithoutTheTool() throws Exception {
        prints("status", "9");
        GpuWatch watch = watch(Map.of("CUDA_VISIBLE_DEVICES", "GPU-bbbb"));
        assertThat(variables(watch, 0)).containsEntry("CUDA_VISIBLE_DEVICES", "GPU-bbbb");
        prints("cards", TWO_CARDS);
        prints("status", "0");
        watch.look(0);
        assertThat(variables(watch, 0)).containsEntry("CUDA_VISIBLE_DEVICES", "1");
        prints("cards", "");
        watch.look(0);
        assertThat(watch.report().devices()).extracting(GpuDevice::model).containsExactly("NVIDIA GeForce GTX 1080 Ti");
    }

    @Test
    void onlyOtherProgramsKeepADeviceFromTasks() throws Exception {
        prints("cards", "0, GPU-aa, T4, 15360, 9000, 99\n1, GPU-bb, T4, 15360, 9000, 0\n");
        GpuWatch watch = watch(Map.of());
        assertThat(watch.report().uses())
                .extracting(GpuUse::withheld)
                .containsExactly("another program keeps it 99% busy", "other programs are using 8.8G of its memory");

        watch.take(start(0), holder);
        prints(
                "clients",
                "GPU-aa, 77, 8000, python\nGPU-aa, 5, 300, /usr/libexec/gnome-remote-desktop-daemon\nGPU-bb, 78, 9000, a, b\n");
        watch.look(0);
        assertThat(watch.report().uses())
                .extracting(GpuUse::withheld)
                .containsExactly("", "process 78, which is no task, is using it (8.8G)");
        watch.heeded(true);
        assertThatThrownBy(() -> watch.take(start(1), holder))
                .isInstanceOfSatisfying(
                        RunException.class, given -> assertThat(given.kind()).isEqualTo(Ending.Kind.RECALLED));
    }

    @Test
    void aDeviceIsIdleOnceItsRunHasLeftItAloneForHalfAMinute() throws Exception {
        prints("cards", TWO_CARDS);
        GpuWatch watch = watch(Map.of());
        watch.take(start(0, 1), holder);
        runSeconds = 29;
        watch.look(0);
        assertThat(watch.report().idle()).isEmpty();
        runSeconds = 45;
        watch.look(0);
        assertThat(watch.report().idle()).containsExactly(new GpuReport.Idle(1, 0, 45));
        prints("cards", TWO_CARDS.replace("600, 3", "600, 80"));
        watch.look(0);
        assertThat(watch.report().idle()).isEmpty();
    }

    private void prints(String name, String text) throws IOException {
        Files.writeString(folder.resolve(name), text);
    }

    private GpuWatch watch(Map<String, String> environment) throws IOException, InterruptedException {
        Path program = Files.writeString(folder.resolve("tool"), """
                #!/bin/sh
                cd "${0%/*}"
                case $1 in
                    --query-gpu=*) file=cards ;;
                    --query-compute-apps=*) file=clients ;;
                    -L) file=layout ;;
                    --showpidgpus) file=amd-clients ;;
                    *) [ ! -f amd ] || cat amd; exit 0 ;;
                esac
                [ ! -f $file ] || cat $file
                [ ! -f status ] || exit "$(cat status)"
                """);
        assertThat(program.toFile().setExecutable(true)).isTrue();
        GpuWatch watch = new GpuWatch(
                new GpuFinder(
                        environment,
                        new VendorTool("nvidia-smi", program::toString),
                        new VendorTool("rocm-smi", program::toString)),
                log::add);
        watch.look(0);
        return watch;
    }

    private static ToAgent.Start start(Integer... places) {
        Task task =
                Task.builder("t", new Command.Shell("work")).gpus(places.length).build();
        return new ToAgent.Start(1, "1", task, 1, 1, List.of(places), 0, 0, List.of(), null, List.of(), null);
    }

    private static Map<String, String> variables(GpuWatch watch, Integer... places) {
        Map<String, String> variables = new HashMap<>();
        watch.addVariables(start(places), variables);
        return variables;
    }
}
