package org.dandori.cli.parallel;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.dandori.cli.Lab;
import org.dandori.cli.Result;
import org.dandori.internal.text.ShellWords;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The same words go to GNU parallel and to {@code dandori run}, on two nodes, and must have the same effect. */
@Tag("system")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class GnuParallelTest {
    private Lab lab;
    private Path scratch;

    @BeforeAll
    void start(@TempDir Path root) throws IOException {
        scratch = root;
        lab = new Lab(root);
        lab.startManager();
        lab.startNode("n1", "--cpus", "2");
        lab.startNode("n2", "--cpus", "2");
        lab.awaitNodes("n1", "n2");
    }

    @AfterAll
    void stop() throws IOException {
        lab.close();
    }

    private Result theirs(String line) throws Exception {
        List<String> words = new ArrayList<>(List.of("parallel", "--will-cite", "--plain", "-j4"));
        words.addAll(ShellWords.split(line));
        ProcessBuilder builder = new ProcessBuilder(words)
                .directory(lab.work().toFile())
                .redirectOutput(scratch.resolve("out").toFile())
                .redirectError(scratch.resolve("err").toFile());
        builder.environment().put("PARALLEL_HOME", scratch.toString());
        builder.environment().put("LC_ALL", "C");
        int status = builder.start().waitFor();
        return new Result(
                words, status, Files.readString(scratch.resolve("out")), Files.readString(scratch.resolve("err")));
    }

    private Result ours(String line) {
        return lab.admin()
                .run(Stream.concat(Stream.of("run", "-q"), ShellWords.split(line).stream())
                        .toArray(String[]::new));
    }

    private void same(String line, String printed) throws Exception {
        assertThat(theirs(line).succeeded().out()).as("parallel %s", line).isEqualTo(printed);
        assertThat(ours(line).succeeded().out()).as("dandori run %s", line).isEqualTo(printed);
    }

    @Test
    void aListOfCommands() throws Exception {
        lab.write("commands.txt", "[ -d . ] && echo one | tr o O\n\n# a comment\necho 'a  b' {}; echo c\n");
        String printed = "One\na  b {}\nc\n";
        same("-k -- {} :::: commands.txt", printed);
        same("-k :::: commands.txt", printed);
        assertThat(ours("-k --retries 1 commands.txt").succeeded().out()).isEqualTo(printed);
        same("-k --tag ::: 'echo a' 'echo b'", "echo a\ta\necho b\tb\n");
    }

    @Test
    void keepOrderHoldsBackWhatEndsFirst() throws Exception {
        String line =
                "-k -- 'until [ {} = 3 -o -e ended ]; do sleep 0.05; done; [ {} = 3 ] || sleep 0.3; touch ended; echo {}' ::: 1 2 3";
        assertThat(theirs(line).out()).isEqualTo("1\n2\n3\n");
        Files.delete(lab.work().resolve("ended"));
        assertThat(ours(line).succeeded().out()).isEqualTo("1\n2\n3\n");
    }

    @Test
    void columnsAndHeaders() throws Exception {
        lab.write("ragged.csv", "a, b c ,d/e.f\ng,h\ni,,\n");
        same(
                "-k --colsep , -- printf '[%s]' {} x{3/.}y {3} {-1} :::: ragged.csv",
                "[a][b c][d/e.f][xey][d/e.f][d/e.f][g][h][xy][h][i][][][xy][][]");
        same(
                "-k --tag --colsep ' *, *' -- echo :::: ragged.csv ::: z",
                "a b c d/e.f z\ta b c d/e.f z\ng h z\tg h z\ni   z\ti   z\n");
        lab.write("samples.tsv", "id\treads\ns1\tin/a b.fq\ns2\tc.fq\n");
        same(
                "-k --colsep '\\t' --header : -- echo {#} {reads/.} {id} {2} :::: samples.tsv",
                "1 a b s1 in/a b.fq\n2 c s2 c.fq\n");
        same("-k --header : -- 'echo {id}-{n}' :::: samples.tsv ::: n 1 2", "s1-1\ns1-2\ns2-1\ns2-2\n");
        assertThat(ours("-k --header -- echo {id} :::: samples.tsv").succeeded().out())
                .isEqualTo("s1\ns2\n");
        same("-k -- A={} printenv A ::: 'x y'", "x y\n");
    }

    @Test
    void tagStartsEachLineOfBothStreams() throws Exception {
        String line = "-k --tag -- 'echo {1}; echo; echo e >&2; printf {2}' ::: 'a b' c ::: 1";
        same(line, "a b 1\ta b\na b 1\t\na b 1\t1c 1\tc\nc 1\t\nc 1\t1");
        assertThat(ours(line).err()).isEqualTo(theirs(line).err());
        same("--tag -- seq ::: 2", "2\t1\n2\t2\n");
    }

    @Test
    void theJobLogHasTheSameColumns() throws Exception {
        String sweep = " -- 'echo {}; [ {} != 9 ] || kill -9 $$; exit {}' ::: 0 3 9";
        theirs("--joblog theirs.log" + sweep);
        ours("--joblog ours.log" + sweep).exited(1);
        assertThat(lasting("ours.log")).hasSize(4).isEqualTo(lasting("theirs.log"));
        String[] first = lab.read("ours.log").lines().toList().get(1).split("\t", -1);
        assertThat(first[1]).isIn("n1", "n2");
        assertThat(Double.parseDouble(first[2]))
                .isBetween(System.currentTimeMillis() / 1e3 - 300, System.currentTimeMillis() / 1e3);
        ours("--joblog +ours.log -- true ::: a").succeeded();
        assertThat(lasting("ours.log")).hasSize(5).contains("1|0|0|0|0|true a");
    }

    /** Without the hosts and the times. */
    private List<String> lasting(String log) throws IOException {
        return lab.read(log)
                .lines()
                .map(line -> line.replaceFirst("(\t[^\t]*){3}", "").replace('\t', '|'))
                .sorted()
                .toList();
    }

    @Test
    void haltStartsNoMoreAndMayEndTheRest() throws Exception {
        for (String line : List.of(
                "-k -j1 --halt soon,fail=2 -- 'echo {}; exit {}' ::: 0 1 0 1 0 0",
                "-k -j1 --halt now,fail=50% -- 'echo {}; exit {}' ::: 1 1 0 1 0 0",
                "-k -j2 --halt soon,fail=1 -- '[ {} != b ] || { touch failed; exit 1; };"
                        + " until rm failed 2>&-; do sleep 0.05; done; sleep 1; echo {}' ::: a b c",
                "-j2 --halt now,fail=1 -- 'sleep {}; echo {}; false' ::: 600 0 0.1")) {
            Result expected = theirs(line);
            assertThat(expected.status()).isPositive();
            assertThat(ours("--policy fifo " + line).exited(1).out())
                    .as(line)
                    .isNotEmpty()
                    .isEqualTo(expected.out());
        }
    }

    @Test
    void noTwoRunningTasksShareASlotOnAnyNode() throws Exception {
        String line = "-j3 -- 'mkdir slot{%} && sleep 0.3 && echo $(({%} - 1)) && rmdir slot{%}' ::: 1 2 3 4 5 6 7";
        for (Result result : List.of(theirs(line), ours(line))) {
            assertThat(result.succeeded().out().lines()).hasSize(7).containsOnly("0", "1", "2");
        }
        same("-k -j1 -- echo 'a {%}' {} ::: x y", "a 1 x\na 1 y\n");
        String made = "--json --outputs made{} -- 'echo {%} > made{}' ::: 1 2";
        ours(made).succeeded();
        assertThat(ours(made).json().get("tasks").findValuesAsText("reused")).containsOnly("true");
    }
}
