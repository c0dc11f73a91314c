package org.dandori.cli.delegation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import org.dandori.cli.Account;
import org.dandori.cli.Context;
import org.dandori.cli.Lab;
import org.dandori.cli.Result;
import org.dandori.cli.Session;
import org.dandori.cli.Signals;
import org.dandori.cli.output.Terminal;
import org.dandori.cli.run.LoneCommand;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whoever submits a lone command, and wherever the domain's process gives up, it runs once and ends the same. */
@Tag("system")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class DelegatedRunTest {
    private Lab lab;
    private Account me;
    private final ByteArrayOutputStream shown = new ByteArrayOutputStream();

    @BeforeAll
    void open(@TempDir Path root) throws IOException {
        lab = new Lab(root);
        me = lab.admin();
        me.run("run", "--", "true").succeeded();
    }

    @AfterAll
    void close() throws IOException {
        lab.close();
    }

    private Context context() {
        PrintStream both = new PrintStream(shown, true, StandardCharsets.UTF_8);
        return new Context(
                InputStream.nullInputStream(), both, both, lab.work(), me.environment(), Terminal.NONE, new Signals());
    }

    /** A stalled machine may be too late a few times, and has then run nothing. */
    private int delegate(String command) {
        int[] status = new int[1];
        Lab.until(() -> {
            shown.reset();
            OptionalInt answer = DelegatedRun.attempt(context(), List.of("run", "--", command));
            assertThat(answer).isPresent();
            status[0] = answer.getAsInt();
        });
        return status[0];
    }

    @Test
    void shortLongLargeAndFailingRunsShowAllThatTheyPrintOnce() {
        assertThat(delegate("echo one; echo two")).isZero();
        assertThat(shown).hasToString("one\ntwo\n");
        assertThat(delegate("echo before; sleep 1; echo after")).isZero();
        assertThat(shown).hasToString("before\nafter\n");
        assertThat(delegate("head -c 200000 /dev/zero")).isZero();
        assertThat(shown.size()).isEqualTo(200_000);
        assertThat(delegate("echo wrong >&2; exit 3")).isEqualTo(1);
        assertThat(shown.toString(StandardCharsets.UTF_8))
                .containsOnlyOnce("wrong")
                .containsOnlyOnce("exit status 3");
    }

    @Test
    void aCommandWithOtherRightsDoesItsOwnWork() throws Exception {
        String here = Situation.in(lab.work());
        try (Exchange domain =
                new Exchange(SocketChannel.open(UnixDomainSocketAddress.of(Exchange.socketIn(me.home()))))) {
            domain.sendWords(
                    List.of(here.replace("Umask:", "Umask: 0077"), lab.work().toString(), "false", "false"));
            domain.sendWords(List.of());
            domain.sendWords(List.of("true"));
            assertThatThrownBy(() -> domain.receive(60_000)).isInstanceOf(EOFException.class);
        }
        Result masked = me.spawnUnder(List.of("sh", "-c", "umask 077; exec \"$@\"", "sh"), "run", "--", "echo fine")
                .finish();
        assertThat(masked.succeeded().out()).isEqualTo("fine\n");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whenTheOtherProcessDiesAfterGoTheCommandRunsOnce(boolean submitted) throws Exception {
        String command = "echo ran >> count-" + submitted + "; echo shown";
        Path socket = Exchange.socketIn(me.home());
        Path real = Files.move(socket, socket.resolveSibling("real.sock"));
        try (ServerSocketChannel dying = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
                Session session = context().connect()) {
            LoneCommand lone = new LoneCommand(context(), List.of(command));
            String key = lone.prepare(session);
            dying.bind(UnixDomainSocketAddress.of(socket));
            CompletableFuture<Integer> status = CompletableFuture.supplyAsync(() -> delegate(command));
            for (boolean told = false; !told; ) {
                try (Exchange caller = new Exchange(dying.accept())) {
                    for (int message = 0; message < 3; message++) {
                        caller.receive(60_000);
                    }
                    caller.sendWords(List.of(key));
                    caller.receive(60_000);
                    told = true;
                    if (submitted) {
                        lone.submit(session);
                    }
                } catch (IOException tooLate) {
                    // It asks again.
                }
            }
            assertThat(status.get()).isZero();
        } finally {
            Files.move(real, socket, StandardCopyOption.REPLACE_EXISTING);
        }
        assertThat(shown).hasToString("shown\n");
        assertThat(lab.read("count-" + submitted)).isEqualTo("ran\n");
    }
}
