package org.dandori.parallel;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Result;
import org.dandori.hosts.Tools;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tasks of several ranks, on three nodes of one CPU. */
@Tag("system")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RanksTest {
    private Lab lab;
    private Account user;

    @BeforeAll
    void open(@TempDir Path folder) throws IOException {
        lab = new Lab(folder);
        user = lab.admin();
        lab.startManager();
        for (String node : List.of("a", "b", "c")) {
            lab.startNode(node, "--cpus", "1", "--speed", "1", "--accept", "everyone-as-me");
        }
        lab.awaitNodes("a", "b", "c");
    }

    @AfterAll
    void close() throws IOException {
        lab.close();
    }

    @Test
    void eachRankKnowsItsPlaceAndHasALog() {
        String job = user.submit(
                "--ranks",
                "3",
                "--",
                "echo $DANDORI_RANK/$DANDORI_RANKS $DANDORI_NODE, $DANDORI_PEER_NODES, $DANDORI_PEERS:$DANDORI_PEER_PORT");
        user.run("wait", job).succeeded();

        List<String> nodes = new ArrayList<>();
        user.task(job, "1").get("nodes").forEach(node -> nodes.add(node.asText()));
        List<String> lines = user.run("logs", job).out().lines().toList();
        assertThat(nodes).containsExactlyInAnyOrder("a", "b", "c");
        assertThat(lines).hasSize(3);
        assertThat(user.run("logs", job).err()).contains("rank 0 on", "rank 2 on");
        String port = lines.get(0).substring(lines.get(0).lastIndexOf(':'));
        for (int rank = 0; rank < 3; rank++) {
            assertThat(lines.get(rank))
                    .isEqualTo(rank + "/3 " + nodes.get(rank) + ", " + String.join(" ", nodes)
                            + ", 127.0.0.1 127.0.0.1 127.0.0.1" + port);
        }
    }

    @Test
    void oneFailingRankStopsAll() throws IOException {
        Result run = user.run("run", "--ranks", "3", "--", """
                echo $$ > pid$DANDORI_RANK
                [ $DANDORI_RANK = 1 ] || exec sleep 600
                until [ -s pid0 ] && [ -s pid2 ]; do sleep 0.05; done; exit 5""");

        assertThat(run.status()).isNotZero();
        assertThat(run.err()).contains("rank 1 on", "exit status 5");
        for (String file : List.of("pid0", "pid2")) {
            assertThat(ProcessHandle.of(Long.parseLong(lab.read(file).strip()))).isEmpty();
        }
    }

    /** Any two of these need four CPUs of three, and no rank ends before it has seen the other. */
    @Test
    void tasksThatEachNeedMostOfTheRoomTakeTurns() {
        String table = """
                tasks:
                  - id: g{n}
                    each: {n: {range: 1-3}}
                    ranks: 2
                    run: f=$DANDORI_JOB-$DANDORI_TASK; touch $f-$DANDORI_RANK; until [ -e $f-0 ] && [ -e $f-1 ]; do sleep 0.02; done
                """;
        Account rival = lab.addUser("rival");
        String mine = user.submitTable(table);
        String theirs = rival.submitTable(table);

        user.awaitJob(mine, "done");
        rival.awaitJob(theirs, "done");
    }

    @Test
    void ranksAreSuspendedAndResumedTogether() throws IOException {
        String job =
                user.submit("--ranks", "3", "--", "until [ -e stop ]; do echo >> tick$DANDORI_RANK; sleep 0.02; done");
        Lab.until(() -> assertThat(ticks()).allMatch(count -> count > 0));
        Account boss = lab.addUser("boss", "--priority", "9");

        String urgent = boss.submit("--", "until [ -e release ]; do echo >> clock; sleep 0.02; done");
        boss.awaitJob(urgent, "running");
        user.awaitTask(job, "1", "suspended");
        awaitClock();
        List<Integer> frozen = ticks();
        awaitClock();
        assertThat(ticks()).as("one CPU was taken, and no rank runs on").isEqualTo(frozen);

        lab.write("release", "");
        Lab.until(() -> assertThat(IntStream.range(0, 3)).allMatch(rank -> ticks().get(rank) > frozen.get(rank)));
        lab.write("stop", "");
        user.run("wait", job).succeeded();
        assertThat(user.task(job, "1").get("attemptCount").asInt()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"finish", "cancel", "kill"})
    void openMpiLeavesNoFilesHoweverItsTaskEnds(String how) throws IOException {
        Tools.requireRootAnd("mpirun");
        Path temporary = Files.createDirectory(lab.work().resolve(how + "-tmp"));
        lab.write(how + ".sh", """
                echo $PPID > %1$s.parent$DANDORI_RANK
                echo $OMPI_MCA_orte_tmpdir_base >> %1$s.sessions
                until [ -e %1$s.go ]; do sleep 0.05; done
                """.formatted(how));
        String job = user.submit("--ranks", "3", "--env", "TMPDIR=" + temporary, "--", "mpirun", "sh", how + ".sh");
        Lab.until(() -> assertThat(lab.read(how + ".sessions")).hasLineCount(3));
        switch (how) {
            case "finish" -> lab.write(how + ".go", "");
            case "cancel" -> user.run("cancel", job).succeeded();
            default ->
                ProcessHandle.of(Long.parseLong(lab.read(how + ".parent0").strip()))
                        .orElseThrow()
                        .destroyForcibly();
        }
        user.run("wait", job).exited(how.equals("finish") ? 0 : 1);

        assertThat(temporary).isEmptyDirectory();
        List<Path> sessions = lab.read(how + ".sessions").lines().map(Path::of).toList();
        assertThat(sessions).doesNotHaveDuplicates();
        Lab.until(() -> assertThat(sessions).noneMatch(Files::exists));
    }

    private void awaitClock() throws IOException {
        int before = lab.read("clock").length();
        Lab.until(() -> assertThat(lab.read("clock").length()).isGreaterThan(before + 25));
    }

    private List<Integer> ticks() {
        return IntStream.range(0, 3)
                .mapToObj(
                        rank -> (int) lab.work().resolve("tick" + rank).toFile().length())
                .toList();
    }
}
