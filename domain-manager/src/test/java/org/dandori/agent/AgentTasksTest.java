package org.dandori.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.dandori.agent.ScriptedManager.argv;
import static org.dandori.agent.ScriptedManager.eventually;
import static org.dandori.agent.ScriptedManager.shell;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.Ending.Kind;
import org.dandori.internal.protocol.job.Logs.Stream;
import org.dandori.table.Migrate;
import org.dandori.table.Requirements;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What becomes of one task on a real agent. */
class AgentTasksTest {
    static final String COUNTER = """
            n=$(cat "$DANDORI_CHECKPOINT_DIR/n" 2>/dev/null || echo 0); trap 'stop=1' TERM
            while [ ! -e "$1.end" ]; do
              n=$((n + 1)); echo $n >>"$1"; sleep 0.01
              if [ -n "$stop" ]; then echo $n >"$DANDORI_CHECKPOINT_DIR/n"; exit 85; fi
            done
            """;

    private static ScriptedManager manager;

    @BeforeAll
    static void start(@TempDir Path root) throws IOException {
        manager = new ScriptedManager(root);
        manager.agentEnvironment = Map.of("CUDA_VISIBLE_DEVICES", "3,GPU-ab-12");
        manager.startAgent(ScriptedManager.DEDICATED);
        Files.writeString(manager.folder.resolve("counter.sh"), COUNTER);
    }

    @AfterAll
    static void stop() throws IOException {
        manager.close();
    }

    @Test
    void oddNamesArriveUnchanged() {
        assertThat(manager.output(argv("printf", "[%s]", " a b ", "it's \"x\"", "-n", "c:d", "é日本", "", "$HOME")))
                .isEqualTo("[ a b ][it's \"x\"][-n][c:d][é日本][][$HOME]");
    }

    @Test
    void aTaskGetsTheSubmittersVariablesAndNoneOfTheAgents() {
        List<String> variables = manager.output(argv("env").cpus(2).env(Map.of("MKL_NUM_THREADS", "7")))
                .lines()
                .toList();
        assertThat(variables)
                .contains(
                        "FROM_SUBMITTER=yes",
                        "OMP_NUM_THREADS=2",
                        "MKL_NUM_THREADS=7",
                        "CUDA_VISIBLE_DEVICES=",
                        "PWD=" + manager.folder)
                .contains(
                        "DANDORI_JOB=1", "DANDORI_TASK=t", "DANDORI_ATTEMPT=1", "DANDORI_NODE=node", "DANDORI_CPUS=2");
        assertThat(variables.stream().map(line -> line.split("=", 2)[0]).filter(System.getenv()::containsKey))
                .isSubsetOf("PATH", "PWD", "HOME", "USER", "LOGNAME", "OMP_NUM_THREADS", "CUDA_VISIBLE_DEVICES");
    }

    @Test
    void onlyTheAgentsOwnGpusAreHandedOut() {
        assertThat(manager.all(FromAgent.Register.class).get(0).inventory().gpus())
                .isEqualTo(2);
        long run = manager.start("1", shell("echo $CUDA_VISIBLE_DEVICES").gpus(1), 0, null, List.of(1));
        manager.exit(run);
        assertThat(manager.log("1", run, Stream.OUT)).isEqualTo("GPU-ab-12\n");
        assertThat(manager.log("2", run, Stream.OUT))
                .as("asked for as another job's")
                .isEmpty();
    }

    @Test
    void setupRunsFirstInTheSameShellAndFolder() throws IOException {
        Files.createDirectory(manager.folder.resolve("sub"));
        assertThat(manager.output(argv("sh", "-c", "echo \"$X $1 ${PWD##*/}\"", "sh", "a  b")
                        .setup("export X=set$#")
                        .dir("sub")))
                .isEqualTo("set0 a  b sub\n");
        Ending ending = manager.run(shell("touch ran").setup("(exit 4)"));
        assertThat(ending.exit()).isEqualTo(4);
        assertThat(manager.folder.resolve("ran")).doesNotExist();
    }

    @Test
    void whatIsMissingHereMakesTheNodeUnfitAndIsNamed() {
        Requirements paths =
                new Requirements(List.of(), List.of(), List.of(), List.of(), List.of(), List.of("/no/data"));
        Map.of(
                        argv("no-such-program"),
                        "no-such-program is not on the PATH",
                        shell("./absent --flag > /dev/null"),
                        manager.folder + "/absent does not exist",
                        shell("true").dir("nowhere"),
                        manager.folder + "/nowhere does not exist",
                        shell("true").requires(paths),
                        "/no/data does not exist")
                .forEach((task, message) -> {
                    Ending ending = manager.run(task);
                    assertThat(ending.message()).contains(message);
                    assertThat(ending.kind()).isEqualTo(Kind.UNFIT_ALIKE);
                });
        assertThat(manager.run(shell("exit 127")).kind()).isEqualTo(Kind.FAILED);
    }

