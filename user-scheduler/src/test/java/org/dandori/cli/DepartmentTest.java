package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Fair turns and owned nodes with real processes, and two days of the simulated month. */
@Tag("system")
class DepartmentTest {
    private static final String HOLD = "echo $$ >>started; until [ -e release ]; do sleep 0.2; done";

    @Test
    void roomIsTakenForAShareAndForAnOwnerAndNoWorkIsLost(@TempDir Path root) throws IOException {
        try (Lab lab = new Lab(root)) {
            lab.startManager();
            lab.startNode("desk", "--cpus", "2", "--accept", "everyone-as-me");
            Account admin = lab.admin();
            admin.run("team", "add", "optics", "--share", "1.5").succeeded();
            Account eva = lab.addUser("eva", "--team", "optics");
            lab.awaitNodes("desk");
            String held = admin.submitTable("tasks: [{id: 'a{i}', each: {i: [1, 2]}, run: '" + HOLD + "'}]");
            Lab.until(() -> assertThat(lab.read("started").lines()).hasSize(2));

            String waiting = eva.submit("--", "echo ran >fair");
            Lab.until(() -> assertThat(eva.run("why", waiting).out()).contains("when room is taken for it"));
            admin.run("domain", "set", "--fair-after", "1s").succeeded();
            eva.awaitJob(waiting, "done");

            admin.run("domain", "set", "--fair-after", "never").succeeded();
            admin.run("node", "set", "desk", "--owned-by", "optics").succeeded();
            String owned = eva.submit("--cpus", "2", "--", "until [ -e enough ]; do sleep 0.2; done");
            eva.awaitJob(owned, "running");
            assertThat(admin.run("why", held).out()).contains("desk was taken back by its owner, optics");
            assertThat(eva.run("teams").out()).containsPattern("optics +1.5 +2 .* eva +desk");
            assertThat(eva.run("nodes", "--json").json().get(0).get("ownedBy").asText())
                    .isEqualTo("optics");
            assertThat(eva.run("team", "remove", "optics").err()).contains("admin");

            lab.write("enough", "");
            lab.write("release", "");
            admin.awaitJob(held, "done");
            assertThat(lab.read("started").lines()).hasSize(2);
        }
    }

    @Test
    void theSimulatedDepartmentMeetsItsBars() throws IOException, InterruptedException {
        ProcessBuilder script = new ProcessBuilder(
                        Path.of(System.getProperty("dandori.root"), "samples/benchmarks/department/run")
                                .toString(),
                        "--days",
                        "2")
                .redirectErrorStream(true);
        script.environment().put("DANDORI_CLASSPATH", System.getProperty("java.class.path"));
        Process process = script.start();
        try {
            String report = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            assertThat(process.waitFor()).as(report).isZero();
            assertThat(report).contains("30 users, 60 nodes", "fairness alone loses 0.0s");
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
        }
    }
}
