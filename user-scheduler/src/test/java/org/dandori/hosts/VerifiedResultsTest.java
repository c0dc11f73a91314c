package org.dandori.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Result;
import org.dandori.cli.Spawned;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.folder.outputs.SetAside;
import org.dandori.internal.home.ProcessLock;
import org.dandori.table.Task;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each story is told in place, in a private folder beside the job's, and on a node that lacks the job's folder. */
@Tag("system")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class VerifiedResultsTest {
    private static final String PLACE = "requires: {node: near}";
    private static final String PRIVATE = "requires: {node: near}, folder: private";
    private static final String AWAY = "requires: {node: far}";

    private Lab lab;
    private Account user;
    private Path signals;
    private Path folder;
    private String where;
    private int stories;

    @BeforeAll
    void startDomain(@TempDir Path root) throws IOException {
        lab = new Lab(root);
        user = lab.admin();
        signals = Files.createDirectory(root.resolve("signals"));
        lab.startManager();
        lab.startNode("near", "--cpus", "4", "--speed", "1");
        lab.account("node-far")
                .spawnUnder(
                        List.of(
                                "unshare",
                                "-m",
                                "sh",
                                "-c",
                                "mount -t tmpfs none \"$0\" && cd / && exec \"$@\"",
                                lab.work().toString()),
                        "agent",
                        "--join",
                        user.run("node", "invite").succeeded().line(),
                        "--name",
                        "far",
                        "--dedicated",
                        "--cpus",
                        "4",
                        "--speed",
                        "1");
        lab.awaitNodes("near", "far");
    }

    @AfterAll
    void stopDomain() throws IOException {
        lab.close();
    }

    private void begin(String placement) throws IOException {
        where = placement;
        folder = Files.createDirectory(lab.work().resolve("story-" + ++stories));
    }

    private void write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        Files.writeString(folder.resolve(name), text);
    }

    /** A path that every node sees. Tasks know it as {@code @name}. */
    private Path signal(String name) {
        return signals.resolve(stories + "-" + name);
    }

    private String table(String name, String text) throws IOException {
        // Through a pipe, so that the signals are not taken for inputs.
        write(name, "defaults: {" + where + "}\n" + text.replace("@", "$(echo " + signal("") + " | tr -s /)"));
        return folder.resolve(name).toString();
    }

    private Result run(String text) throws IOException {
        return user.run("run", table("t.yaml", text), "--json");
    }

    /** The tasks that were not reused. */
    private List<String> ran(Result result) {
        List<String> ids = new ArrayList<>();
        result.succeeded().json().get("tasks").forEach(task -> {
            if (!task.get("reused").asBoolean()) {
                ids.add(task.get("id").asText());
            }
        });
        return ids;
    }

    private void await(String name) {
        Lab.until(() -> assertThat(signal(name)).exists());
    }

    @ParameterizedTest
    @ValueSource(strings = {PLACE, PRIVATE, AWAY})
    void reuseCoversTheFilesAndVariablesThatACommandNames(String placement) throws IOException {
        begin(placement);
        write("a.txt", "one\n");
        String table = table("t.yaml", "tasks: [{id: a, run: 'echo $CUTOFF $(cat a.txt) > out', outputs: [out]}]");
        assertThat(ran(user.with("CUTOFF", "5").run("run", table, "--json"))).containsExactly("a");
        assertThat(ran(user.with("CUTOFF", "5").with("OTHER", "1").run("run", table, "--json")))
                .isEmpty();
        user.with("CUTOFF", "9").run("run", table).succeeded();
        write("a.txt", "two\n");
        user.with("CUTOFF", "9").run("run", table).succeeded();
        assertThat(folder.resolve("out")).hasContent("9 two");
    }

    @ParameterizedTest
    @ValueSource(strings = {PLACE, PRIVATE, AWAY})
    void reuseIsDecidedAfterThePredecessors(String placement) throws IOException {
        begin(placement);
        write("in", "hi\n");
        String table = """
                tasks:
                - {id: clean, run: '%s', requires: {node: near}, folder: shared}
                - {id: build, run: cp in out/x, inputs: [in], outputs: [out/x], after: clean}
                """;
        run(table.formatted("true")).succeeded();
        assertThat(ran(run(table.formatted("true")))).containsExactly("clean");
        assertThat(ran(run(table.formatted("rm -r out")))).containsExactly("clean", "build");
        assertThat(folder.resolve("out/x")).hasContent("hi");
        run(table.formatted("echo edited > in")).succeeded();
        assertThat(folder.resolve("out/x")).hasContent("edited");
        assertThat(run(table.formatted("rm in")).exited(1).err())
                .contains("the input 'in' was deleted from the job's folder");
    }

    @ParameterizedTest
    @ValueSource(strings = {PLACE, PRIVATE, AWAY})
    void aJobSeesWhatTheJobBeforeItMade(String placement) throws IOException {
        begin(placement);
        String first = table(
                "a.yaml",
                "tasks: [{run: 'until test -e @go; do sleep 0.05; done; cp src mid', inputs: [src], outputs: [mid]}]");
        String second = table("b.yaml", "tasks: [{run: cp mid out, outputs: [out]}]");
        for (String value : List.of("1", "2")) {
            write("src", value);
            Files.deleteIfExists(signal("go"));
            String job = user.submit("--after", user.submit(first), second);
            Files.createFile(signal("go"));
            user.run("wait", job).succeeded();
            assertThat(folder.resolve("out")).hasContent(value);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {PLACE, PRIVATE, AWAY})
    void aJobThatWaitsForAFolderGetsTheUsersOwnFilesInItAndNoStaleOnes(String placement) throws IOException {
        begin(placement);
        String maker =
                "tasks: [{run: 'until test -e @go; do sleep 0.05; done; mkdir -p d; echo %1$s > d/%1$s', outputs: [d]}]";
        Files.createFile(signal("go"));
        run(maker.formatted("old")).succeeded();
        Files.delete(signal("go"));
        user.submit(table("a.yaml", maker.formatted("new")));
        write("d/mine", "mine\n");
        String job = user.submit(table("b.yaml", "tasks: [{run: 'cat d/* > all', inputs: [d], outputs: [all]}]"));
        Files.createFile(signal("go"));
        user.run("wait", job).succeeded();
        assertThat(folder.resolve("all")).hasContent("mine\nnew");
    }

    @Test
    void anInputThatAParentHandsOnIsNotWrittenOverTheUsersEdit() throws IOException {
        begin(PRIVATE);
        write("in", "old\n");
        String job = user.submit(table("t.yaml", """
                tasks:
                - inputs: [in]
                  run: >
                    touch @began; until test -e @go; do sleep 0.05; done;
                    dandori spawn --folder shared --inputs in --outputs out -- cp in out
                """));
        await("began");
        write("in", "edited\n");
        Files.createFile(signal("go"));
        user.run("wait", job).succeeded();
        assertThat(folder.resolve("in")).hasContent("edited");
    }

    @Test
    void aTaskInPlaceLeavesThePartsOfADeliveredFolderThatItDoesNotName() throws IOException {
        begin(PLACE);
        String job = user.submit(table("t.yaml", """
                tasks:
                - {id: a, run: 'mkdir -p d/deep; echo a > d/a; echo b > d/deep/b', outputs: [d], folder: private}
                - {id: gate, run: 'until test -e @go; do sleep 0.05; done'}
                - {run: cp d/a copy, inputs: [d/a], outputs: [copy], after: [a, gate], folder: shared}
                """));
        Lab.until(() -> assertThat(folder.resolve("d/deep/b")).exists());
        Files.createFile(signal("go"));
        user.run("wait", job).succeeded();
        assertThat(folder.resolve("d/deep/b")).hasContent("b");
    }

    @Test
    void aLateDeliveryLeavesAloneWhatALaterTaskIsWriting() throws IOException {
        begin(PLACE);
        String job = user.submit(table("t.yaml", """
                tasks:
                - {id: a, run: 'until test -e @go; do sleep 0.05; done; echo first > o', outputs: [o], folder: private}
                - {run: 'echo second > o; touch @wrote; until test -e @end; do sleep 0.05; done', outputs: [o], after: a}
                """));
        Path turn = user.home().local("fetching").resolve(Math.floorMod(job.hashCode(), 64) + ".lock");
        try (ProcessLock heldBack = ProcessLock.tryAcquire(turn).orElseThrow()) {
            Files.createFile(signal("go"));
            await("wrote");
        }
        user.run("fetch", job);
        Files.createFile(signal("end"));
        user.run("wait", job).succeeded();
        assertThat(folder.resolve("o")).hasContent("second");
    }

    @ParameterizedTest
    @ValueSource(strings = {PLACE, PRIVATE, AWAY})
    void anOutputIsWhatThisAttemptMade(String placement) throws IOException {
        begin(placement);
        String table = "tasks: [{id: a, run: '%s', outputs: [o], retries: %d}]";
        run(table.formatted("echo v1 > o", 0)).succeeded();
        assertThat(run(table.formatted("echo v2 > typo", 0)).exited(1).err())
                .contains("did not make the declared output 'o'");
        Result failed = run(table.formatted("echo half > o; exit 3", 0)).exited(1);
        assertThat(folder.resolve("o")).hasContent("v1");
        String partial = placement.equals(PLACE) ? ".dandori/failed/o" : "o.partial";
        assertThat(failed.err()).contains("exit status 3", "'" + partial + "'", "keep: true");
        user.run("fetch", failed.json().get("id").asText()).succeeded();
        assertThat(folder.resolve(partial)).hasContent("half");

        String resuming = "echo $DANDORI_ATTEMPT >> o; test $DANDORI_ATTEMPT = 2";
        run(table.formatted(resuming, 1)).succeeded();
        assertThat(folder.resolve("o")).hasContent("2");
        run("files: {o: {keep: true}}\n"
                        + table.formatted(resuming + " # kept", 1).replace("'echo", "'true; echo"))
                .succeeded();
        assertThat(folder.resolve("o")).hasContent("2\n1\n2");
    }

    @ParameterizedTest
    @ValueSource(strings = {PLACE, PRIVATE, AWAY})
    void aFolderOutputIsOneValueAndTheUsersFilesStay(String placement) throws IOException {
        begin(placement);
        String table = """
                tasks:
                - {id: split, run: 'mkdir -p parts; split -l1 in parts/', inputs: [in], outputs: [parts]}
                - {id: join, run: 'cat parts/* > out', inputs: [parts], outputs: [out]}
                - {id: here, run: 'cat parts/a* > here', inputs: ['parts/a*'], outputs: [here], requires: {node: near}, folder: shared}
                """;
        write("in", "1\n2\n3\n");
        run(table).succeeded();
        write("parts/zz-notes", "mine\n");
        write("in", "9\n");
        run(table).succeeded();
        assertThat(folder.resolve("out")).hasContent("9\nmine");
        assertThat(folder.resolve("here")).hasContent("9");
        assertThat(folder.resolve("parts").toFile().list()).containsExactlyInAnyOrder("aa", "zz-notes");
        assertThat(ran(run(table))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {PLACE, PRIVATE, AWAY})
    void anOverlappingRunWaitsAndTakesTheOthersResult(String placement) throws IOException {
        begin(placement);
        String table = table("t.yaml", """
                files: {counts: {temporary: true}}
                tasks:
                - {id: 'c-{i}', each: {i: [1, 2]}, run: 'echo {i} > counts/{i}', outputs: ['counts/{i}']}
                - {id: merge, inputs: [counts], outputs: [total], run: 'touch @in; until test -e @go; do sleep 0.05; done; cat counts/* > total'}
                """);
        String first = user.submit(table);
        await("in");
        String second = user.submit(table);
        assertThat(user.run("why", second).succeeded().out()).contains("waits for job " + first);
        Files.createFile(signal("go"));
        assertThat(ran(user.run("wait", second, "--json"))).doesNotContain("merge");
        assertThat(folder.resolve("total")).hasContent("1\n2");
        Lab.until(() -> assertThat(folder.resolve("counts/1")).doesNotExist());
    }

    @ParameterizedTest
    @ValueSource(strings = {PLACE, PRIVATE, AWAY})
    void anInputThatChangesAndChangesBackLeavesNoRecord(String placement) throws IOException {
        begin(placement);
        write("in", "old");
        String table = table(
                "t.yaml",
                "tasks: [{id: a, run: 'touch @in; until test -e @go; do sleep 0.05; done; cp in out', inputs: [in], outputs: [out]}]");
        String job = user.submit(table);
        await("in");
        write("in", "new");
        Files.createFile(signal("go"));
        Result done = user.run("wait", job).succeeded();
        assertThat(done.err().contains("'in' changed while it ran")).isEqualTo(!placement.equals(AWAY));
        write("in", "old");
        user.run("run", table).succeeded();
        assertThat(folder.resolve("out")).hasContent("old");
    }

    @ParameterizedTest
    @ValueSource(strings = {PLACE, PRIVATE, AWAY})
    void retryReadsTheFolderAfresh(String placement) throws IOException {
        begin(placement);
        write("s.sh", "exit 1\n");
        String job = run("tasks: [{id: a, run: sh s.sh, outputs: [out]}]")
                .exited(1)
                .json()
                .get("id")
                .asText();
        write("s.sh", ". ./lib.sh\necho $WORD > out\n");
        write("lib.sh", "WORD=mended\n");
        user.run("retry", job).succeeded();
        user.run("wait", job).succeeded();
        assertThat(folder.resolve("out")).hasContent("mended");
    }

    @ParameterizedTest
    @ValueSource(strings = {PLACE, AWAY})
    void aParentIsMadeOnlyWhenItsChildrenAre(String placement) throws IOException {
        begin(placement);
        String table = """
                tasks:
                - id: p
                  outputs: [plan]
                  run: echo plan > plan; dandori spawn --inputs plan --outputs res -- "test -e \\$(echo @mended) && cp plan res"
                """;
        run(table).exited(1);
        Files.createFile(signal("mended"));
        assertThat(ran(run(table))).containsExactly("p", "p.1");
        assertThat(ran(run(table))).isEmpty();
        Files.delete(folder.resolve("res"));
        run(table).succeeded();
        assertThat(folder.resolve("res")).hasContent("plan");
    }

    @ParameterizedTest
    @ValueSource(strings = {PLACE, PRIVATE, AWAY})
    void whatADeadAttemptLeftIsNobodysInput(String placement) throws IOException {
        begin(placement);
        Task maker = Task.builder("maker", new org.dandori.table.Command.Shell(":"))
                .outputs(List.of("data/mid"))
                .build();
        new SetAside(folder, "data/mid").begin("on a node that is gone", maker, List.of(), false);
        write("data/mid", "half");
        write("data/other", "whole");
        assertThat(run("tasks: [{run: 'cat data/* > out', inputs: [data], outputs: [out]}]")
                        .exited(1)
                        .err())
                .contains("'data/mid'", "has not finished");
    }

    @Test
    void aRestartedAgentPutsBackWhatItsLastLifeSetAside() throws IOException {
        begin("requires: {node: mortal}, migrate: never");
        Spawned agent = lab.startNode("mortal", "--speed", "1");
        lab.awaitNodes("mortal");
        run("tasks: [{run: echo v1 > o, outputs: [o]}]").succeeded();
        String job =
                user.submit(table("t.yaml", "tasks: [{run: 'echo half > o; touch @in; sleep 600', outputs: [o]}]"));
        await("in");
        agent.handle().destroyForcibly();
        Lab.until(() -> assertThat(agent.handle().isAlive()).isFalse());
        lab.account("node-mortal").spawn("agent", "--name", "mortal", "--dedicated", "--speed", "1");
        user.run("wait", job).exited(1);
        Lab.until(() -> assertThat(folder.resolve("o")).hasContent("v1"));
        assertThat(folder.resolve(".dandori/failed/o")).hasContent("half");
    }

    @Test
    void aTemporaryThatAFailedJobLeftInTheFolderGoesInTheEnd() throws IOException {
        begin(PLACE);
        String table = """
                files: {mid: {temporary: true}}
                tasks:
                - {id: make, run: 'echo %s > mid', outputs: [mid], folder: %3$s}
                - {id: use, run: 'test -e @%s && cp mid out', inputs: [mid], outputs: [out], folder: %3$s}
                """;
        String job = run(table.formatted(1, "mended", "shared"))
                .exited(1)
                .json()
                .get("id")
                .asText();
        Files.createFile(signal("mended"));
        user.run("retry", job).succeeded();
        user.run("wait", job).succeeded();
        Lab.until(() -> assertThat(folder.resolve("mid")).doesNotExist());

        // As if the node had died with the order to delete it.
        write("mid", "1\n");
        user.run("wait", job).succeeded();
        assertThat(folder.resolve("mid")).doesNotExist();

        write("mid", "an older one, of which there is no record\n");
        Disk.deleteTree(folder.resolve(".dandori"));
        run(table.formatted(2, "mended", "private")).succeeded();
        assertThat(folder.resolve("out")).hasContent("2");
        assertThat(folder.resolve("mid")).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {PLACE, PRIVATE, AWAY})
    void aFileThatIsDeletedFromAnInputDuringTheJobIsNamed(String placement) throws IOException {
        begin(placement);
        String table = """
                tasks:
                - {id: a, run: echo a > parts/a, outputs: [parts/a], requires: {node: near}, folder: shared}
                - {id: b, run: echo b > parts/b, outputs: [parts/b], requires: {node: near}, folder: shared}
                - {id: prune, run: '%s', after: [a, b], requires: {node: near}, folder: shared}
                - {id: join, run: cat parts/* > all, inputs: ['%s'], outputs: [all], after: prune}
                """;
        assertThat(run(table.formatted("true", "parts")).succeeded().err()).doesNotContain("lacked");
        for (String input : List.of("parts", "parts/*")) {
            Files.delete(folder.resolve("all"));
            assertThat(run(table.formatted("rm parts/b", input)).succeeded().err())
                    .contains("task 'join': its inputs lacked 'parts/b', deleted while the job ran");
            assertThat(folder.resolve("all")).hasContent("a");
        }
        assertThat(run(table.formatted("rm parts/b", "parts/b")).exited(1).err())
                .contains("the input 'parts/b' was deleted from the job's folder while the job ran");
    }

    @Test
    void aRankThatFailsUndoesWhatTheOthersMade() throws IOException {
        begin(PLACE + ", ranks: 2");
        String table =
                "tasks: [{id: a, outputs: [o], run: 'if [ $DANDORI_RANK = 0 ]; then echo %s > o; touch @%1$s; else until test -e @%1$s; do sleep 0.05; done; exit %s; fi'}]";
        run(table.formatted("v1", 0)).succeeded();
        assertThat(ran(run(table.formatted("v1", 0)))).isEmpty();
        run(table.formatted("v2", 1)).exited(1);
        assertThat(folder.resolve("o")).hasContent("v1");
    }

    @ParameterizedTest
    @ValueSource(strings = {PLACE, PRIVATE, AWAY})
    void whatTheUserWroteAtAnOutputIsKeptAndNamed(String placement) throws IOException {
        begin(placement);
        String table = "tasks: [{run: 'echo 1 > o', outputs: [o]}]";
        for (String own : List.of("there before", "edited since")) {
            write("o", own);
            assertThat(run(table).succeeded().err()).contains("'.dandori/replaced/o'");
            assertThat(folder.resolve(".dandori/replaced/o")).hasContent(own);
        }
        assertThat(run(table.replace("1", "2")).succeeded().err()).doesNotContain("replaced");
    }

    @ParameterizedTest
    @ValueSource(strings = {PLACE, AWAY})
    void aJobWaitsForAFileThatItNamesAndAnotherHasYetToMake(String placement) throws IOException {
        begin(placement);
        user.submit(
                table("a.yaml", "tasks: [{run: 'until test -e @go; do sleep 0.05; done; echo 2 > m', outputs: [m]}]"));
        String job = user.submit(table("b.yaml", "tasks: [{run: 'cat m | wc -l > o', outputs: [o]}]"));
        Files.createFile(signal("go"));
        user.run("wait", job).succeeded();
        assertThat(folder.resolve("o")).hasContent("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {PLACE, PRIVATE, AWAY})
    void anEmptyFolderAmongTheInputsCounts(String placement) throws IOException {
        begin(placement);
        write("names", "a\n");
        Files.createDirectories(folder.resolve("runs/one/deep"));
        String table = """
                tasks:
                - {id: make, run: "mkdir -p g; cd g; xargs mkdir < ../names; touch z", inputs: [names], outputs: [g]}
                - {id: made, run: echo g/* > made, inputs: [g], outputs: [made]}
                - {id: named, run: find runs | sort | xargs > named, outputs: [named]}
                - {id: matched, run: echo runs/* > matched, inputs: ["runs/*"], outputs: [matched]}
                """;
        assertThat(ran(run(table))).hasSize(4);
        assertThat(ran(run(table))).isEmpty();

        write("names", "b\nc\n");
        assertThat(ran(run(table))).containsExactly("make", "made");
        assertThat(folder.resolve("made")).hasContent("g/b g/c g/z");

        Files.createDirectory(folder.resolve("runs/two"));
        assertThat(ran(run(table))).containsExactly("named", "matched");
        assertThat(folder.resolve("named")).hasContent("runs runs/one runs/one/deep runs/two");
        assertThat(folder.resolve("matched")).hasContent("runs/one runs/two");
        assertThat(ran(run(table))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"glob: 'parts/*'", "lines: list"})
    void aSweepOverFilesThatTheJobChangesIsNotCalledWhole(String values) throws IOException {
        begin(AWAY);
        write("count", "1\n");
        write("parts/1", "");
        write("list", "parts/1\n");
        String table = """
                tasks:
                - id: split
                  run: mkdir -p parts; seq -f parts/%%g $(cat count) | tee list | xargs touch
                  outputs: [parts, list]
                - {id: "c{f/}", each: {f: {%s}}, run: "cp {f} c{f/}", inputs: ["{f}"], outputs: ["c{f/}"]}
                """.formatted(values);
        assertThat(run(table).succeeded().err()).contains("the values of 'f' are read now, before task 'split'");

        write("count", "2\n");
        assertThat(run(table).exited(1).err()).contains("the values of 'f' have changed", "run the table again");
        assertThat(ran(run(table))).containsExactly("c2");

        write("count", "3\n");
        String outdated =
                user.run("submit", table("t.yaml", table)).succeeded().out().strip();
        assertThat(user.run("wait", outdated).exited(1).err()).contains("the values of 'f' have changed");
        String later = user.run("submit", "--after", outdated, table("later.yaml", "tasks: [{run: 'true'}]"))
                .succeeded()
                .out()
                .strip();
        assertThat(user.run("wait", later).exited(1).err()).contains("the values of 'f' have changed");

        String whole =
                user.run("submit", table("t.yaml", table)).succeeded().out().strip();
        user.run("wait", whole).succeeded();
        assertThat(folder.resolve("c3")).exists();
        write("parts/4", "");
        write("list", "parts/4\n");
        user.run("wait", whole).succeeded();
    }

    @ParameterizedTest
    @ValueSource(strings = {"in/new.fq", "in/n*.fq"})
    void aSweepIsNotCalledWholeIfTheJobAddsAFileThatItsGlobWouldMatch(String output) throws IOException {
        begin(PLACE);
        write("in/old.fq", "");
        String table = """
                tasks:
                - {id: convert, run: touch in/new.fq, outputs: ["%s"]}
                - {id: "c{f/}", each: {f: {glob: 'in/*.fq'}}, run: "cp {f} c{f/}", inputs: ["{f}"], outputs: ["c{f/}"]}
                """.formatted(output);
        assertThat(run(table).exited(1).err()).contains("before task 'convert'", "the values of 'f' have changed");
        assertThat(ran(run(table))).containsExactly("cnew.fq");
    }

    @Test
    void aSweepThatHasShrunkNamesItsLeftoversWhereAPatternGathersThem() throws IOException {
        begin(PLACE);
        write("own.n", "");
        String table = """
                tasks:
                - {id: "n{i}", each: {i: [%s]}, run: "echo {i} > {i}.n; touch {i}.m", outputs: ["{i}.n", "{i}.m"]}
                - {run: "cat *.n > total", outputs: [total]}
                """;
        assertThat(run(table.formatted("1, 2")).succeeded().err()).doesNotContain("earlier jobs");
        assertThat(run(table.formatted("1, 2")).succeeded().err()).doesNotContain("earlier jobs");
        assertThat(run(table.formatted("1")).succeeded().err())
                .contains("reads '*.n', which also matches what earlier jobs made", "2.n")
                .doesNotContain("own.n");
    }

    @ParameterizedTest
    @ValueSource(strings = {PLACE, PRIVATE, AWAY})
    void aFileThatIsNamedOnlyInAListIsBroughtAndCompared(String placement) throws IOException {
        begin(placement);
        write("data/a.txt", "one");
        write("sheet.tsv", "id\tpath\na\tdata/a.txt\n");
        String table = """
                tasks:
                - {id: pick, run: "cat $(tail -1 sheet.tsv | cut -f2) > picked", outputs: [picked]}
                - {id: count, run: "wc -c data/a.txt > size.txt", outputs: [size.txt]}
                - {id: report, run: "awk '{ print $1 }' size.txt > size", outputs: [size]}
                """;
        assertThat(ran(run(table))).hasSize(3);
        assertThat(ran(run(table))).isEmpty();

        write("data/a.txt", "two");
        assertThat(ran(run(table))).containsExactly("pick", "count");
        assertThat(folder.resolve("picked")).hasContent("two");
    }

    @Test
    void aSweepWhoseOwnOutputsMatchItsGlobIsWhole() throws IOException {
        begin(PLACE);
        write("a.txt", "");
        String table = "tasks: [{each: {f: {glob: '*.txt'}}, run: 'cp {f} {f}.txt', outputs: ['{f}.txt']}]";
        assertThat(run(table).succeeded().err()).doesNotContain("the values of");
    }

    @Test
    void tasksThatAppendToOneOutputStayByTheFolder() throws IOException {
        begin("retries: 0");
        run("tasks: [{each: {i: {range: 1-8}}, run: 'echo {i} >> log', outputs: [log]}]")
                .succeeded();
        assertThat(Files.readAllLines(folder.resolve("log"))).hasSize(8);
    }

    @Test
    void aLogThatTheCommandNamesDoesNotMakeItRunAgain() throws IOException {
        begin(PLACE);
        write("in", "1");
        String table = "tasks: [{id: a, run: 'date +%N | tee run.log; cp in out', outputs: [out]}]";
        for (String value : List.of("1", "2")) {
            write("in", value);
            assertThat(ran(run(table))).containsExactly("a");
            assertThat(ran(run(table))).isEmpty();
        }
    }

    @Test
    void tasksThatDeclareOneFolderLeaveEachOthersFilesAlone() throws IOException {
        begin(PLACE);
        String table = "tasks: [{each: {i: {range: 1-6}}, run: 'mkdir -p all; echo {i} > all/{i}', outputs: [all]}]";
        run(table).succeeded();
        run(table).succeeded();
        assertThat(folder.resolve("all").toFile().list()).hasSize(6);
    }

    @Test
    void standardInputReachesANodeWithoutTheFolder() {
        String[] sort = {"run", "--stdin", "--requires", "node=far", "--", "sort"};

        assertThat(user.pipe("b\na\n", sort).succeeded().out()).isEqualTo("a\nb\n");
        assertThat(user.pipe("c\n", "run", "--stdin", "--requires", "node=far", "--setup", "true", "--", "cat | cat")
                        .succeeded()
                        .out())
                .isEqualTo("c\n");
    }
}
