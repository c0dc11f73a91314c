package org.dandori.cli.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.dandori.cli.InProcess;
import org.dandori.cli.Result;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimulateCommandTest {
    private static final Path SAMPLES = Path.of(System.getProperty("dandori.root"), "samples", "scenarios");

    @TempDir
    Path folder;

    @BeforeEach
    void writeTable() throws IOException {
        Files.writeString(folder.resolve("t.yaml"), "tasks: [{id: '=1+{n}', each: {n: [1, 2]}, run: x, work: 10}]");
    }

    private Result simulate(String scenario, String... options) throws IOException {
        Files.writeString(folder.resolve("s.yaml"), scenario);
        return InProcess.run(
                folder,
                Stream.concat(Stream.of("simulate", "s.yaml"), Stream.of(options))
                        .toArray(String[]::new));
    }

    @Test
    void aSeedFixesTheRunAndSeedsDiffer() {
        String[] command = {
            "simulate", SAMPLES + "/shared-lab.yaml", "--policy", "auto", "--steps", "5", "--seeds", "1-2", "--json"
        };

        List<JsonNode> first = InProcess.run(folder, command).succeeded().json().findValues("jobs");

        assertThat(InProcess.run(folder, command).succeeded().json().findValues("jobs"))
                .isEqualTo(first);
        assertThat(first).hasSize(2).doesNotHaveDuplicates();
    }

    @Test
    void comparesPoliciesWithAndWithoutMoreNodesAndWritesEachRun() throws IOException {
        Result result = simulate(
                "{nodes: [{name: a}], jobs: [{table: t.yaml}]}",
                "--policy",
                "genetic:population=4,replicas=0,fifo",
                "--more",
                "a=1",
                "--out",
                "out");

        assertThat(result.succeeded().out())
                .containsPattern("genetic:population=4,replicas=0 +20.00s +2.000")
                .containsPattern("fifo \\+ a=1 +10.00s +1.000");
        assertThat(Files.readAllLines(folder.resolve("out/runs.csv"))).hasSize(5);
        assertThat(folder.resolve("out/fifo-seed-1.csv")).content().contains("'=1+2");
        assertThat(folder.resolve("out/fifo-seed-1.html")).content().contains("<svg");
    }

    @Test
    void quotasAndLateNodesCount() throws IOException {
        JsonNode result = simulate("""
                nodes: [{name: a, cpus: 2}]
                users: [{name: ana, maxCpus: 1}]
                jobs: [{table: t.yaml, user: ana}]
                events: [{what: join, at: 1m}]
                """, "--json").succeeded().json();

        assertThat(result.at("/policies/0/makespan").asDouble()).isCloseTo(80, within(0.1));
    }

    @Test
    void aJobThatCanNeverEndSaysWhy() throws IOException {
        Result result = simulate("{nodes: [{name: a}], jobs: [{table: t.yaml}], events: [{what: fail, at: 1s}]}");

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).contains("never ends");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            jobs: [{table: gone.yaml}]                                          | gone.yaml
            jobs: [{table: t.yaml, cuont: 2}]                                   | count
            jobs: [{table: t.yaml, every: 1m}]                                  | needs 'count'
            jobs: [{table: t.yaml, count: 2000000}]                             | at most
            jobs: [{table: t.yaml, policy: hefty}]                              | did you mean heft
            jobs: [{table: t.yaml}], events: [{what: fail, nodes: z*, at: 1s}]  | no node or group
            jobs: [{table: t.yaml}], events: [{what: fail, nodes: "a, z", at: 1s}] | called 'z'
            jobs: [{table: t.yaml}], events: [{what: owner, every: 1h}]         | 'for'
            """)
    void badScenariosNameTheirFault(String part, String complaint) throws IOException {
        Result result = simulate("{nodes: [{name: a}], " + part + "}");

        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).contains(complaint);
    }
}