    @Test
    void anotherUsersTaskIsRefusedWhateverTheManagerSays() {
        manager.job("2", "bob", "");
        Ending ending = manager.exit(manager.start("2", shell("touch bob"), 0, null, List.of()))
                .ending();
        assertThat(ending.kind()).isEqualTo(Kind.UNFIT_JOB);
        assertThat(manager.folder.resolve("bob")).doesNotExist();
    }

    @Test
    void aTimeoutEndsEvenATaskThatIgnoresSigterm() {
        Ending ending = manager.run(shell("trap '' TERM; sleep 600").timeout(0.2));
        assertThat(ending.kind()).isEqualTo(Kind.FAILED);
        assertThat(ending.message()).contains("timeout");
    }

    @Test
    void queuedRunsFollowInOrderOrAreGivenBack() throws IOException {
        long first = manager.start(shell("until [ -e go ]; do sleep 0.01; done; echo 1 >>order"));
        long second = manager.start("1", shell("echo 2 >>order"), first, null, List.of());
        long third = manager.start("1", shell("echo 3 >>order"), second, null, List.of());
        long fourth = manager.start("1", shell("echo 4 >>order"), third, null, List.of());
        manager.send(new ToAgent.Recall(first));
        manager.send(new ToAgent.Recall(third));
        assertThat(manager.exit(fourth).ending().kind()).isEqualTo(Kind.RECALLED);
        Files.createFile(manager.folder.resolve("go"));
        assertThat(manager.exit(second).ending().kind()).isEqualTo(Kind.DONE);
        assertThat(manager.folder.resolve("order")).hasContent("1\n2");
        assertThat(manager.all(FromAgent.Exited.class).stream().map(FromAgent.Exited::run))
                .containsSubsequence(third, fourth, first, second);
    }

    @Test
    void outputPastTheLimitIsCutVisiblyAndItsEndKept() {
        long run = manager.start(shell("seq 1 500000").env(Map.of("DANDORI_LOG_LIMIT", "10K")));
        assertThat(manager.exit(run).ending().outBytes()).isLessThan(200_000);
        assertThat(manager.log("1", run, Stream.OUT))
                .startsWith("1\n2\n")
                .contains("left out here", "DANDORI_LOG_LIMIT")
                .endsWith("499999\n500000\n");
    }

    @Test
    void aSilentTaskLeavesNoFileAndSeesNoOtherTasksOutput() {
        long silent = manager.start(argv("true"));
        manager.exit(silent);
        assertThat(manager.output(shell("echo next"))).isEqualTo("next\n");
        assertThat(manager.log("1", silent, Stream.OUT)).isEmpty();
        assertThat(NodeIdentity.folder(manager.home, "node").resolve("logs"))
                .isDirectoryNotContaining("glob:**/1-" + silent + ".*");
    }

    @Test
    void aCheckpointCarriesOnWithNoStepRepeated() throws IOException {
        long first = manager.start(shell("sh counter.sh moved; echo after").migrate(Migrate.CHECKPOINT));
        eventually(() -> manager.size("moved") > 4);
        manager.send(new ToAgent.Freeze(first));
        manager.send(new ToAgent.Stop(first, true));
        FromAgent.Exited saved = manager.exit(first);
        assertThat(saved.ending().kind()).isEqualTo(Kind.SAVED);
        assertThat(saved.ending().outBytes()).isZero();
        long size = manager.size("moved");
        long second = manager.start(
                "1",
                argv("sh", "counter.sh", "moved").migrate(Migrate.CHECKPOINT).checkpointEvery(0.3),
                0,
                saved.saved(),
                List.of());
        manager.next(FromAgent.Checkpointed.class, periodic -> periodic.run() == second);
        Files.createFile(manager.folder.resolve("moved.end"));
        assertThat(manager.exit(second).ending().kind()).isEqualTo(Kind.DONE);
        assertThat(manager.size("moved")).isGreaterThan(size);
        assertThat(Files.readAllLines(manager.folder.resolve("moved"))).doesNotHaveDuplicates();
    }

    @Test
    void aTaskThatDoesNotSaveIsStoppedAndSaysSo() {
        long run = manager.start(shell("echo >unsaved; sleep 600 & wait").migrate(Migrate.CHECKPOINT));
        eventually(() -> manager.size("unsaved") > 0);
        manager.send(new ToAgent.Stop(run, true));
        Ending ending = manager.exit(run).ending();
        assertThat(ending.kind()).isEqualTo(Kind.STOPPED);
        assertThat(ending.message()).contains("85");
    }
}
