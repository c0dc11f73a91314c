package org.dandori.agent.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import org.dandori.internal.command.ProcessSettings;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every launcher must do with a process tree. */
abstract class TreeContract {
    /** A child, a grandchild, and an orphan in its own session; each writes its pid and then ticks. */
    private static final String FAMILY = """
            tick='trap "" TERM; echo $$ >>pids; while :; do echo >>ticks; sleep 0.01; done'
            sh -c "$tick" &
            (sh -c "$tick"; true) &
            (setsid sh -c "$tick" &)
            """;

    @TempDir
    Path folder;

    Launcher launcher;
    final String prefix = UUID.randomUUID() + "-";
    ProcessSettings settings = ProcessSettings.NONE;
    private int started;

    abstract Launcher launcher();

    @BeforeEach
    void open() {
        launcher = launcher();
    }

    @AfterEach
    void close() {
        launcher.endLeftovers(prefix, List.of());
        launcher.close();
    }

    ProcessTree start(Launch.Limits limits, String... argv) throws IOException, LaunchException {
        Path out = Files.writeString(folder.resolve("out"), "");
        Map<String, String> environment = Map.of("PATH", "/usr/bin:/bin", Launch.MARK, prefix + ++started);
        return launcher.start(
                new Launch(List.of(argv), environment, folder, List.of(out, out), null, limits, settings));
    }

    ProcessTree shell(String script) throws IOException, LaunchException {
        return start(Launch.Limits.NONE, "sh", "-c", script);
    }

    String output(String... argv) throws IOException, LaunchException {
        assertThat(start(Launch.Limits.NONE, argv).await().code()).isZero();
        return Files.readString(folder.resolve("out"));
    }

    static void eventually(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(60))
                .until(condition);
    }

    List<Integer> pids(int count) {
        eventually(() -> Proc.numbers(Proc.read(folder + "/pids")).size() == count);
        return Proc.numbers(Proc.read(folder + "/pids"));
    }

    static void assertAllEnd(List<Integer> pids) {
        eventually(() -> pids.stream().map(Proc::status).allMatch(status -> status == null || status.zombie()));
    }

    @Test
    void aProcessGetsItsUmaskAndSoftLimitsAndTheNextOneDoesNot() throws IOException, LaunchException {
        String[] show = {"bash", "-c", "echo $(umask; ulimit -Ss; ulimit -Sn; ulimit -Sf)"};
        String own = output(show);
        String fileSize = output("bash", "-c", "ulimit -Sf");

        settings = ProcessSettings.in(Map.of(ProcessSettings.VARIABLE, "umask=0071 s=4096 n=1000 new=1"));
        assertThat(output(show)).isEqualTo("0071 4096 1000 " + fileSize);
        // The agent could not work under these, so they take the other way.
        settings = ProcessSettings.in(Map.of(ProcessSettings.VARIABLE, "umask=0007 s=4096 n=20 f=10"));
        assertThat(output(show)).isEqualTo("0007 4096 20 10\n");
        assertThatThrownBy(() -> output("no-such-program")).isInstanceOf(LaunchException.class);
        settings = ProcessSettings.in(Map.of(ProcessSettings.VARIABLE, "n=unlimited"));
        assertThat(output("bash", "-c", "ulimit -Sn")).isEqualTo(output("bash", "-c", "ulimit -Hn"));

        settings = ProcessSettings.NONE;
        assertThat(output(show)).isEqualTo(own);
    }

    private long ticks() {
        return folder.resolve("ticks").toFile().length();
    }

    @Test
    void argumentsArriveExactly() throws Exception {
        assertThat(output("printf", "[%s]", " a ", "\"b c\"", "", "'")).isEqualTo("[ a ][\"b c\"][][']");
    }

    @Test
    void aTreeGetsOnlyItsOwnVariablesAndDescriptors() throws Exception {
        assertThat(output("env").lines()).hasSize(2);
        assertThat(output("ls", "/proc/self/fd").lines()).containsExactly("0", "1", "2", "3");
    }

    @Test
    void aMissingProgramIsNamed() {
        assertThatThrownBy(() -> start(Launch.Limits.NONE, "./absent"))
                .hasMessageContaining(folder + "/absent does not exist");
    }

    @Test
    void aFrozenFamilyStandsStillAndCanBeKilled() throws Exception {
        ProcessTree tree = shell(FAMILY + "wait");
        List<Integer> family = pids(3);
        tree.freeze();
        AtomicLong last = new AtomicLong(-1);
        await().pollInterval(Duration.ofMillis(40))
                .during(Duration.ofMillis(200))
                .atMost(Duration.ofSeconds(30))
                .until(() -> last.getAndSet(ticks()) == last.get());
        tree.thaw();
        eventually(() -> ticks() > last.get());
        tree.freeze();
        tree.terminate();
        tree.await();
        assertAllEnd(family);
    }

    @Test
    void whatATaskLeavesBehindIsEndedWithIt() throws Exception {
        ProcessTree tree = shell(FAMILY + "until [ $(cat pids | wc -l) = 3 ]; do sleep 0.01; done; exit 5");
        assertThat(tree.await().code()).isEqualTo(5);
        assertAllEnd(pids(3));
    }

    @Test
    void theNextLifeEndsWhatThisOneLeft() throws Exception {
        ProcessTree marked = shell(FAMILY + "wait");
        ProcessTree unmarked = shell("exec env -i sh -c 'echo $$ >>pids; exec sleep 600'");
        List<Integer> all = pids(4);
        unmarked.settle();
        launcher.endLeftovers(prefix, List.of(unmarked.identity()));
        assertAllEnd(all);
        marked.await();
    }
}
