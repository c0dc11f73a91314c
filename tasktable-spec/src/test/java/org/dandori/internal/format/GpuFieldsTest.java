package org.dandori.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.util.List;
import org.dandori.table.GpuNeeds;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;

class GpuFieldsTest {
    @Test
    void needsImplyAGpuUnlessATaskSaysThatItWantsNone() {
        List<Task> tasks = Tables.yaml("""
                defaults: {gpuMemory: 2G, requires: {gpu: "*4090*"}}
                tasks: [{run: a}, {run: b, gpus: 0}, {run: c, gpus: 0.25}, {run: "d {g}", id: "d{g}", each: {g: [0.5, 2]}, gpus: "{g}"}]
                """);
        List<String> models = List.of("*4090*");
        assertThat(tasks)
                .extracting(Task::gpus, Task::gpuNeeds)
                .containsExactly(
                        tuple(1, new GpuNeeds(1, 2L << 30, models)),
                        tuple(0, GpuNeeds.ANY),
                        tuple(1, new GpuNeeds(0.25, 2L << 30, models)),
                        tuple(1, new GpuNeeds(0.5, 2L << 30, models)),
                        tuple(2, new GpuNeeds(1, 2L << 30, models)));
    }

    @Test
    void aShareIsOfOneDevice() {
        assertThatThrownBy(() -> Tables.yaml("- {run: a, gpus: 1.5}"))
                .hasMessageContaining("neither a whole number nor a share of one GPU");
    }
}
