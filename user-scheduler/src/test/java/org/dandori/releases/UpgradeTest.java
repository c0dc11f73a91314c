package org.dandori.releases;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Result;
import org.dandori.cli.Spawned;
import org.dandori.cli.Window;
import org.dandori.hosts.Tools;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real agents that change their build under running tasks. */
@Tag("system")
class UpgradeTest {
    /** Each task says that it is there, and then waits for the upgrade to be over. */
    private static final String TABLE = """
            defaults: {setup: 'meet() { touch @/there-$DANDORI_TASK; until test -e @/finish; do sleep 0.2; done; }'}
            tasks:
              - {id: status, run: 'echo out; echo err >&2; meet; echo put; echo or >&2; exit 7'}
              - {id: signal, run: 'meet; kill -USR1 $$'}
              - {id: in-place, inputs: [in], outputs: [here], run: 'cat in >here; echo {\\"n\\":1} >$DANDORI_METRICS; meet; echo end >>here'}
              - {id: private, folder: private, inputs: [in], outputs: [apart], run: 'cat in >apart; meet; echo end >>apart'}
              - {id: undone, outputs: [earlier], run: 'echo half >earlier; meet; exit 1'}
              - {id: edited, inputs: [changing], outputs: [doubted], run: 'cat changing >doubted; meet'}
              - {id: memory, memory: 30M, run: 'meet; exec tail /dev/zero'}
              - {id: long, env: {DANDORI_LOG_LIMIT: 1K}, run: 'seq 100000; meet; echo last'}
              - {id: held, run: 'meet'}
              - {id: saves, migrate: checkpoint, run: 'cd $DANDORI_CHECKPOINT_DIR; cat n || { echo saved >n; meet; exit 85; }'}
              - {id: image, migrate: snapshot, run: 'meet; exit 6'}
              - {id: parent, run: 'dandori spawn --wait -- "touch @/child; until test -e @/finish; do sleep 0.2; done"'}
              - {id: mpi, ranks: 2, run: 'mpirun sh @/rank.sh'}
              - {id: tied, run: 'exec setpriv --pdeathsig TERM sh @/tied.sh'}
            """;

    private UpgradeLab site;
    private Lab lab;
    private Account admin;

    @BeforeEach
    void open(@TempDir Path root) throws IOException {
        Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwxr-xr-x"));
        site = new UpgradeLab(root);
        lab = site.lab;
        admin = site.admin;
    }

    @AfterEach
    void close() throws IOException {
        site.close();
    }

    @Test
    void tasksOfEveryKindGoOnInTheNewBuild() throws Exception {
        Tools.requireRootAnd("tmux", "mpirun", "setpriv");
        lab.startManager();
        Account node = lab.account("node");
        String installed = site.buildWith("old", "");
        Spawned agent = site.join(node, installed, "--cpus", "24");
        site.awaitOutdated();
        assertThat(admin.run("nodes").out()).contains("outdated");
        lab.write("in", "begin\n");
        lab.write("earlier", "whole\n");
        lab.write("changing", "1\n");
        lab.write(
                "rank.sh",
                "touch there-$DANDORI_RANK; until test -e finish; do sleep 0.2; done; echo rank $DANDORI_RANK\n");
        lab.write(
                "tied.sh",
                "trap 'exit 0' TERM; touch there-tied-$DANDORI_ATTEMPT; until test -e finish; do sleep 0.2; done; echo whole\n");
        lab.write("table.yaml", TABLE.replace("@", lab.work().toString()));
        String job = admin.submit("table.yaml");
        String timed = admin.submit(
                "--timeout", "1h", "--", "sleep 3; touch there-timed; until test -e finish; do sleep 0.2; done");
        lab.write("step.sh", "touch there-step; until test -e finish; do sleep 0.2; done; echo step $SLURM_PROCID\n");
        lab.write("batch.sh", "#!/bin/sh\nsrun sh step.sh && srun echo next\n");
        String batch = admin.run("sbatch", "--parsable", "-o", "batch.out", "batch.sh")
                .succeeded()
                .line();
        Window window = new Window(lab);
        try {
            window.start("bash --norc");
            window.type("dandori run --tty -- bash --norc", "Enter");
            Lab.until(() -> assertThat(window.screen()).contains("has a terminal on ws"));
            window.type("kept=41; echo $((kept + 1))", "Enter");
            Lab.until(() -> assertThat(window.screen()).contains("\n42\n"));
            Lab.until(
                    () -> assertThat(arrivals()).as(admin.run("why", job).out()).hasSize(16));
            Lab.until(() -> assertThat(lab.work().resolve("child")).exists());
            admin.run("suspend", job + "/held").succeeded();
            lab.write("changing", "2\n");

            Result upgrade = admin.run("node", "upgrade", "--json").succeeded();
            assertThat(upgrade.json().findValuesAsText("result")).containsExactly("upgraded");
            assertThat(agent.handle().isAlive()).isTrue();
            assertThat(agent.err()).contains("handing 19 tasks over");

            window.type("echo $((kept + 2))", "Enter");
            Lab.until(
                    () -> assertThat(window.screen()).containsOnlyOnce("\n42\n").containsOnlyOnce("\n43\n"));
            window.type("exit 5", "Enter");
            admin.awaitJob("4", "failed");
            assertThat(admin.status("4").findValuesAsText("exit")).contains("5");
        } finally {
            window.tmux("kill-server");
        }
        Lab.until(() -> assertThat(arrivals()).hasSize(17));
        lab.write("finish", "");
        admin.awaitJob(batch, "done");
        assertThat(lab.read("batch.out")).isEqualTo("step 0\nnext\n");
        admin.awaitJob(timed, "done");
        assertThat(admin.run("results", timed, "--json")
                        .json()
                        .findValue("seconds")
                        .asDouble())
                .isGreaterThan(3);
        admin.awaitTask(job, "parent", "done");
        assertThat(admin.task(job, "held").get("state").asText()).isEqualTo("suspended");
        admin.run("resume", job).succeeded();
        admin.run("wait", job).exited(1);
        assertResults(job);
        assertThat(admin.run("audit").out())
                .containsPattern("upgrade nodes.*ws")
                .containsPattern("finish upgrade +ws");

        // The installed copy is still the old one.
        agent.handle().destroy();
        agent.finish();
        node.spawnFrom(installed, "agent").awaitErr("joined as ws");
        assertThat(admin.run("node", "upgrade").succeeded().err()).contains("ws runs the manager's build");
        JsonNode again = admin.run("run", "table.yaml", "--only", "in-place", "--only", "edited", "--json")
                .succeeded()
                .json();
        assertThat(again.get("tasks").findValuesAsText("reused")).containsExactly("true", "false");
    }

