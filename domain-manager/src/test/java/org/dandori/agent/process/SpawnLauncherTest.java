package org.dandori.agent.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** Linux without cgroups. */
class SpawnLauncherTest extends TreeContract {
    @Override
    Launcher launcher() {
        return new SpawnLauncher(Cgroups.NONE, 0);
    }

    @Test
    void aSignalIsToldFromAnExitStatus() throws Exception {
        assertThat(shell("kill -9 $$").await()).returns(9, ProcessTree.Termination::signal);
        assertThat(shell("exit 137").await())
                .returns(0, ProcessTree.Termination::signal)
                .returns(137, ProcessTree.Termination::code);
    }

    @Test
    void aTreeHasItsOwnSessionAndNoBlockedOrIgnoredSignal() throws Exception {
        List<String> status = Proc.words(output("cat", "/proc/self/stat"));
        assertThat(status.get(5)).isEqualTo(status.get(0));
        assertThat(output("grep", "-E", "Sig(Blk|Ign)", "/proc/self/status").lines())
                .allMatch(line -> line.endsWith("0000000"))
                .hasSize(2);
    }

    @Test
    void anOrphanWithoutTheMarkIsKnownByItsOutput() throws Exception {
        shell("(setsid env -i sh -c 'echo $$ >pids; exec sleep 600' &); until [ -s pids ]; do sleep 0.01; done")
                .await();
        assertAllEnd(pids(1));
    }

    @Test
    void scriptsAsPeopleSaveThemRunOrAreExplained() throws Exception {
        Files.writeString(folder.resolve("plain"), "echo $1\n").toFile().setExecutable(true);
        assertThat(output("./plain", "a b")).isEqualTo("a b\n");
        Files.writeString(folder.resolve("dos"), "#!/bin/sh\r\necho\r\n")
                .toFile()
                .setExecutable(true);
        assertThatThrownBy(() -> output("./dos")).hasMessageContaining("Windows line ends");
        Files.writeString(folder.resolve("conda"), "#!/no/python\n").toFile().setExecutable(true);
        assertThatThrownBy(() -> output("./conda")).hasMessageContaining("interpreter /no/python");
        assertThatThrownBy(() -> output("plain")).hasMessageContaining("did you mean ./plain?");
    }

    @Test
    void aTreeIsBornWithLowPriority() throws Exception {
        launcher = new SpawnLauncher(Cgroups.NONE, 19);
        FutureTask<String> onOwnThread = new FutureTask<>(() -> output("sh", "-c", "nice; ionice"));
        new Thread(onOwnThread).start();
        assertThat(onOwnThread.get()).isEqualTo("19\nbest-effort: prio 7\n");
    }

    @Test
    void theWholeTreesMemoryIsMeasured() throws Exception {
        ProcessTree tree = shell("(head -c 30M /dev/zero; sleep 600) | tail");
        eventually(() -> tree.sample().memory() > 30 << 20);
        tree.kill();
        assertThat(tree.await().peakMemory()).isGreaterThan(30 << 20);
    }
}
