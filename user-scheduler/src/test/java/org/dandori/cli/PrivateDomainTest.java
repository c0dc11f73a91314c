package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The life of the domain that needs no set-up. */
class PrivateDomainTest {
    Lab lab;
    Account me;

    @BeforeEach
    void open(@TempDir Path root) throws IOException {
        lab = new Lab(root);
        me = lab.admin();
    }

    @AfterEach
    void close() throws IOException {
        lab.close();
    }

    @Test
    void racingCommandsStartOneDomainWhichASecondHostFindsAndOpeningKeeps() throws Exception {
        List<Spawned> racers = List.of(me.spawn("submit", "--", "true"), me.spawn("submit", "--", "true"));
        Set<String> jobs = new HashSet<>();
        for (Spawned racer : racers) {
            Result result = racer.finish().succeeded();
            assertThat(result.err()).contains("keep this machine on");
            jobs.add(result.line());
        }
        assertThat(jobs).hasSize(2);
        assertThat(me.background()).hasSize(1);

        Account elsewhere = me.with("DANDORI_HOST", "other-host");
        assertThat(elsewhere.run("jobs").exited(3).err())
                .contains("your domain is on " + me.home().host());
        assertThat(elsewhere.run("domain", "start").exited(3).err())
                .contains(me.home().host());
        assertThat(elsewhere.background()).isEmpty();

        String running = me.submit("--", "until test -e opened; do sleep 0.05; done");
        me.awaitTask(running, "1", "running");
        me.run("domain", "start", "--listen", "127.0.0.1:0").succeeded();
        lab.write("opened", "");
        assertThat(elsewhere
                        .run("wait", running, "--json")
                        .succeeded()
                        .json()
                        .at("/tasks/0/attemptCount")
                        .asInt())
                .isEqualTo(1);
        assertThat(elsewhere.run("jobs", "--all", "--json").succeeded().json().findValuesAsText("id"))
                .containsAll(jobs);
    }

    @Test
    void stopSparesWorkUnlessForcedAndLosesNoJob() throws Exception {
        String job = me.submit("--", "until test -e restarted; do sleep 0.05; done");
        me.awaitTask(job, "1", "running");
        assertThat(me.run("stop").exited(3).err()).contains("--force");
        me.run("stop", "--force").succeeded();
        assertThat(me.background()).isEmpty();
        me.run("domain", "status").exited(3);
        assertThat(me.background()).isEmpty();

        lab.write("restarted", "");
        me.run("wait", job).succeeded();
        me.run("stop").succeeded();
        assertThat(me.background()).isEmpty();
    }

    @Test
    @Tag("system")
    void aNewerBuildReplacesTheDomainOnceItsTasksHaveEnded() throws Exception {
        String job = me.submit("--", "until test -e upgraded; do sleep 0.05; done");
        me.awaitTask(job, "1", "running");
        // Later than any jar that the test runner may have put first on the class path.
        long tomorrow = System.currentTimeMillis() + 86_400_000;
        List<ProcessHandle> oldest = me.background();
        assertThat(jobsFromBuildOf(tomorrow)).contains("older Dandori");
        assertThat(me.background()).isEqualTo(oldest);

        lab.write("upgraded", "");
        Lab.until(() -> assertThat(me.background()).hasSize(1).isNotEqualTo(oldest));
        assertThat(me.run("wait", job, "--json")
                        .succeeded()
                        .json()
                        .at("/tasks/0/attemptCount")
                        .asInt())
                .isEqualTo(1);

        List<ProcessHandle> newer = me.background();
        assertThat(jobsFromBuildOf(tomorrow)).doesNotContain("older Dandori");
        assertThat(me.background()).isEqualTo(newer);
        jobsFromBuildOf(tomorrow + 60_000);
        assertThat(me.background()).hasSize(1).isNotEqualTo(newer);
    }

    /** A build is known by the time of its first jar. */
    private String jobsFromBuildOf(long millis) throws Exception {
        Path jar = lab.work().resolve("build-" + millis + ".jar");
        new JarOutputStream(Files.newOutputStream(jar), new Manifest()).close();
        assertThat(jar.toFile().setLastModified(millis)).isTrue();
        List<String> command = new ArrayList<>(Spawned.dandori());
        command.set(command.indexOf("-cp") + 1, jar + File.pathSeparator + System.getProperty("java.class.path"));
        command.add("jobs");
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().putAll(me.environment());
        Process process = builder.start();
        String said = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(said).isZero();
        return said;
    }

    @Test
    @Tag("system")
    void aRunRevivesAPrivateDomainThatWasKilled() throws Exception {
        Spawned run = me.spawn("run", "--", "touch begun; until test -e killed; do sleep 0.05; done; echo finished");
        Lab.until(() -> assertThat(lab.work().resolve("begun")).exists());
        me.background().forEach(ProcessHandle::destroyForcibly);
        lab.write("killed", "");
        assertThat(run.finish().succeeded().out()).endsWith("finished\n");
    }

    @Test
    @Tag("system")
    void aBackupRestoresTheJobsOfItsMoment() throws Exception {
        String kept = me.run("run", "--json", "--", "true")
                .succeeded()
                .json()
                .get("id")
                .asText();
        me.run("domain", "backup", "saved").succeeded();
        me.run("run", "--", "true").succeeded();
        assertThat(me.run("domain", "restore", "saved").exited(3).err()).contains("domain stop");
        me.run("domain", "stop").succeeded();
        lab.write("rubbish", "not a backup");
        me.run("domain", "restore", "rubbish").exited(2);
        me.run("domain", "restore", "saved").succeeded();
        assertThat(me.run("jobs", "--all", "--json").succeeded().json().findValuesAsText("id"))
                .containsExactly(kept);
        me.run("run", "--", "true").succeeded();
    }
}
