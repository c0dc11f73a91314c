package org.dandori.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.dandori.internal.json.WireName;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LinkTest {
    record Note(String text) {}

    private Link near;
    private Link far;

    @BeforeEach
    void connect(@TempDir Path folder) throws IOException {
        try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            server.bind(UnixDomainSocketAddress.of(folder.resolve("s")));
            near = new Link(Dialer.dial(Endpoint.unix(folder.resolve("s"))));
            far = new Link(Transport.of(server.accept()));
        }
    }

    @AfterEach
    void close() {
        near.close();
        far.close();
    }

    private CompletableFuture<Void> sending(Object... messages) {
        return CompletableFuture.runAsync(() -> {
            try {
                for (Object message : messages) {
                    if (message instanceof byte[] bytes) {
                        near.sendBytes(out -> out.write(bytes));
                    } else {
                        near.send(message);
                    }
                }
                near.flush();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    @Test
    void messagesAndStreamsOfAnySizeKeepTheirOrder() throws IOException {
        byte[] bytes = new byte[300_000];
        new Random(1).nextBytes(bytes);
        Note large = new Note("é".repeat(200_000));
        CompletableFuture<Void> sent = sending(large, new Note("a"), bytes, new byte[0], new Note("b"));
        assertThat(far.receive(Note.class)).isEqualTo(large);
        assertThat(far.receive(Note.class).text()).isEqualTo("a");
        assertThat(far.receiveBytes().readAllBytes()).isEqualTo(bytes);
        assertThat(far.receiveBytes().readAllBytes()).isEmpty();
        assertThat(far.receive(Note.class).text()).isEqualTo("b");
        sent.join();
    }

    @Test
    void aStreamCutShortNeverLooksWhole() {
        assertThatThrownBy(() -> near.sendBytes(out -> {
                    out.write(1);
                    throw new IOException("disk gone");
                }))
                .hasMessage("disk gone");
        assertThatThrownBy(() -> far.receiveBytes().readAllBytes())
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("disk gone");
        near.close();
        assertThatThrownBy(() -> far.receiveBytes().readAllBytes()).isInstanceOf(EOFException.class);
    }

    record Show(Task task) {}

    @WireName("show")
    record LaterShow(LaterTask task) {}

    record LaterTask(String id, List<String> teleport, List<String> run) {}

    @Test
    void onlyAnOnlookerTakesATaskWithAFieldOfALaterRelease() throws IOException {
        LaterShow later = new LaterShow(new LaterTask("a", List.of("far"), List.of("true")));
        sending(later, later).join();

        assertThatThrownBy(() -> far.receive(Show.class)).hasMessageContaining("teleport");
        far.onlooker = true;
        assertThat(far.receive(Show.class).task().run()).isEqualTo(new Command.Argv(List.of("true")));
    }

    @Test
    void aLongLineIsRefused() {
        far.maxLineBytes(100);
        sending(new Note("x".repeat(200))).join();
        assertThatThrownBy(() -> far.receive(Note.class)).hasMessageContaining("limit of 100 bytes");
    }

    @Test
    void aStalledWriteTimesOut() {
        near.writeTimeout(Duration.ofMillis(1));
        assertThatThrownBy(() -> near.sendBytes(out -> out.write(new byte[8 << 20])))
                .isInstanceOf(SocketTimeoutException.class);
        assertThat(near.isOpen()).isFalse();
    }
}
