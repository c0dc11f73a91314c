package org.dandori.policies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.dandori.simulator.Worlds.domain;
import static org.dandori.simulator.Worlds.table;
import static org.dandori.simulator.Worlds.task;

import java.util.Map;
import java.util.stream.Collectors;
import org.dandori.policy.Budget;
import org.dandori.policy.Claim;
import org.dandori.policy.Target;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;

class OrderedTest {
    private static Map<String, Target> targets(String nodes, Task.Builder... tasks) {
        return Policies.create("ordered")
                .decide(Jobs.view(table(tasks), domain("nodes: " + nodes), Budget.steps(0)))
                .claims()
                .stream()
                .collect(Collectors.toMap(Claim::task, Claim::target));
    }

    @Test
    void takesTheSmallestOrdersAndGivesTheMostWorkTheFastestNode() {
        assertThat(targets(
                        "[{name: slow}, {name: fast, speed: 2}]",
                        task("late", 99).order(3),
                        task("light", 1).order(1),
                        task("heavy", 5).order(2)))
                .isEqualTo(Map.of("light", Target.node("slow"), "heavy", Target.node("fast")));
    }

    @Test
    void whereSpeedsOrWorkAreEqualTheMostMemoryGetsTheLargestNode() {
        Map<String, Target> expected = Map.of("lean", Target.node("small"), "fat", Target.node("large"));

        assertThat(targets(
                        "[{name: small, memory: 1G, speed: 1.01}, {name: large, memory: 8G}]",
                        task("lean", 9),
                        task("fat", 1).memoryWeight(2)))
                .isEqualTo(expected);
        assertThat(targets(
                        "[{name: small, memory: 1G, speed: 4}, {name: large, memory: 8G}]",
                        task("lean", 1),
                        task("fat", 1).memoryWeight(2)))
                .isEqualTo(expected);
    }

    @Test
    void eachFreeCpuCountsAsANodeUnlessTasksAreExclusive() {
        String nodes = "[{name: slow}, {name: fast, speed: 2, cpus: 2}]";

        assertThat(targets(nodes, task("a", 3), task("b", 2), task("c", 1)))
                .containsEntry("b", Target.node("fast"))
                .hasSize(3);
        assertThat(targets(
                        nodes,
                        task("a", 3).exclusive(true),
                        task("b", 2).exclusive(true),
                        task("c", 1).exclusive(true)))
                .isEqualTo(Map.of("a", Target.node("fast"), "b", Target.node("slow")));
    }

    @Test
    void aHeavyTaskDoesNotCrowdALightOneOutOfItsOnlyNode() {
        assertThat(targets(
                        "[{name: slow}, {name: fast, speed: 2, gpus: 1}]",
                        task("gpu", 1).gpus(1),
                        task("heavy", 9)))
                .isEqualTo(Map.of("gpu", Target.node("fast"), "heavy", Target.node("slow")));
    }
}
