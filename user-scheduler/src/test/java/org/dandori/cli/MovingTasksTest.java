package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.dandori.agent.saving.Criu;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A task is drained to a second node, parked, kept through the manager's death, and resumed on a third. */
@Tag("system")
class MovingTasksTest {
    @TempDir
    Path root;

    private static long lines(Lab lab) throws IOException {
        return lab.read("progress").lines().count();
    }

    private static void awaitProgress(Lab lab) throws IOException {
        long before = lines(lab);
        Lab.until(() -> assertThat(lines(lab)).isGreaterThan(before));
    }

    /** Takes the task through three nodes, and returns its job while it runs on the last. */
    private static String travel(Lab lab, String table) throws Exception {
        Account admin = lab.admin();
        Spawned manager = lab.startManager();
        lab.startNode("first");
        lab.awaitNodes("first");
        JsonNode node = admin.run("nodes", "--json").succeeded().json().get(0);
        boolean able = !table.contains("snapshot") || node.path("snapshots").asBoolean();
        assertThat(able || !"true".equals(System.getenv("CI")))
                .as("needs root and CRIU")
                .isTrue();
        assumeTrue(able, "needs root and CRIU");
        lab.startNode("second");
        lab.awaitNodes("second");
        admin.run("node", "drain", "second").succeeded();
        String job = admin.submitTable(table);
        awaitProgress(lab);
        admin.run("node", "resume", "second").succeeded();

        admin.run("node", "drain", "first").succeeded();
        Lab.until(() ->
                assertThat(admin.task(job, "count").get("nodes").toString()).contains("second"));
        awaitProgress(lab);

        admin.run("node", "drain", "second").succeeded();
        admin.awaitTask(job, "count", "suspended");
        Lab.until(() -> assertThat(admin.run("nodes", "--json").json().findValuesAsText("admission"))
                .containsOnly("drained"));
        manager.kill();
        lab.startManager();
        assertThat(admin.task(job, "count").get("state").asText()).isEqualTo("suspended");

        long parked = lines(lab);
        lab.startNode("third");
        Lab.until(() -> assertThat(lines(lab)).isGreaterThan(parked));
        return job;
    }

    @Test
    void theCheckpointingSampleEndsWithTheRightAnswerAndNoBlockRepeated() throws Exception {
        try (Lab lab = new Lab(root)) {
            Files.copy(
                    Path.of(System.getProperty("dandori.root"), "samples/checkpoint/Primes.java"),
                    lab.work().resolve("Primes.java"));
            String job = travel(lab, """
                    tasks:
                      - id: count
                        run: java Primes.java 50 2>>progress >answer
                        migrate: checkpoint
                    """);
            lab.admin().run("wait", job).succeeded();
            assertThat(lab.read("answer")).isEqualTo("234954223 primes below 5000000000\n");
            List<String> blocks = lab.read("progress").lines().toList();
            assertThat(blocks.stream().map(line -> Integer.valueOf(line.split(" ", 3)[1])))
                    .isEqualTo(IntStream.rangeClosed(1, 50).boxed().toList());
            assertThat(blocks.stream().map(line -> line.split(" on ", 2)[1]).distinct())
                    .containsExactly("first", "second", "third");
        }
    }

    @Test
    void aSnapshotThatCannotBeRestoredLeavesNoHalfWrittenOutputAndTheLossIsTold() throws Exception {
        assumeTrue(Criu.find().filter(Criu::works).isPresent(), "needs root and CRIU");
        try (Lab lab = new Lab(root)) {
            Account admin = lab.admin();
            String job = admin.submit(
                    "--migrate",
                    "snapshot",
                    "--outputs",
                    "out",
                    "--",
                    "exec 4>>$DANDORI_ATTEMPT.held; echo begun >>out; echo >>progress; until [ -e end ]; do sleep 0.05; done");
            Lab.until(() -> assertThat(lines(lab)).isPositive());
            admin.run("suspend", job).succeeded();
            Lab.until(() -> assertThat(admin.run("status", job + "/1").out()).contains("saved"));
            Files.delete(lab.work().resolve("1.held"));
            lab.write("end", "");
            admin.run("resume", job).succeeded();
            assertThat(admin.run("wait", job).succeeded().err()).contains("started afresh and lost");
            assertThat(lab.read("out")).isEqualTo("begun\n");
            assertThat(admin.run("status", job + "/1").out()).contains("of work lost", "1.held");
        }
    }

    @Test
    void anUnmodifiedProgramCountsOnFromItsSnapshot() throws Exception {
        try (Lab lab = new Lab(root)) {
            String job = travel(lab, """
                    tasks:
                      - id: count
                        run: n=0; until [ -e end ]; do n=$((n + 1)); echo $n >>progress; echo $n; sleep 0.05; done; echo $n >answer
                        migrate: snapshot
                    """);
            lab.write("end", "");
            JsonNode task = lab.admin()
                    .run("wait", job, "--json")
                    .succeeded()
                    .json()
                    .get("tasks")
                    .get(0);
            assertThat(task.get("nodes").toString()).contains("third");
            int counted = Integer.parseInt(lab.read("answer").strip());
            assertThat(lab.read("progress").lines().map(Integer::valueOf))
                    .isEqualTo(IntStream.rangeClosed(1, counted).boxed().toList());
            assertThat(lab.admin().run("logs", job).succeeded().out()).isEqualTo(lab.read("progress"));
            assertThat(lab.admin().run("logs", "-f", job).succeeded().out()).isEqualTo(lab.read("progress"));
        }
    }
}
