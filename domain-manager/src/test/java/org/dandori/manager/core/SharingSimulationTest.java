package org.dandori.manager.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The fault simulation with teams, owned nodes and fair turns. {@code -Ddandori.seeds=1-100000} runs other seeds. */
class SharingSimulationTest {
    @Test
    void everyRuleHoldsThroughEveryFault() {
        Map<String, Integer> seen = new TreeMap<>();
        FaultSimulationTest.runSeeds(
                "1-60", seed -> new FaultSimulation(seed, FaultSimulation.Bug.NONE).withDepartment(seen));
        System.out.println(seen);
        assertThat(seen).hasSize(4);
    }

    @ParameterizedTest
    @CsvSource({
        "NO_FAIR_TURNS, a user with nothing waits",
        "SHORT_TURNS, a turn was cut short",
        "FROZEN_WORK_MOVED, work was discarded for fairness",
        "OWNERS_IGNORED, an owner waits for a borrower"
    })
    void aPlantedBugIsCaught(FaultSimulation.Bug bug, String rule) {
        assertThat(IntStream.rangeClosed(1, 200)
                        .anyMatch(seed -> FaultSimulationTest.breaks(
                                new FaultSimulation(seed, bug).withDepartment(new TreeMap<>()), rule)))
                .as(rule)
                .isTrue();
    }
}
