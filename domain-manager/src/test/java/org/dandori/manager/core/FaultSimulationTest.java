package org.dandori.manager.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code -Ddandori.seeds=1-100000} runs other seeds than the usual. */
class FaultSimulationTest {
    @Test
    void everyRuleHoldsThroughEveryFault() {
        runSeeds("1-400", seed -> {
            FaultSimulation simulation = new FaultSimulation(seed, FaultSimulation.Bug.NONE);
            simulation.failureRules = seed % 3 == 0;
            simulation.limits = seed % 5 == 2 ? new LimitChecks() : null;
            simulation.succession = seed % 5 == 0;
            return simulation;
        });
    }

    @Test
    void everyRuleHoldsWhileNodesAreUpgraded() {
        List<ModelUpgrades> all = new ArrayList<>();
        runSeeds("1-100", seed -> {
            FaultSimulation simulation = new FaultSimulation(seed, FaultSimulation.Bug.NONE).withUpgrades();
            all.add(simulation.upgrades);
            return simulation;
        });
        assertThat(all).anyMatch(each -> each.finished > 0).anyMatch(each -> each.rolledBack > 0);
        assertThat(IntStream.rangeClosed(1, 100))
                .anyMatch(seed -> breaks(
                        new FaultSimulation(seed, FaultSimulation.Bug.SWITCH_NOT_AWAITED).withUpgrades(),
                        "a node's tasks would be given up"));
    }

    static void runSeeds(String usual, LongFunction<FaultSimulation> maker) {
        String[] range = System.getProperty("dandori.seeds", usual).split("-", -1);
        Map<String, List<Long>> failures = new TreeMap<>();
        Throwable first = null;
        long events = 0;
        long crashes = 0;
        long jobs = 0;
        for (long seed = Long.parseLong(range[0]); seed <= Long.parseLong(range[range.length - 1]); seed++) {
            FaultSimulation simulation = maker.apply(seed);
            try {
                simulation.run();
            } catch (AssertionError | RuntimeException e) {
                failures.computeIfAbsent(e + " at " + e.getStackTrace()[0], key -> new ArrayList<>())
                        .add(seed);
                first = first == null ? e : first;
            }
            events += simulation.events;
            crashes += simulation.crashes;
            jobs += simulation.invariants.accepted.size();
        }
        System.out.printf(
                "seeds %s: %d jobs, %d events, %d manager crashes%n", String.join("-", range), jobs, events, crashes);
        if (first != null) {
            throw new AssertionError("seeds by failure: " + failures, first);
        }
        assertThat(jobs).isPositive();
    }

    /** Seeds beyond the usual that have found a fault. */
    @ParameterizedTest
    @ValueSource(longs = {2462, 5005, 36_197, 88_550})
    void aRareFaultStaysMended(long seed) {
        FaultSimulation simulation = new FaultSimulation(seed, FaultSimulation.Bug.NONE);
        simulation.run();
        assertThat(simulation.invariants.accepted).isNotEmpty();
    }

    @ParameterizedTest
    @EnumSource(
            names = {"REPLY_BEFORE_COMMIT", "NO_LEASE", "FORGET_DEPENDENCY", "NO_START_DEADLINE", "AUDIT_NOT_STORED"})
    void aPlantedBugIsCaught(FaultSimulation.Bug bug) {
        String rule = switch (bug) {
            case REPLY_BEFORE_COMMIT -> "an accepted job was lost";
            case NO_LEASE -> "two attempts of a task run at once";
            case FORGET_DEPENDENCY -> "a task started before its dependency was done";
            case NO_START_DEADLINE -> "a job never ended";
            case AUDIT_NOT_STORED -> "what was done and what was audited differ";
            default -> throw new IllegalArgumentException();
        };
        assertThat(IntStream.rangeClosed(1, 400).anyMatch(seed -> breaks(new FaultSimulation(seed, bug), rule)))
                .as(rule)
                .isTrue();
    }

    @Test
    void aSeedAlwaysPlaysOutTheSame() {
        FaultSimulation one = new FaultSimulation(7, FaultSimulation.Bug.NONE);
        FaultSimulation other = new FaultSimulation(7, FaultSimulation.Bug.NONE);
        one.run();
        other.run();
        assertThat(other.events).isEqualTo(one.events);
        assertThat(other.store.jobs).isEqualTo(one.store.jobs);
    }

    static boolean breaks(FaultSimulation simulation, String rule) {
        try {
            simulation.run();
            return false;
        } catch (AssertionError e) {
            return e.getMessage().startsWith(rule);
        }
    }
}
