package org.dandori.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Spawned;
import org.dandori.hosts.Tools;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Single mishaps to real processes and files, each brought about on purpose. */
@Tag("system")
class MishapsTest {
    /** Does its work in a session of its own, and cleans up when asked to end. */
    private static final String TICKING = """
            setsid --wait sh -c 'trap "echo cleanup >>ticks; exit" TERM
                while [ ! -e enough ]; do echo $DANDORI_ATTEMPT >>ticks; sleep 0.05; done'""";

    private Lab lab;
    private Account me;

    @BeforeEach
    void open(@TempDir Path root) throws IOException {
        lab = new Lab(root);
        me = lab.admin();
    }

    @AfterEach
    void close() throws IOException {
        lab.close();
    }

    private void awaitStill() {
        AtomicInteger last = new AtomicInteger(-1);
        await().during(Duration.ofSeconds(1))
                .atMost(Lab.PATIENCE)
                .until(() -> last.getAndSet(lab.read("ticks").length()) == last.get());
    }

    @Test
    void aStoppedAgentsTaskStopsWithItsLeaseThenGoesOnOrDiesUnwoken() throws Exception {
        Spawned manager = lab.startManager("--lease", "3s");
        Spawned first = lab.startNode("first", "--speed", "1");
        lab.awaitNodes("first");
        String job = me.submit("--", TICKING);
        Lab.until(() -> assertThat(lab.read("ticks")).isNotEmpty());

        // A manager that stood still too gives nothing up, so the same attempt goes on.
        manager.signal("STOP");
        first.signal("STOP");
        awaitStill();
        int ticks = lab.read("ticks").length();
        first.signal("CONT");
        manager.signal("CONT");
        Lab.until(() -> assertThat(lab.read("ticks").length()).isGreaterThan(ticks + 20));
        assertThat(lab.read("ticks").lines().distinct()).containsExactly("1");

        lab.startNode("second", "--speed", "1");
        lab.awaitNodes("first", "second");
        first.signal("STOP");
        Lab.until(() -> assertThat(lab.read("ticks")).contains("2\n".repeat(10)));
        first.signal("CONT");
        Lab.until(() -> assertThat(first.handle().descendants())
                .noneMatch(process -> Traces.read(process, "environ").contains("DANDORI_TASK=")));
        lab.write("enough", "");
        me.awaitJob(job, "done");
        assertThat(lab.read("ticks").lines().toList()).isSorted().doesNotContain("cleanup");
    }

    @Test
    void aTaskThatHasOnlyJustBegunDiesWithItsAgent() throws Exception {
        lab.startManager();
        Spawned agent = lab.startNode("desk", "--speed", "1");
        lab.awaitNodes("desk");
        me.submit("--", "echo >>ticks; kill -9 " + agent.handle().pid() + "; " + TICKING);
        agent.finish();
        try {
            awaitStill();
            Lab.until(() -> assertThat(Traces.processes("PWD=" + lab.work())).isEmpty());
        } finally {
            lab.write("enough", "");
            // Its next life removes its cgroups.
            lab.account("node-desk").spawn("agent").awaitErr("joined as");
        }
    }

    @Test
    void halfALogThatAKilledManagerLeftIsRemoved() throws Exception {
        lab.startManager().kill();
        Path draft = Files.writeString(me.home().local("manager").resolve("data/arriving-logs/1.tmp"), "half");
        lab.startManager();
        assertThat(draft).doesNotExist();
    }

    @Test
    void halfAnOutputIsNeitherUsedNorReused() throws IOException {
        lab.write("t.yaml", """
                - {id: make, run: 'echo half >made; [ -e mended ] || kill -9 $$; echo whole >>made', outputs: [made]}
                - {id: use, run: cp made used, inputs: [made], outputs: [used]}
                """);
        JsonNode tasks = me.run("run", "t.yaml", "--json").exited(1).json().get("tasks");
        assertThat(tasks.findValuesAsText("state")).containsExactly("failed", "skipped");
        assertThat(lab.work().resolve("used")).doesNotExist();
        lab.write("mended", "");
        me.run("run", "t.yaml").succeeded();
        assertThat(lab.read("used")).isEqualTo("half\nwhole\n");
    }

    @Test
    void fileTimesDecideNothing() throws IOException {
        Path input = lab.write("in", "one");
        lab.write("t.yaml", """
                - {run: cp in old && touch -d 1999-01-01 old, inputs: [in], outputs: [old]}
                - {run: cp old new && touch -d 2037-01-01 new, inputs: [old], outputs: [new]}
                """);
        assertThat(reused()).containsExactly("false", "false");
        Files.setLastModifiedTime(input, FileTime.fromMillis(2_140_000_000_000L));
        assertThat(reused()).containsExactly("true", "true");
        Files.setLastModifiedTime(lab.write("in", "two"), FileTime.fromMillis(0));
        assertThat(reused()).containsExactly("false", "false");
        assertThat(lab.read("new")).isEqualTo("two");
    }

    private List<String> reused() {
        return me.run("run", "t.yaml", "--json").succeeded().json().get("tasks").findValuesAsText("reused");
    }

    @Test
    void anOutputThatOnlyItsNodeSeesYetCounts() throws IOException {
        Tools.requireRootAnd("unshare");
        lab.startManager();
        Path late = Files.createDirectory(lab.work().resolve("late"));
        lab.account("node")
                .spawnUnder(
                        List.of("unshare", "--mount", "sh", "-c", "mount -t tmpfs late late && exec \"$@\"", "sh"),
                        "agent",
                        "--join",
                        me.run("node", "invite").succeeded().line(),
                        "--name",
                        "n",
                        "--dedicated",
                        "--speed",
                        "1");
        lab.awaitNodes("n");
        lab.write("t.yaml", """
                - {run: echo x >late/made, outputs: [late/made]}
                - {run: cp late/made used, inputs: [late/made], outputs: [used]}
                """);
        me.run("run", "t.yaml").succeeded();
        assertThat(lab.read("used")).isEqualTo("x\n");
        assertThat(late).as("the folder was shared, so nothing was carried").isEmptyDirectory();
    }

    @Test
    void aLogOfThreeGigabytesKeepsItsEnd() {
        // A hole stands for the bulk, which would take long to write.
        String job = me.submit("--", "echo first; truncate -s 3G /dev/stdout; printf '\\nlast\\n' >>/dev/stdout");
        me.run("wait", job).succeeded();
        assertThat(me.run("status", job, "--json").out()).hasSizeLessThan(2000);
        assertThat(me.run("logs", job, "--tail", "1").succeeded().out()).isEqualTo("last\n");
    }
}
