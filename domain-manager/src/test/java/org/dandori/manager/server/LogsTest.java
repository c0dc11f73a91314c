package org.dandori.manager.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.dandori.manager.server.Bench.refused;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Logs;
import org.dandori.internal.wire.Credential;
import org.junit.jupiter.api.Test;

class LogsTest extends WithBench {
    private PretendNode node;
    private ToAgent.Start start;

    private void run() throws IOException {
        node = bench.addNode("a");
        Bench.submit(bench.admin, 1);
        start = node.next(ToAgent.Start.class);
    }

    private Logs.ReadLog log(long offset, int lines, long bytes, boolean follow) {
        return new Logs.ReadLog(start.job(), "a", start.run(), Logs.Stream.OUT, offset, lines, bytes, follow, 0);
    }

    private String read(long offset, int lines, long bytes) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        bench.admin.download(log(offset, lines, bytes, false), out);
        return out.toString(StandardCharsets.UTF_8);
    }

    private static byte[] utf8(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    private void keep(Credential as, String text) throws IOException {
        bench.connect(as)
                .upload(new Logs.KeepLog(start.job(), start.run(), Logs.Stream.OUT), out -> out.write(utf8(text)));
    }

    @Test
    void partsOfALogComeFromItsNode() throws IOException {
        run();
        String longLine = "x".repeat(2 * Logs.PART_BYTES) + "\n";
        node.log = utf8("first\n" + longLine + "last\n");
        assertThat(read(0, 0, 0)).isEqualTo("first\n" + longLine + "last\n");
        assertThat(read(0, 1, 0)).isEqualTo("last\n");
        assertThat(read(0, 2, 0)).isEqualTo(longLine + "last\n");
        assertThat(read(0, 2, 8)).isEqualTo("xx\nlast\n");
        assertThat(read(0, 9, 0)).startsWith("first");
        assertThat(read(1L << 40, 0, 0)).isEmpty();
    }

    @Test
    void followingEndsWithTheRunAndMissesNothing() throws IOException {
        run();
        node.log = utf8("one\n");
        bench.admin.call(log(0, 0, 0, true));
        InputStream in = bench.admin.bytes();
        assertThat(in.readNBytes(4)).isEqualTo(utf8("one\n"));
        node.log = utf8("one\ntwo");
        node.exit(start.run(), 0);
        assertThat(in.readAllBytes()).isEqualTo(utf8("two"));
    }

    @Test
    void aKeptLogOutlivesItsNodeButNotItsJob() throws IOException {
        run();
        node.exit(start.run(), 0);
        node.next(ToAgent.Acknowledge.class);
        bench.restart();
        assertThat(refused(Code.UNAVAILABLE, () -> read(0, 0, 0))).hasMessageContaining("only on a, which is down");
        keep(node.credential, "true");
        keep(bench.addNode("b").credential, "from another node");
        assertThat(read(0, 0, 0)).isEqualTo("true");
        Path kept = bench.manager.context().folder("logs").resolve(start.job());
        assertThat(kept).exists();
        bench.admin.call(new DomainRequest.SetDomain(null, 1.0));
        await().atMost(Duration.ofMinutes(2)).until(() -> {
            bench.admin.call(new DomainRequest.SetDomain(null, 1.0));
            return !Files.exists(kept);
        });
        refused(Code.NOT_FOUND, () -> read(0, 0, 0));
    }
}
