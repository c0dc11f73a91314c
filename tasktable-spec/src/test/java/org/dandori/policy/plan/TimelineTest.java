package org.dandori.policy.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.dandori.policy.Resources;
import org.junit.jupiter.api.Test;

class TimelineTest {
    private static final Resources CPU = new Resources(1, 0, 0);

    @Test
    void findsTheSameFirstGapAsASecondBySecondSearch() {
        SplittableRandom random = new SplittableRandom(1);
        for (int round = 0; round < 200; round++) {
            Timeline timeline = new Timeline(new Resources(4, 10, 1));
            int[][] used = new int[400][3];
            for (int step = 0; step < 30; step++) {
                Resources need = new Resources(random.nextInt(1, 5), random.nextInt(11), random.nextInt(2));
                int seconds = random.nextInt(1, 9);
                int ready = random.nextInt(60);
                int expected = IntStream.iterate(ready, time -> time + 1)
                        .filter(time -> Arrays.stream(used, time, time + seconds)
                                .allMatch(at -> at[0] + need.cpus() <= 4
                                        && at[1] + need.memory() <= 10
                                        && at[2] + need.gpus() <= 1))
                        .findFirst()
                        .orElseThrow();

                assertThat(timeline.earliest(ready, seconds, need)).isEqualTo(expected);

                timeline.take(expected, expected + seconds, need);
                Arrays.stream(used, expected, expected + seconds).forEach(at -> {
                    at[0] += need.cpus();
                    at[1] += (int) need.memory();
                    at[2] += need.gpus();
                });
            }
        }
    }

    @Test
    void aTaskOfNoLengthNeedsAFreeCpuAndMayBeTouchedButNotSpanned() {
        Timeline timeline = new Timeline(CPU);
        timeline.take(0, 2, CPU);
        timeline.take(5, 5, CPU);

        assertThat(timeline.earliest(1, 0, CPU)).isEqualTo(2);
        assertThat(timeline.earliest(0, 3, CPU)).isEqualTo(2);
        assertThat(timeline.earliest(0, 4, CPU)).isEqualTo(5);
    }
}
