package org.dandori.cli.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.dandori.cli.InProcess;
import org.dandori.cli.Result;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlanCommandTest {
    @TempDir
    Path folder;

    @BeforeEach
    void writeFiles() throws IOException {
        Files.writeString(
                folder.resolve("lab.yaml"), "nodes: [{name: slow, memory: 2G}, {name: fast, speed: 4, memory: 2G}]");
        Files.writeString(
                folder.resolve("t.yaml"),
                "policy: heft\ntasks:\n- {id: a, run: x, work: 8}\n- {id: b, run: x, work: 8}\n");
    }

    private Result plan(String... more) {
        return InProcess.run(
                folder,
                Stream.concat(Stream.of("plan", "t.yaml", "--domain", "lab.yaml"), Stream.of(more))
                        .toArray(String[]::new));
    }

    @Test
    void printsTheTablesPolicysPlanAndABound() throws IOException {
        JsonNode plan = plan("--json").succeeded().json();

        assertThat(plan.get("makespan").asDouble()).isEqualTo(4);
        assertThat(plan.get("lowerBound").asDouble()).isEqualTo(4);
        assertThat(plan.get("tasks").get(1).toString())
                .isEqualTo("{\"id\":\"b\",\"node\":\"fast\",\"start\":2.0,\"finish\":4.0}");
        assertThat(plan("--chart", "p.html").succeeded().out())
                .contains("2 tasks end after 4s under heft. No schedule is shorter.");
        assertThat(Files.readString(folder.resolve("p.html"))).contains("<svg");
    }

    @Test
    void aPolicyWithoutAPlanOfItsOwnIsSimulated() {
        assertThat(plan("--policy", "ordered", "--json")
                        .succeeded()
                        .json()
                        .get("makespan")
                        .asDouble())
                .isCloseTo(8, within(0.1));
    }

    @Test
    void aTaskThatFitsNoNodeIsRefusedWithBothNumbers() throws IOException {
        Files.writeString(
                folder.resolve("t.yaml"), "tasks:\n- {id: a, run: x, after: b}\n- {id: b, run: x, memory: 3G}\n");

        assertThat(plan().exited(2).err()).contains("t.yaml, line 3", "'b' needs 3G", "is 2G");
        assertThat(plan("--budget", "1s", "--steps", "4").exited(2).err()).contains("not both");
    }

    @ParameterizedTest
    @ValueSource(strings = {"heft", "fifo"})
    void namesTheCardsThatATaskGets(String policy) throws IOException {
        assertThat(plan().succeeded().out()).doesNotContain("GPU");
        Files.writeString(
                folder.resolve("lab.yaml"),
                "nodes: [{name: n, cpus: 4, gpus: [{model: T4, memory: 16G, count: 2}, {model: A100, memory: 40G}]}]");
        Files.writeString(
                folder.resolve("t.yaml"),
                "[{id: large, run: x, gpuMemory: 20G}, {id: pair, run: x, gpus: 2}, {id: plain, run: x}]");

        assertThat(plan("--policy", policy).succeeded().out())
                .containsPattern("large +n +A100 ")
                .containsPattern("pair +n +2 x T4 ");
        assertThat(plan("--policy", policy, "--json").succeeded().json().findValues("gpuModels"))
                .hasToString("[[\"A100\"], [\"T4\",\"T4\"]]");
    }

    @Test
    void listsThePolicies() {
        assertThat(InProcess.run(folder, "policies", "--json")
                        .succeeded()
                        .json()
                        .findValuesAsText("name"))
                .contains("auto", "data", "best-of-three");
    }
}
