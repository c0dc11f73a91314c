package org.dandori.releases;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Spawned;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A {@code kill -9} at each step of an upgrade, with a task running. Every JVM of the node waits at its start until the
 * test lets it go, which holds the upgrade at the rehearsal, and between two builds.
 */
@Tag("system")
class UpgradeCrashTest {
    private static final String PAUSED = "vm.paused.";

    private UpgradeLab site;
    private Lab lab;
    private Account admin;
    private Account node;
    private String installed;
    private Spawned manager;
    private Spawned agent;
    private String job;

    @BeforeEach
    void open(@TempDir Path root) throws IOException {
        site = new UpgradeLab(root);
        lab = site.lab;
        admin = site.admin;
        manager = lab.startManager();
        node = lab.account("node").with("JAVA_TOOL_OPTIONS", "-XX:+UnlockDiagnosticVMOptions -XX:+PauseAtStartup");
        installed = site.buildWith("old", "");
        agent = site.join(node, installed);
        release(nextJvm());
        site.awaitOutdated();
        job = site.startCounter();
    }

    @AfterEach
    void close() throws IOException {
        site.close();
    }

    private List<Long> paused() throws IOException {
        try (Stream<Path> files = Files.list(lab.work())) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> name.startsWith(PAUSED))
                    .map(name -> Long.valueOf(name.substring(PAUSED.length())))
                    .toList();
        }
    }

    private long nextJvm() throws IOException {
        Lab.until(() -> assertThat(paused()).as("%s", agent).hasSize(1));
        return paused().get(0);
    }

    private void release(long jvm) throws IOException {
        Files.delete(lab.work().resolve(PAUSED + jvm));
    }

    private void kill(long jvm) throws IOException {
        ProcessHandle.of(jvm).ifPresent(ProcessHandle::destroyForcibly);
        release(jvm);
    }

    private void awaitSwitch() throws IOException {
        assertThat(nextJvm()).isEqualTo(agent.handle().pid());
    }

    private void killManager() throws Exception {
        manager.kill();
        manager = lab.startManager();
    }

    private void killAgent() throws Exception {
        agent.kill();
        for (long jvm : paused()) {
            kill(jvm);
        }
        agent = node.spawnFrom(installed, "agent");
        release(nextJvm());
    }

    private void awaitStarts(int starts) {
        Lab.until(() -> assertThat(lab.read("starts").lines()).as("%s", agent).hasSize(starts));
    }

    @Test
    void theTaskIsNotDisturbedByAKillOfTheCommandTheManagerOrTheRehearsal() throws Exception {
        Spawned command = admin.spawn("node", "upgrade");
        kill(nextJvm());
        assertThat(command.finish().exited(3).err()).contains("the new build does not start there");

        // The order has left, and the agent has not read it.
        agent.signal("STOP");
        command = admin.spawn("node", "upgrade");
        site.awaitStage("preparing");
        command.kill();
        killManager();
        agent.signal("CONT");

        long rehearsal = nextJvm();
        killManager();
        lab.awaitNodes("ws");
        release(rehearsal);

        awaitSwitch();
        assertThat(admin.run("why", job).out()).contains("ws is being upgraded");
        killManager();
        release(agent.handle().pid());
        site.awaitUpgraded();

        killManager();
        site.finishCounter(job, 1);
        site.awaitUpgraded();
    }

    @Test
    void aBuildThatFindsNoManagerGoesBackInTime() throws Exception {
        admin.spawn("node", "upgrade", "--timeout", "3s");
        release(nextJvm());
        awaitSwitch();
        manager.kill();
        release(agent.handle().pid());
        agent.awaitErr("the new build did not join within 3s; going back");
        release(nextJvm());
        lab.startManager();
        site.awaitStage("failed");
        assertThat(site.build().get("progress").asText()).contains("rolled back");
        site.finishCounter(job, 1);
    }

    @Test
    void aKillOfTheAgentCostsWhatItDoesAtAnyOtherTime() throws Exception {
        agent.signal("STOP");
        admin.spawn("node", "upgrade");
        site.awaitStage("preparing");
        killAgent();
        awaitStarts(2);

        // The upgrade has gone on to its rehearsal by itself.
        nextJvm();
        killAgent();
        awaitStarts(3);

        release(nextJvm());
        awaitSwitch();
        killAgent();
        awaitStarts(4);
        site.awaitStage("failed");
        assertThat(site.build().get("progress").asText()).contains("ended during the switch");

        admin.spawn("node", "upgrade");
        release(nextJvm());
        awaitSwitch();
        release(agent.handle().pid());
        Lab.until(() -> assertThat(agent.err()).containsPattern("(?s)handing 1 task.*joined as ws"));
        killAgent();
        // The installed build starts the one that the upgrade chose.
        release(nextJvm());
        awaitStarts(5);
        site.awaitUpgraded();

        List<Long> earlier =
                lab.read("starts").lines().limit(4).map(Long::valueOf).toList();
        Lab.until(() -> assertThat(earlier)
                .noneMatch(pid -> ProcessHandle.of(pid)
                        .flatMap(each -> each.info().command())
                        .isPresent()));
        site.finishCounter(job, 5);
    }
}
