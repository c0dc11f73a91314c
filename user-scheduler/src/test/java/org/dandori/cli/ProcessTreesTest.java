package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Cancelling, suspending, Ctrl-C and a lost terminal, judged by the processes that are left. */
@EnabledOnOs(OS.LINUX)
@Tag("system")
class ProcessTreesTest {
    /** A shell's background jobs ignore Ctrl-C, and so would a command that a test in one of them starts. */
    private static final List<String> DEFAULT_SIGNALS = List.of("env", "--default-signal=INT,HUP");

    static Lab lab;
    static Account me;

    @BeforeAll
    static void open(@TempDir Path root) throws IOException {
        lab = new Lab(root);
        me = lab.admin();
    }

    @AfterAll
    static void close() throws IOException {
        lab.close();
    }

    @Test
    void cancelEndsChildrenGrandchildrenAndAChildInItsOwnSession() throws IOException {
        String job = me.submit("--", """
                sleep 600 & echo $! >> family
                sh -c 'sleep 600 & echo $! >> family; wait' &
                setsid sh -c 'echo $$ >> family; exec sleep 600' &
                wait""");
        List<Long> family = awaitPids("family", 3);
        assertThat(family).allMatch(ProcessTreesTest::isAlive);
        me.run("cancel", job).succeeded();
        me.awaitJob(job, "cancelled");
        Lab.until(() -> assertThat(family).noneMatch(ProcessTreesTest::isAlive));
    }

    @Test
    void aSuspendedTreeGainsNoTimeResumesAndCanBeCancelled() throws IOException {
        String job = me.submit("--", "sh -c 'echo $$ > worker; while :; do echo >> ticks; sleep 0.02; done' & wait");
        long worker = awaitPids("worker", 1).get(0);
        me.run("suspend", job).succeeded();
        me.awaitTask(job, "1", "suspended");
        int[] ticks = {-1};
        await().atMost(Lab.PATIENCE).during(Duration.ofMillis(500)).until(() -> {
            int before = ticks[0];
            ticks[0] = lab.read("ticks").length();
            return ticks[0] == before;
        });
        me.run("resume", job).succeeded();
        Lab.until(() -> assertThat(lab.read("ticks").length()).isGreaterThan(ticks[0]));
        me.run("suspend", job).succeeded();
        me.awaitTask(job, "1", "suspended");
        me.run("cancel", job).succeeded();
        me.awaitJob(job, "cancelled");
        Lab.until(() -> assertThat(isAlive(worker)).isFalse());
    }

    @Test
    void aBackgroundChildThatHoldsTheOutputIsEndedWithItsTask() throws IOException {
        long child = Long.parseLong(
                me.run("run", "--", "sleep 600 & echo $!").succeeded().line());
        Lab.until(() -> assertThat(isAlive(child)).isFalse());
    }

    @Test
    void controlCCancelsAndSaysSo() throws Exception {
        Spawned run = me.spawnUnder(DEFAULT_SIGNALS, "run", "--", "echo $$ > interrupted; exec sleep 600");
        long task = awaitPids("interrupted", 1).get(0);
        run.signal("INT");
        assertThat(run.finish().exited(130).err()).contains("cancelled");
        assertThat(isAlive(task)).isFalse();
    }

    @Test
    void aLostTerminalDetachesAndSaysSo() throws Exception {
        Spawned run = me.spawnUnder(
                DEFAULT_SIGNALS,
                "run",
                "--",
                "echo $DANDORI_JOB > detached; until test -e finish; do sleep 0.05; done");
        String job = awaitPids("detached", 1).get(0).toString();
        run.signal("HUP");
        assertThat(run.finish().exited(129).err()).contains("goes on", "dandori wait " + job);
        lab.write("finish", "");
        me.run("wait", job).succeeded();
    }

    @Test
    void aReaderThatLeavesCancels() throws Exception {
        Result result = me.spawnUnder(
                        List.of("sh", "-c", "\"$@\" | head -n 1", "sh"),
                        "run",
                        "--",
                        "while :; do echo y; sleep 0.05; done")
                .finish();
        assertThat(result.out()).isEqualTo("y\n");
        assertThat(result.err()).contains("cancelled");
    }

    private static List<Long> awaitPids(String file, int count) throws IOException {
        Lab.until(() -> assertThat(lab.read(file)).hasLineCount(count));
        return lab.read(file).lines().map(Long::valueOf).toList();
    }

    /** A zombie that nobody has collected yet counts as gone. */
    private static boolean isAlive(long pid) {
        try {
            return !Files.readString(Path.of("/proc/" + pid + "/stat")).contains(") Z ");
        } catch (IOException gone) {
            return false;
        }
    }
}
