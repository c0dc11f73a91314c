package org.dandori.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.dandori.agent.ScriptedManager.argv;
import static org.dandori.agent.ScriptedManager.shell;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.text.Utf8;
import org.dandori.table.Migrate;
import org.dandori.table.Task;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How a real agent runs the text of a task. */
@Tag("system")
class ShellTextTest {
    private static ScriptedManager manager;

    @BeforeAll
    static void start(@TempDir Path root) throws IOException {
        manager = new ScriptedManager(root);
        manager.startAgent(ScriptedManager.DEDICATED);
    }

    @AfterAll
    static void stop() throws IOException {
        manager.close();
    }

    private static Ending end(Task.Builder task) {
        return manager.exit(manager.start(task)).ending();
    }

    @Test
    void aStrictTaskFailsWithAnyOfItsCommands() {
        for (String text : List.of(
                "(exit 3) | cat",
                "sh -c 'exit 3'\ntrue",
                "x=$(sh -c 'exit 3'; true)",
                "f() { sh -c 'exit 3'; true; }; f",
                "sh -c 'exit 3' & p=$!; while kill -0 $p 2>/dev/null; do /bin/true; done; true & wait")) {
            assertThat(end(shell(text)).exit()).as(text).isZero();
            assertThat(end(shell(text).strict(true)).exit()).as(text).isEqualTo(3);
        }
        for (Task.Builder task : List.of(
                shell("cat <(false)"),
                shell("echo $(false)"),
                shell("echo a | tee >(cat; sleep 0.2; false) >/dev/null"),
                shell("exec 3> >(cat; sleep 0.2; false); exit 0"),
                shell("true").setup("false\ntrue"),
                argv("true").setup("false | true"),
                shell("false | true").migrate(Migrate.CHECKPOINT))) {
            assertThat(end(task.strict(true)).exit())
                    .as("%s", task.build().run())
                    .isEqualTo(1);
        }
    }

    @Test
    void aStrictTaskWaitsForTheCommandsThatItWritesTo() {
        assertThat(manager.output(shell("exec > >(sleep 0.2; sort) 2>&1\necho \"it's\"; echo a")
                        .strict(true)))
                .isEqualTo("a\nit's\n");
        assertThat(manager.output(
                        shell("echo a > >(cat); sh -c 'sleep 600 '$'\\x26'").strict(true)))
                .isEqualTo("a\n");
        assertThat(end(shell("echo a > >(cat); exit 3").strict(true)).exit()).isEqualTo(3);
    }

    @Test
    void aStrictTaskMayTestForFailure() {
        assertThat(manager.output(shell("""
                false || true
                if [ -n "$(false)" ]; then exit 9; fi
                false & wait $! || true
                (true & wait); true & wait
                head -1 <(yes)
                set +e; x=$(false); false
                echo "end$unset"
                """).strict(true))).isEqualTo("y\nend\n");
    }

    @Test
    void longTextRuns() {
        String text = ": one step of very many\n".repeat(100_000);

        assertThat(manager.output(shell(text + "echo $0"))).isEqualTo("/bin/sh\n");
        assertThat(end(shell(text + "false | true").strict(true)).exit()).isEqualTo(1);
    }

    @Test
    void condaIsLoadedWhenTheSetupActivatesAnEnvironment() throws IOException {
        Path conda = Files.writeString(manager.folder.resolve("conda"), """
                #!/bin/sh
                [ "$2" = hook ] && echo 'conda() { export ACTIVE=$2; }'
                """);
        assertThat(conda.toFile().setExecutable(true)).isTrue();
        Task.Builder task =
                argv("printenv", "ACTIVE").setup("conda activate x").env(Map.of("CONDA_EXE", conda.toString()));

        assertThat(manager.output(task)).isEqualTo("x\n");
        assertThat(manager.output(task.strict(true))).isEqualTo("x\n");
    }

    @Test
    void aNodeWithoutTheShellOrCondaIsPassedOver() {
        assertThat(end(shell("true").setup("conda activate x").env(Map.of("PATH", "/nowhere")))
                        .kind())
                .isEqualTo(Ending.Kind.UNFIT_ALIKE);
        assertThat(end(shell("true").shell("/no/bin/bash").strict(true)).kind()).isEqualTo(Ending.Kind.UNFIT_ALIKE);
    }

    @Test
    void aVariableKeepsBytesThatAreNotUtf8() {
        String latin = Utf8.decode(new byte[] {'g', (byte) 0xf6});

        assertThat(manager.output(shell("printf %s \"$V\" | od -An -tx1").env(Map.of("V", latin))))
                .isEqualTo(" 67 f6\n");
    }
}
