package org.dandori.agent.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.dandori.internal.command.ProcessSettings;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The guard as it works where there is no /proc and a task leads no process group. */
@Tag("system")
class PortableGuardTest {
    private final PortableLauncher launcher = new PortableLauncher(0);

    @TempDir
    Path folder;

    private ProcessTree start(String mark, String script) throws Exception {
        Path log = folder.resolve("log");
        return launcher.start(new Launch(
                List.of("/bin/sh", "-c", script),
                Map.of("PATH", ProgramSearch.DEFAULT_PATH, Launch.MARK, mark),
                folder,
                List.of(log, log),
                null,
                new Launch.Limits(1, false, 0),
                ProcessSettings.NONE));
    }

    /** T for stopped, and so on; empty once it has ended. */
    private static String state(String pid) {
        return SystemPrograms.output("ps", "-o", "state=", "-p", pid)
                .orElse("")
                .strip()
                .replace("Z", "");
    }

    @Test
    void stopsAndThenKillsListedTreesAndMarkedOrphansAndNothingElse() throws Exception {
        String prefix = UUID.randomUUID() + "-";
        ProcessTree bystander = start("another-agent", "exec sleep 300");
        ProcessTree task = start(prefix + "1", """
                (sleep 300 & echo $! >orphan)
                exec env -i /bin/sh -c 'sleep 300 & echo $$ $! $(cat orphan) >draft; mv draft pids; wait'
                """);
        try {
            await().until(() -> Files.exists(folder.resolve("pids")));
            List<String> pids = Proc.words(Files.readString(folder.resolve("pids")));
            Process guard =
                    Guard.start(launcher, Files.write(folder.resolve("trees"), List.of(task.identity())), prefix);

            guard.getOutputStream().write("1\n".getBytes(UTF_8));
            guard.getOutputStream().flush();
            assertThat(guard.inputReader().readLine()).isEmpty();
            await().untilAsserted(() ->
                    assertThat(pids).hasSize(3).map(PortableGuardTest::state).containsOnly("T"));

            guard.getOutputStream().close();
            await().atMost(Duration.ofSeconds(30))
                    .untilAsserted(
                            () -> assertThat(pids).map(PortableGuardTest::state).containsOnly(""));
            assertThat(state(Long.toString(bystander.pid()))).isEqualTo("S");
        } finally {
            task.kill();
            bystander.kill();
        }
    }
}
