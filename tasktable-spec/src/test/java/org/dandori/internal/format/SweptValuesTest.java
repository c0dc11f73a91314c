package org.dandori.internal.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.dandori.internal.format.sweep.Sweep;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;

class SweptValuesTest {
    @Test
    void eachLabelsItsTasksInTheOrderDeclared() {
        List<Task> tasks = Tables.yaml("- {each: {seed: ['007', 8], rate: [0.1]}, run: 'x {seed} {rate}'}\n- {run: y}");
        assertThat(tasks)
                .extracting(task -> task.values().toString())
                .containsExactly("{seed=007, rate=0.1}", "{seed=8, rate=0.1}", "{}");
    }

    @Test
    void aSweepLabelsItsTasksByTheNumbersOfItsLists() {
        List<Task> tasks = new Sweep(Path.of("/no/such/folder"), Map.of())
                .build(List.of("echo", "{1.}", "{2}", ":::", "a.txt", "b.txt", ":::+", "x", "y"))
                .table()
                .tasks();
        assertThat(tasks)
                .extracting(task -> task.values().toString())
                .containsExactly("{1=a.txt, 2=x}", "{1=b.txt, 2=y}");
    }
}
