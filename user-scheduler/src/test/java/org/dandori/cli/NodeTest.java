package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The agent command as a real process: its identity, its death, its machine's owner and its limits. */
@Tag("system")
class NodeTest {
    private static final String TICKING = "echo $$ >>pids; while :; do echo >>ticks; sleep 0.02; done";

    private Lab lab;
    private Account admin;
    private Account desk;

    @BeforeEach
    void open(@TempDir Path root) throws IOException {
        lab = new Lab(root);
        admin = lab.admin();
        desk = lab.account("node-desk");
        lab.startManager();
    }

    @AfterEach
    void close() throws IOException {
        lab.close();
    }

    private String invite() {
        return admin.run("node", "invite").succeeded().line();
    }

    private JsonNode node() {
        return admin.run("nodes", "--json").succeeded().json().get(0);
    }

    private void awaitTicking() throws IOException {
        int before = lab.read("ticks").length();
        Lab.until(() -> assertThat(lab.read("ticks").length()).isGreaterThan(before + 25));
    }

    private void awaitStill() {
        AtomicInteger last = new AtomicInteger(-1);
        await().during(Duration.ofMillis(600))
                .atMost(Lab.PATIENCE)
                .until(() -> last.getAndSet(lab.read("ticks").length()) == last.get());
    }

    @Test
    void aKilledAgentTakesItsTasksAlongAndRejoinsWithoutAnInviteUntilItIsRemoved() throws Exception {
        Spawned agent = lab.startNode("desk", "--cpus", "3");
        lab.awaitNodes("desk");
        admin.submit("--", "sh", "-c", TICKING);
        awaitTicking();
        agent.kill();
        awaitStill();

        agent = desk.spawn("agent");
        awaitTicking();
        assertThat(node().get("cpus").asInt()).isEqualTo(3);
        assertThat(lab.read("pids")).hasLineCount(2);
        assertThat(desk.run("agent").exited(2).err()).contains("running already");
        assertThat(desk.run("stop").succeeded().err())
                .contains("The agent of desk goes on. 'kill " + agent.handle().pid() + "'")
                .doesNotContain("Nothing");
        agent.signal("TERM");
        agent.finish().exited(0);
        assertThat(desk.run("stop").succeeded().err()).contains("Nothing was running");
        agent = desk.spawn("agent");
        agent.awaitErr("joined as desk");
        admin.run("node", "remove", "desk").succeeded();
        agent.finish().exited(3);
        awaitStill();
        assertThat(desk.run("agent", "--name", "desk").exited(2).err()).contains("has not joined");
    }

    @Test
    void theOwnersLoadAndAPauseAtTheMachineFreezeTasks() throws Exception {
        admin.run(
                        "node",
                        "set",
                        "--everywhere",
                        "--max-load",
                        "0",
                        "--min-free-memory",
                        "0",
                        "--activity",
                        "false",
                        "--move-after",
                        "1h")
                .succeeded();
        desk.spawn("agent", "--join", invite(), "--name", "desk");
        lab.awaitNodes("desk");
        String job = admin.submit("--", "sh", "-c", TICKING);
        awaitTicking();

        assertThat(desk.run("node", "pause", "2h").succeeded().err()).contains("Paused desk");
        awaitStill();
        Lab.until(() -> assertThat(node().get("admission").asText()).isEqualTo("paused"));
        desk.run("node", "resume").succeeded();
        awaitTicking();

        Process owner = new ProcessBuilder("sh", "-c", "while :; do :; done").start();
        try {
            admin.run("node", "set", "desk", "--max-load", "0.3").succeeded();
            Lab.until(() -> assertThat(admin.run("why", job).out()).contains("other programs use"));
            awaitStill();
        } finally {
            owner.destroyForcibly();
        }
        admin.run("node", "set", "desk", "--max-load", "0").succeeded();
        awaitTicking();
        assertThat(lab.read("pids")).as("frozen and thawed, never restarted").hasLineCount(1);
    }

    @Test
    void aNodesStateIsSaidOnce() throws Exception {
        Spawned agent = lab.startNode("desk");
        lab.awaitNodes("desk");
        admin.run("node", "pause", "desk").succeeded();
        assertSaidOnce("paused");
        admin.run("node", "pause", "desk", "2h").succeeded();
        assertSaidOnce("paused", "for another");
        admin.run("node", "drain", "desk").succeeded();
        assertSaidOnce("drained");
        agent.kill();
        Lab.until(() -> assertThat(node().get("state").asText()).isEqualTo("down"));
        assertSaidOnce("down", "drained", "last heard");
    }

    private void assertSaidOnce(String... phrases) {
        for (Result shown : List.of(admin.run("nodes"), admin.run("nodes", "desk"))) {
            assertThat(phrases)
                    .allSatisfy(phrase -> assertThat(shown.succeeded().out()).containsOnlyOnce(phrase));
        }
    }

    @Test
    void aCpuQuotaShowsInTheNodesCpusAndSpeed() throws Exception {
        Path version1 = Path.of("/sys/fs/cgroup/cpu");
        boolean old = Files.exists(version1.resolve("cpu.cfs_quota_us"));
        Path group = (old ? version1 : version1.getParent())
                .resolve("slow-" + ProcessHandle.current().pid());
        boolean able = Files.isWritable(group.getParent());
        assertThat(able || !"true".equals(System.getenv("CI")))
                .as("needs root and cgroups")
                .isTrue();
        assumeTrue(able, "needs root and cgroups");

        Spawned agent = lab.startNode("desk");
        lab.awaitNodes("desk");
        double speed = node().get("speed").asDouble();
        agent.signal("TERM");
        agent.finish();
        Files.createDirectory(group);
        try {
            Files.writeString(group.resolve(old ? "cpu.cfs_quota_us" : "cpu.max"), "50000");
            agent = desk.spawnUnder(
                    List.of("sh", "-c", "echo $$ >\"$0\"/cgroup.procs && exec \"$@\"", group.toString()), "agent");
            agent.awaitErr("joined as");
            assertThat(node().get("cpus").asInt()).isEqualTo(1);
            assertThat(node().get("speed").asDouble()).isBetween(0.49 * speed, 0.51 * speed);
        } finally {
            agent.signal("TERM");
            agent.finish();
            Lab.until(() -> assertThat(group.toFile().delete()).isTrue());
        }
    }
}