    private List<Path> arrivals() throws IOException {
        try (Stream<Path> files = Files.list(lab.work())) {
            return files.filter(file -> file.getFileName().toString().startsWith("there-"))
                    .toList();
        }
    }

    private void assertResults(String job) throws IOException {
        for (JsonNode task : admin.status(job).get("tasks")) {
            String id = task.get("id").asText();
            assertThat(task.get("attemptCount").asInt()).as(id).isEqualTo(id.equals("tied") ? 2 : 1);
            assertThat(task.get("state").asText())
                    .as("%s", task)
                    .isEqualTo(
                            List.of("status", "signal", "undone", "memory", "image")
                                            .contains(id)
                                    ? "failed"
                                    : "done");
        }
        assertThat(admin.task(job, "status").get("exit").asInt()).isEqualTo(7);
        assertThat(admin.task(job, "signal").get("signal").asText()).matches("10|(SIG)?USR1");
        assertThat(admin.task(job, "image").get("exit").asInt()).isEqualTo(6);
        assertThat(admin.run("status", job + "/private").out()).doesNotContain("reused", "undeclared");
        assertThat(admin.run("origin", "apart", "--json").succeeded().out()).contains("\"in\"");
        Result logs = admin.run("logs", job + "/status");
        assertThat(logs.out()).isEqualTo("out\nput\n");
        assertThat(logs.err()).contains("err\nor\n");
        assertThat(lab.read("here") + lab.read("apart") + lab.read("earlier"))
                .isEqualTo("begin\nend\nbegin\nend\nwhole\n");
        assertThat(admin.run("results", job, "--json").out()).containsPattern("\"n\" ?: ?1");
        assertThat(admin.run("status", job + "/edited").out()).contains("changed while it ran");
        assertThat(admin.run("status", job + "/memory").out()).contains("30M");
        assertThat(admin.run("logs", job + "/long").out())
                .contains("left out here")
                .endsWith("100000\nlast\n");
        assertThat(admin.run("logs", job + "/saves").out()).isEqualTo("saved\n");
        assertThat(admin.run("logs", job + "/mpi").out().lines()).containsExactlyInAnyOrder("rank 0", "rank 1");
        assertThat(admin.run("logs", job + "/tied").out()).isEqualTo("whole\n");
    }

    @Test
    void aBuildThatFailsIsRolledBackUnderItsTasks() throws Exception {
        // The rehearsal does not load this class, and the agent does.
        String broken = site.buildWith("org/dandori/agent/AgentHandover.class", "not a class");
        admin.spawnFrom(broken, "domain", "start", "--foreground", "--listen", "127.0.0.1:0", "--no-local-node")
                .awaitErr("is running");
        Spawned agent = site.join(lab.account("node"), System.getProperty("java.class.path"));
        site.awaitOutdated();
        String before = site.build().get("id").asText();
        String job = site.startCounter();

        assertThat(admin.run("node", "upgrade", "ws").exited(3).err())
                .contains("ws: not upgraded: rolled back, as the new build failed: java.lang.ClassFormatError");
        assertThat(site.build().get("id").asText()).isEqualTo(before);
        assertThat(admin.run("nodes").out()).contains("upgrade failed");
        assertThat(admin.run("audit").out()).containsPattern("fail upgrade +ws");
        assertThat(agent.handle().isAlive()).isTrue();

        site.finishCounter(job, 1);
    }

    @Test
    void anAgentOfTheFirstReleaseIsEmptiedAndTakesTasksAgainOnceRestarted() throws Exception {
        lab.startManager();
        Account node = lab.account("node");
        Spawned agent = site.join(node, FirstRelease.classPath(), "--cpus", "2");
        site.awaitOutdated();
        String job = site.startCounter();
        Spawned command = admin.spawn("node", "upgrade");
        site.awaitStage("draining");
        String waiting = admin.submit("--", "true");
        Lab.until(() -> assertThat(admin.run("why", waiting).out()).contains("being upgraded", "they finish first"));

        site.finishCounter(job, 1);
        assertThat(command.finish().exited(3).err()).contains("its agent can now be restarted");
        assertThat(admin.status(waiting).get("state").asText()).isEqualTo("waiting");
        agent.handle().destroy();
        agent.finish();
        node.spawn("agent");
        admin.awaitJob(waiting, "done");
        site.awaitUpgraded();
    }
}
