package org.dandori.parallel;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Result;
import org.dandori.hosts.Network;
import org.dandori.hosts.Tools;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Parallel programs on hosts added over SSH, which reach the manager through tunnels and have no key for each other.
 * Only {@code near} sees the job's folder; {@code root} runs tasks under another account than its agent's.
 */
@Tag("system")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class AcrossHostsTest {
    /** Installed by .ci/setup/mpi.sh. */
    private static final String OPEN_MPI_5 = "/opt/dandori-openmpi5";

    private static final String MPICH = "/opt/dandori-mpich";

    private Network network;
    private Lab lab;
    private Account user;

    @BeforeAll
    void open(@TempDir Path folder) throws IOException {
        Tools.requireRootAnd("mpirun", "mpicc", "sudo", OPEN_MPI_5 + "/bin/mpirun", MPICH + "/bin/mpirun");
        network = new Network();
        lab = new Lab(folder);
        user = lab.admin();
        network.add("near", "--share", lab.work().toString(), "--share", OPEN_MPI_5, "--share", MPICH);
        network.add("far", "--share", OPEN_MPI_5, "--share", MPICH);
        network.add("root", "--share", OPEN_MPI_5, "--share", MPICH);
        for (String sample : List.of("mpi", "kmeans")) {
            Path source = Path.of(System.getProperty("dandori.root"), "samples", sample);
            Tools.run(
                    "sh",
                    "-c",
                    "cp -r \"$0\" \"$1\" && rm -rf \"$1/out\" \"$1/.dandori\"",
                    source.toString(),
                    lab.work().resolve(sample).toString());
        }
        user.spawn("domain", "start", "--foreground", "--no-local-node").awaitErr("is running");
        user.run("user", "set", System.getProperty("user.name"), "--account", "alice")
                .succeeded();
        String config = network.sshConfig().toString();
        user.run("node", "add", "--dedicated", "--cpus", "1", "-F", config, "root@near", "far")
                .succeeded();
        user.run("node", "add", "--dedicated", "--cpus", "2", "-F", config, "--sudo", "root")
                .succeeded();
    }

    @AfterAll
    void close() throws IOException {
        if (network != null) {
            try (Network hosts = network) {
                lab.close();
            }
        }
    }

    /** Returns the job's id. */
    private String run(String table, int status) {
        String job = user.submit(table);
        Result waited = user.run("wait", job);
        assertThat(waited.status())
                .as(() -> waited + "\n" + user.run("logs", job))
                .isEqualTo(status);
        return job;
    }

    @ParameterizedTest
    @CsvSource({"near, far", "far, near", "root, far", "far, root"})
    void filesPassBetweenParentAndChildren(String parent, String child) throws IOException {
        String folder = parent + "-" + child;
        lab.write(folder + "/given.txt", "given ");
        lab.write(folder + "/parent.sh", """
                for word in one two; do
                    echo $word > "my input"
                    dandori spawn --wait - <<'END'
                tasks:
                  - run: mkdir -p part && { cat given.txt "my input"; uname -n; } > part/result
                    inputs: [given.txt, my input]
                    outputs: [part]
                    requires: {node: %s}
                END
                    cat part/result >> all.txt
                done
                """.formatted(child));
        lab.write(
                folder + "/t.yaml",
                "tasks: [{id: p, run: 'rm -f all.txt; sh -e parent.sh', outputs: [all.txt], requires: {node: " + parent
                        + "}}]");

        run(folder + "/t.yaml", 0);
        assertThat(lab.read(folder + "/all.txt")).isEqualTo("given one\n%1$s\ngiven two\n%1$s\n", child);
    }

    @Test
    void theLowestRankThatWroteAnOutputCountsAndAnOldOneNever() throws IOException {
        lab.write("rival/old", "from an earlier job\n");
        lab.write("rival/t.yaml", """
                tasks:
                  - run: sleep 0.$((DANDORI_RANK * 3)); echo $DANDORI_RANK > all; [ $DANDORI_NODE != root ] || echo new > old
                    outputs: [all, old]
                    ranks: 4
                """);

        run("rival/t.yaml", 0);
        assertThat(lab.read("rival/all") + lab.read("rival/old")).isEqualTo("0\nnew\n");
    }

    @Test
    void kMeansSettlesWithWorkersOnSeveralHosts() throws IOException {
        lab.write(
                "kmeans/table.yaml",
                lab.read("kmeans/table.yaml")
                        .replace("10 4000", "5 300")
                        .replace("out/points 6", "out/points 2")
                        .replace("retries: 1", "requires: {node: root}"));

        String job = run("kmeans/table.yaml", 0);
        assertThat(user.status(job).get("policyUsed").asText()).isEqualTo("adaptive");
        assertThat(user.status(job + "/master.*").get("tasks").findValues("nodes").stream()
                        .distinct())
                .hasSizeGreaterThan(1);
        assertThat(user.run("logs", job + "/master").out().lines().toList())
                .hasSizeBetween(2, 49)
                .last()
                .asString()
                .contains("up to 0.00");
        assertThat(lab.read("kmeans/out/centres.txt").lines()).hasSize(2);
    }

    @Test
    void anOpenMpiProgramRunsAcrossHosts() throws IOException {
        lab.write(
                "mpi/table.yaml",
                lab.read("mpi/table.yaml").replace("ranks: 2", "ranks: 4").replace("96 500", "16 30"));

        String job = run("mpi/table.yaml", 0);
        assertThat(user.run("logs", job + "/solve")
                        .out()
                        .lines()
                        .map(line -> line.replaceFirst("rank \\d of 4 on (\\w+) has 4 rows", "$1")))
                .containsExactlyInAnyOrder("near", "far", "root", "root");
        Path out = lab.work().resolve("mpi/out");
        Tools.run(
                out.resolve("heat").toString(),
                "16",
                "30",
                out.resolve("alone.pgm").toString());
        assertThat(out.resolve("plate.pgm")).hasSameBinaryContentAs(out.resolve("alone.pgm"));
    }

    /** Builds a program whose processes each say who they are, and what they worked out together. */
    private void buildHello(String folder, String prefix) throws IOException {
        lab.write(folder + "/hello.c", """
                #include <mpi.h>
                #include <stdio.h>
                #include <stdlib.h>
                int main(int count, char **words) {
                    int rank, size, sum;
                    MPI_Init(&count, &words);
                    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
                    MPI_Comm_size(MPI_COMM_WORLD, &size);
                    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
                    printf("%d of %d is rank %s, sum %d, on %s\\n", rank, size, getenv("DANDORI_RANK"), sum, getenv("DANDORI_NODE"));
                    return MPI_Finalize();
                }
                """);
        Path hello = lab.work().resolve(folder).resolve("hello");
        Tools.run("env", "OMPI_CC=gcc", "MPICH_CC=gcc", prefix + "/bin/mpicc", hello + ".c", "-o", hello.toString());
    }

    @ParameterizedTest
    @CsvSource({
        OPEN_MPI_5 + ", 'run: mpirun ./hello, setup: PATH=%s/bin:$PATH'",
        MPICH + ", 'run: mpirun ./hello, setup: PATH=%s/bin:$PATH'",
        OPEN_MPI_5 + ", 'run: %s/bin/mpiexec ./hello'",
        MPICH + ", 'run: [%s/bin/mpiexec.hydra, ./hello]'"
    })
    void everyRankGetsOneProcessOfOneProgram(String prefix, String fields) throws IOException {
        String folder = "hello" + Integer.toHexString((prefix + fields).hashCode());
        buildHello(folder, prefix);
        lab.write(folder + "/t.yaml", "tasks: [{ranks: 4, " + fields.formatted(prefix) + "}]");

        List<String> lines = user.run("logs", run(folder + "/t.yaml", 0))
                .out()
                .lines()
                .sorted()
                .toList();
        assertThat(lines)
                .map(line -> line.replaceFirst(", on .*", ""))
                .containsExactly(
                        "0 of 4 is rank 0, sum 6",
                        "1 of 4 is rank 1, sum 6",
                        "2 of 4 is rank 2, sum 6",
                        "3 of 4 is rank 3, sum 6");
        assertThat(lines)
                .map(line -> line.replaceFirst(".*, on ", ""))
                .containsExactlyInAnyOrder("near", "far", "root", "root");
    }

    @Test
    void openMpi5RunsOnOneMachineToo() throws IOException {
        buildHello("one", OPEN_MPI_5);
        lab.write(
                "one/t.yaml",
                "tasks: [{ranks: 2, requires: {node: root}, run: " + OPEN_MPI_5 + "/bin/mpirun ./hello}]");

        assertThat(user.run("logs", run("one/t.yaml", 0)).out().lines())
                .containsExactlyInAnyOrder("0 of 2 is rank 0, sum 1, on root", "1 of 2 is rank 1, sum 1, on root");
    }

    @Test
    void mpichPassesOnAScriptsVariablesAndTheFailureOfAnyProcess() throws IOException {
        lab.write("hydra/steps.sh", """
                export WORD="it's
                two lines"
                mpirun sh -c 'echo $PMI_RANK $WORD' | sort
                mpirun sh -c '[ $PMI_RANK != 3 ]'
                """);
        lab.write("hydra/t.yaml", "tasks: [{run: sh steps.sh, ranks: 4, setup: PATH=" + MPICH + "/bin:$PATH}]");

        assertThat(user.run("logs", run("hydra/t.yaml", 1)).out())
                .startsWith("0 it's two lines\n1 it's two lines\n2 it's two lines\n3 it's two lines\n");
    }

    @Test
    void aLauncherThatWouldRunSeparateCopiesIsRefused() throws IOException {
        buildHello("refused/mpich", MPICH);
        buildHello("refused/open", "/usr");
        lab.write("refused/t.yaml", """
                defaults: {ranks: 2}
                tasks:
                  - {id: open, run: mpirun mpich/hello}
                  - {id: mpich, run: %1$s/bin/mpirun open/hello}
                  - id: other
                    setup: mkdir -p bin && ln -sf %1$s/bin/mpiexec.gforker bin/mpirun && PATH=$PWD/bin:$PATH
                    run: mpirun mpich/hello
                  - {id: named, run: %1$s/bin/mpiexec.gforker true}
                """.formatted(MPICH));

        String job = run("refused/t.yaml", 1);
        assertThat(user.run("logs", job + "/open").err()).contains("mpich/hello was built with MPICH");
        assertThat(user.run("logs", job + "/mpich").err()).contains("open/hello was built with Open MPI");
        assertThat(user.run("logs", job + "/other").err()).contains("neither Open MPI 4 or 5 nor MPICH");
        assertThat(user.run("status", job + "/named").out()).contains("cannot be given to mpiexec.gforker");
    }

    @Test
    void aLauncherThatAScriptNamesByItsPathIsRightOrFailsTheTask() throws IOException {
        buildHello("path/mpich", MPICH);
        buildHello("path/open", "/usr");
        lab.write("path/call.sh", "$1 $2; true");

        lab.write("path/t.yaml", """
                defaults: {ranks: 2, requires: {node: root}, inputs: [mpich/hello, open/hello, call.sh]}
                tasks:
                  - {id: right, run: sh call.sh /usr/bin/mpirun open/hello}
                  - {id: alone, run: open/hello}
                  - {id: own-session, run: TMPDIR=/proc open/hello}
                  - {id: open, run: sh call.sh /usr/bin/mpirun mpich/hello}
                  - {id: five, run: sh call.sh %2$s/bin/mpirun mpich/hello}
                  - {id: mpich, run: sh call.sh %1$s/bin/mpirun open/hello}
                  - {id: other, run: "ln -sf %1$s/bin/mpiexec.gforker mpirun; sh call.sh ./mpirun mpich/hello"}
                  - {id: unseen-open, run: "sh call.sh $(echo /usr/bin/nurx | sed s/nurx/mpirun/) open/hello"}
                  - {id: unseen-five, run: "sh call.sh $(echo %2$s/bin/nurx | sed s/nurx/mpirun/) true"}
                  - {id: unseen-mpich, run: "sh call.sh $(echo %1$s/bin/nurx | sed s/nurx/mpirun/) mpich/hello"}
                  - {id: apart, run: sh call.sh /usr/bin/mpirun open/hello, requires: {node: [near, far]}}
                """.formatted(MPICH, OPEN_MPI_5));
        String job = run("path/t.yaml", 1);
        assertThat(user.run("logs", job + "/right").out()).contains("0 of 2", "1 of 2");
        for (String task : List.of("right", "alone", "own-session")) {
            assertThat(user.task(job, task).get("state").asText())
                    .as(() -> user.run("status", job + "/" + task).out()
                            + user.run("logs", job + "/" + task).err())
                    .isEqualTo("done");
        }
        SoftAssertions softly = new SoftAssertions();
        Map.of(
                        "open", "built with MPICH",
                        "five", "built with MPICH",
                        "mpich", "built with Open MPI",
                        "other", "started nothing",
                        "unseen-open", "DANDORI_MPI: 1",
                        "unseen-five", "DANDORI_MPI: 1",
                        "unseen-mpich", "DANDORI_MPI: 1",
                        "apart", "has another path")
                .forEach((task, reason) -> softly.assertThat(
                                user.run("status", job + "/" + task).out())
                        .contains("failed", reason));
        softly.assertAll();
    }

    @Test
    void aProgramOfTheOtherMpiFailsAlthoughAScriptHidesIt() throws IOException {
        buildHello("hidden/mpich", MPICH);
        buildHello("hidden/open", "/usr");
        buildHello("hidden/five", OPEN_MPI_5);
        lab.write("hidden/call.sh", "$1/bin/mpirun sh -c $2/hello");
        lab.write("hidden/t.yaml", """
                defaults: {ranks: 2, requires: {node: root}, inputs: [mpich, open, five, call.sh]}
                tasks:
                  - {id: right, run: sh call.sh %1$s mpich}
                  - {id: a, run: sh call.sh /usr mpich}
                  - {id: b, run: sh call.sh %2$s mpich}
                  - {id: c, run: sh call.sh %1$s open}
                  - {id: d, run: sh call.sh %1$s five}
                  - {id: e, run: mpirun sh -c 'true; mpich/hello'}
                """.formatted(MPICH, OPEN_MPI_5));
        String job = run("hidden/t.yaml", 1);
        assertThat(Stream.of("right", "a", "b", "c", "d", "e")
                        .map(task -> user.task(job, task).get("state").asText()))
                .containsExactly("done", "failed", "failed", "failed", "failed", "failed");
    }

    @Test
    void aScriptRunsOnceAndMayCallMpirunAgainAfterAFailure() throws IOException {
        lab.write("script/sub dir/it's", "here\n");
        lab.write(
                "script/steps.sh",
                "echo start; cd 'sub dir'; mpirun false || mpirun cat \"it's\"; mpirun sh -c 'echo $DANDORI_RANK $OMPI_COMM_WORLD_RANK' | sort");
        lab.write("script/t.yaml", "tasks: [{run: 'sh -e $(expr steps.sh)', inputs: [steps.sh, sub dir], ranks: 2}]");
        assertThat(user.run("logs", run("script/t.yaml", 1)).err()).contains("DANDORI_MPI: 1");

        lab.write(
                "script/t.yaml",
                "tasks: [{run: sh steps.sh > log.txt, inputs: [sub dir], outputs: [log.txt], ranks: 4}]");
        run("script/t.yaml", 0);
        assertThat(lab.read("script/log.txt")).isEqualTo("start\n" + "here\n".repeat(4) + "0 0\n1 1\n2 2\n3 3\n");
    }
}
