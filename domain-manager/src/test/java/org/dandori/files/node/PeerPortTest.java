package org.dandori.files.node;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Link;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What a node sends to another, as seen by a tap on the line between them. */
class PeerPortTest {
    private static final int RECORD_HEADER = 5;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final PeerPort port = new PeerPort(threads);
    private Future<byte[]> heard;

    @AfterEach
    void close() {
        port.close();
        threads.shutdownNow();
    }

    @Test
    void aProbeTravelsInsideTls() throws Exception {
        assertThat(PeerPort.probe(tapped(port.issue(null, () -> {})))).isPositive();
        assertOnlyTlsRecords(heard.get());
    }

    @Test
    void aFileTravelsInsideTls() throws Exception {
        byte[] file = new byte[300_000];
        try (Link link = PeerPort.call(tapped(port.issue(out -> out.write(file), () -> {})))) {
            assertThat(link.receiveBytes().readAllBytes()).isEqualTo(file);
        }
        assertOnlyTlsRecords(heard.get());
    }

    private static void assertOnlyTlsRecords(byte[] line) {
        assertThat(line.length).isGreaterThan(100_000);
        ByteBuffer records = ByteBuffer.wrap(line);
        for (int at = 0; at + RECORD_HEADER <= line.length; at += RECORD_HEADER + records.getChar(at + 3)) {
            assertThat(records.getInt(at) >> 8)
                    .as("the type and version at byte %d", at)
                    .isIn(0x140303, 0x160303, 0x170303);
        }
    }

    private FileRequest.Pass tapped(FileRequest.Pass pass) throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        ServerSocket tap = new ServerSocket(0, 1, loopback);
        int target = Integer.parseInt(pass.endpoint().addresses().get(0).substring(1));
        heard = threads.submit(() -> {
            try (tap;
                    Socket caller = tap.accept();
                    Socket node = new Socket(loopback, target)) {
                Future<?> unused = threads.submit(() -> {
                    try {
                        return caller.getInputStream().transferTo(node.getOutputStream());
                    } finally {
                        node.shutdownOutput();
                    }
                });
                ByteArrayOutputStream copy = new ByteArrayOutputStream();
                InputStream in = node.getInputStream();
                byte[] block = new byte[16 * 1024];
                for (int count = in.read(block); count >= 0; count = in.read(block)) {
                    copy.write(block, 0, count);
                    caller.getOutputStream().write(block, 0, count);
                }
                return copy.toByteArray();
            }
        });
        return new FileRequest.Pass(
                new Endpoint(
                        List.of(Endpoint.address(loopback.getHostAddress(), tap.getLocalPort())),
                        pass.endpoint().pin()),
                pass.secret());
    }
}
