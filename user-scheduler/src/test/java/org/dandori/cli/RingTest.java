package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ring policy with real agents that pass tokens to each other. */
@Tag("system")
class RingTest {
    private static final String GATED =
            "echo $DANDORI_TASK $DANDORI_NODE >>starts; until [ -e go ]; do sleep 0.1; done";

    private Lab lab;
    private Account admin;

    @BeforeEach
    void open(@TempDir Path root) throws IOException {
        lab = new Lab(root);
        admin = lab.admin();
        lab.startManager("--lease", "10s");
    }

    @AfterEach
    void close() throws IOException {
        lab.close();
    }

    private Spawned node(String name, String group) throws IOException {
        return lab.startNode(name, "--cpus", "1", "--speed", "1", "--group", group);
    }

    private String submit(int tasks) {
        return admin.submit("--policy", "ring", "--array", "1-" + tasks, "--", "sh", "-c", GATED);
    }

    private void awaitStarts(int count) {
        Lab.until(() -> assertThat(lab.read("starts")).hasLineCount(count));
    }

    @Test
    void theRingHealsAfterItsMasterDiesAndAMemberHangsAndLosesNoTask() throws Exception {
        Spawned master = node("a", "room");
        lab.awaitNodes("a");
        String job = submit(8);
        awaitStarts(1);
        Spawned member = node("b", "room");
        node("c", "room");
        awaitStarts(3);
        assertThat(admin.run("why", job).succeeded().out()).contains("ring of group room");

        master.kill();
        member.signal("STOP");
        lab.write("go", "");
        admin.awaitJob(job, "done");
        member.signal("CONT");

        JsonNode status = admin.status(job);
        assertThat(status.get("policyUsed").asText()).isEqualTo("ring");
        assertThat(status.get("tasks"))
                .hasSize(8)
                .allSatisfy(
                        task -> assertThat(task.get("nodes").get(0).asText()).isEqualTo("c"));
    }

    @Test
    void theSupervisorMovesTasksFromABusyGroupAndAQuotaStillHolds() throws Exception {
        node("a", "busy");
        node("b", "calm");
        node("c", "calm");
        lab.awaitNodes("a", "b", "c");
        String blocker = admin.submitTable("tasks: [{run: sleep 600, requires: {node: a}}]");
        admin.awaitTask(blocker, "1", "running");
        admin.run("user", "set", System.getProperty("user.name"), "--max-cpus", "2")
                .succeeded();
        String job = submit(6);
        awaitStarts(1);
        assertThat(admin.run("why", job).succeeded().out()).contains("quota is 2 CPUs");
        assertThat(lab.read("starts")).hasLineCount(1);

        lab.write("go", "");
        admin.awaitJob(job, "done");
        assertThat(lab.read("starts")).hasLineCount(6).doesNotContain(" a\n");
    }
}
