package org.dandori.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manager and one node on this side of a slow line, and three nodes beyond it. No groups are declared. */
@Tag("system")
class SlowLinkTest {
    @Test
    void aFileThatManyNeedCrossesOnceAndTasksRunNearTheirData(@TempDir Path root) throws IOException {
        try (Islands islands = new Islands(root)) {
            Host near = islands.host("near");
            Host[] far = {islands.host("far1"), islands.host("far2"), islands.host("far3")};
            islands.network.putFar(50, far);
            islands.join(near, Map.of());
            for (Host host : far) {
                islands.join(host, Map.of());
            }
            String digest = islands.writeRandom("common.bin", 20);
            islands.lab.awaitNodes("near", "far1", "far2", "far3");
            islands.run("""
                    - id: sum-{n}
                      each: {n: [far1, far2, far3]}
                      run: sha256sum < common.bin > {n}.sum
                      inputs: [common.bin]
                      outputs: ["{n}.sum"]
                      requires: {node: "{n}"}
                    """).succeeded();
            assertThat(far)
                    .allSatisfy(host ->
                            assertThat(islands.lab.read(host.name() + ".sum")).startsWith(digest));
            // Each far node is also sent a probe of 2 MB.
            assertThat(islands.network.bytesSentFar()).isBetween(20L << 20, 39L << 20);

            String make = "mkdir -p " + islands.lab.work() + " && head -c %d /dev/zero > " + islands.lab.work() + "/%s";
            near.run(make.formatted(20_000_000, "here"));
            far[1].run(make.formatted(21_000_000, "there"));
            long before = islands.network.bytesSentFar();
            JsonNode tasks = islands.run("""
                    files: {here: {on: [near]}, there: {on: [far2]}}
                    tasks:
                    - {id: "{f}", each: {f: [there, here]}, run: "wc -c < {f} > {f}.size", inputs: ["{f}"], outputs: ["{f}.size"]}
                    """, "--json").succeeded().json().get("tasks");
            assertThat(tasks.findValues("nodes").toString()).isEqualTo("[[\"far2\"], [\"near\"]]");
            assertThat(islands.lab.read("there.size")).isEqualTo("21000000\n");
            assertThat(islands.network.bytesSentFar() - before).isLessThan(10L << 20);
        }
    }
}
