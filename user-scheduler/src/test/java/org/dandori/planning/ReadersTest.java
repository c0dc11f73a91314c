package org.dandori.planning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.dandori.simulator.Worlds.domain;
import static org.dandori.simulator.Worlds.table;

import org.dandori.internal.format.value.Document;
import org.dandori.internal.text.InputException;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReadersTest {
    private static final String WORKFLOW = """
            {"name": "w", "schemaVersion": "1.5", "workflow": {
              "specification": {
                "tasks": [{"id": "a", "name": "cut_ID01", "children": ["b"], "outputFiles": ["f"]},
                          {"id": "b", "name": "sum_2", "parents": [], "inputFiles": ["f"]}],
                "files": [{"id": "f", "sizeInBytes": 70}]},
              "execution": {"tasks": [{"id": "b", "runtimeInSeconds": 0}, {"id": "a", "runtimeInSeconds": 2.5}]}}}
            """;

    @ParameterizedTest
    @CsvSource({
        "1000, 1000",
        "2K, 2048",
        "1.5 MB/s, 1572864",
        "100 Mbit/s, 12500000",
        "1Gbps, 125000000",
        "8mbit, 1000000",
        "8 Mbit / sec, 1000000",
        "8\u00A0Mbit/s, 1000000",
        "2 KBps, 2048",
        "2 KB/sec, 2048",
        "8 Mb/s, 1000000"
    })
    void readsABandwidthInBytesOrBits(String typed, double bytes) {
        assertThat(domain("nodes: [{name: n, count: 2, bandwidth: " + typed + "}]")
                        .bandwidth("n-1", "n-2"))
                .isEqualTo(bytes);
    }

    @Test
    void aListOfNamesMayLackItsBrackets() {
        DescribedDomain domain = domain("""
                nodes:
                  - name: a
                    group: x
                    labels: matlab, gpu
                  - {name: b, group: y}
                links:
                  - between: x,y
                    bandwidth: 5
                """);

        assertThat(domain.nodes().get(0).labels()).containsExactly("matlab", "gpu");
        assertThat(domain.bandwidth("a", "b")).isEqualTo(5);
    }

    @ParameterizedTest
    @ValueSource(strings = {"name:\u00A0lab\nnodes: []", "nodes:\n- name: a\n  speed:\u00A02\n  cpus: 2"})
    void aNoBreakSpaceAfterAColonIsNamed(String yaml) {
        assertThatThrownBy(() -> domain(yaml)).hasMessageContaining("no-break space");
    }

    @Test
    void aLinkCapsOnlyWhatCrossesIt() {
        DescribedDomain domain = domain(
                "{nodes: [{name: a, count: 2, group: x}, {name: b, group: y}], links: [{between: [x, y], bandwidth: 5}]}");

        assertThat(domain.bandwidth("b", "a-1")).isEqualTo(5);
        assertThat(domain.bandwidth("a-2", "a-1")).isInfinite();
        assertThat(domain.sharedLink("a-1", "b")).isNotNull().isEqualTo(domain.sharedLink("a-2", "b"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "nodes: []|at least one node",
                "nodes: [{name: a}, {name: a}]|already a node",
                "nodes: [{name: a, speed: 0}]|above 0",
                "nodes: [{name: a, bandwidth: 100Mb}]|write 100Mbit/s or 100MB/s",
                "nodes: [{name: a, sped: 1}]|did you mean",
                "nodes: [{name: a, memory: 4}]|unit",
                "nodes: [{name: a, count: 9999999}]|at most",
                "{nodes: [{name: a, group: g}], links: [{between: [g, h], bandwidth: 1}]}|no node is in the group"
            })
    void refusesABadDomainByLine(String yaml, String cause) {
        assertThatThrownBy(() -> domain(yaml))
                .isInstanceOf(InputException.class)
                .hasMessageContainingAll("line 1", cause);
    }

    @Test
    void readsARecordedWorkflow() {
        TaskTable table = WfFormat.from(Document.parse(WORKFLOW, "w.json"));

        assertThat(table.tasks()).extracting(Task::kind).containsExactly("cut", "sum");
        assertThat(table.tasks()).extracting(Task::work).containsExactly(2.5, 0.0);
        assertThat(table.tasks().get(1).after()).containsExactly("a");
        assertThat(table.files().get("f").size()).isEqualTo(70);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "\"parents\": []|\"children\": [\"a\"]|cycle",
                "[\"b\"]|[\"c\"]|no task 'c'",
                "\"b\", \"run|\"c\", \"run|no run time",
                "specification|tasks|version 1.5"
            })
    void refusesABrokenWorkflow(String good, String bad, String cause) {
        assertThatThrownBy(() -> WfFormat.from(Document.parse(WORKFLOW.replace(good, bad), "w.json")))
                .isInstanceOf(InputException.class)
                .hasMessageContainingAll("w.json", cause);
    }
}
