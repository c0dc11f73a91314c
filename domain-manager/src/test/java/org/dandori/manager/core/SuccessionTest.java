package org.dandori.manager.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.job.State;
import org.dandori.manager.core.input.Event;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SuccessionTest {
    /** {@code -Ddandori.seeds=1-10000} runs other seeds than the usual. */
    @Test
    void twoManagersNeverBothStartTasks() {
        String[] range = System.getProperty("dandori.seeds", "1-60").split("-", -1);
        Map<String, List<Long>> failures = new TreeMap<>();
        int managers = 0;
        for (long seed = Long.parseLong(range[0]); seed <= Long.parseLong(range[range.length - 1]); seed++) {
            try {
                managers += new SuccessionSimulation(seed, SuccessionSimulation.Bug.NONE).run();
            } catch (AssertionError e) {
                failures.computeIfAbsent(e.getMessage(), key -> new ArrayList<>())
                        .add(seed);
            }
        }
        System.out.printf("seeds %s: %d managers%n", String.join("-", range), managers);
        assertThat(failures).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"NO_DOUBT", "NO_WAIT", "NO_CALLS"})
    void eachPartOfTheRuleIsNeeded(SuccessionSimulation.Bug bug) {
        assertThatThrownBy(() -> IntStream.range(0, 100).forEach(seed -> {
                    try {
                        new SuccessionSimulation(seed, bug).run();
                    } catch (AssertionError e) {
                        if (e.getMessage().contains("two managers")) {
                            throw e;
                        }
                    }
                }))
                .hasMessageContaining("two managers");
    }

    @Test
    void aManagerThatWasAwayAndHearsFromNoNodeSaysWhyItWaits() {
        Rig rig = new Rig().node("own", Inventories.dedicated(true)).node("ws", Inventories.dedicated(false));
        rig.tell(new Event.BackingUp());
        rig.run(30);
        rig.unplug("ws");
        rig.restartManager();
        String job = rig.submit("ada", Rig.task("t", 1).build());
        rig.run(600);
        assertThat(rig.begun).isEmpty();
        assertThat(rig.why(job, "t")).contains("no node has reached this manager", "dandori domain resume");

        rig.tell(new Event.OnlyManager());
        rig.run(600);
        assertThat(rig.job(job).state()).isEqualTo(State.DONE);
        assertThat(rig.ask("ada", new DomainRequest.GetOverview()).notices()).isEmpty();
    }

    @Test
    void aDomainWithoutABackupNeverWaits() {
        Rig rig = new Rig().node("own", Inventories.dedicated(true)).node("ws", Inventories.dedicated(false));
        rig.run(30);
        rig.unplug("ws");
        rig.restartManager();
        rig.submit("ada", Rig.task("t", 1).build());
        assertThat(rig.begun).hasSize(1);
    }
}
