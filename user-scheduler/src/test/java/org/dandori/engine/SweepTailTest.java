package org.dandori.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.dandori.internal.packing.TaskPages;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;

class SweepTailTest {
    private final List<Task> shown = new ArrayList<>();
    private final SweepTail tail = new SweepTail(shown::add);

    private static List<Task> sweep(int from, int to, int gpus) {
        return new TaskPages(IntStream.range(from, to)
                .mapToObj(index -> Task.builder("t" + index, new Command.Shell("run " + index))
                        .values(Map.of("i", "" + index))
                        .gpus(gpus)
                        .build())
                .toList());
    }

    @Test
    void moreIsShownAsTasksStartOrThereIsNewsOfALaterOne() {
        tail.add(List.of(), TaskPages.packedIn(sweep(0, 5000, 0)));
        tail.add(sweep(5000, 5010, 0), List.of());
        tail.keepInView(1000);
        assertThat(tail.hidden()).isEqualTo(4010);
        tail.touch(0);
        tail.keepInView(1000);
        assertThat(tail.hidden()).isEqualTo(3010);
        tail.touch(3000);
        assertThat(tail.hidden()).isEqualTo(1010);
        tail.keepInView(Integer.MAX_VALUE);
        assertThat(shown.equals(sweep(0, 5010, 0))).isTrue();
    }

    @Test
    void noTaskIsKeptBehindOthersThatAreUnlikeIt() {
        tail.add(List.of(), TaskPages.packedIn(sweep(0, 2000, 0)));
        tail.add(List.of(), TaskPages.packedIn(sweep(2000, 4000, 1)));
        tail.keepInView(1);
        assertThat(shown).hasSize(3000);
        tail.add(sweep(4000, 4001, 0), List.of());
        assertThat(shown).hasSize(4001);
    }
}
