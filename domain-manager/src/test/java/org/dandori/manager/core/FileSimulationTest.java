package org.dandori.manager.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The fault simulation with jobs that have files. {@code -Ddandori.seeds=1-100000} runs other seeds than the usual. */
class FileSimulationTest {
    @Test
    void everyRuleOfFilesHoldsThroughEveryFault() {
        FaultSimulationTest.runSeeds("1-150", seed -> new FaultSimulation(seed, FaultSimulation.Bug.NONE).withFiles());
    }

    @ParameterizedTest
    @CsvSource({
        "PINS_NOT_STORED, an output was evicted before it came home",
        "OVERLAPS_IGNORED, two jobs write one output at once",
        "ATTEMPTS_MERGED, a reader got a mixture of attempts"
    })
    void aPlantedBugIsCaught(FaultSimulation.Bug bug, String rule) {
        assertThat(IntStream.rangeClosed(1, 400)
                        .anyMatch(seed -> FaultSimulationTest.breaks(new FaultSimulation(seed, bug).withFiles(), rule)))
                .as(rule)
                .isTrue();
    }
}
