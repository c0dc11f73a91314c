package org.dandori.files.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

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
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What a node sends to another, as seen by a tap on the line between them. */
class PeerPortTest {
    private static final int RECORD_HEADER = 5;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final PeerPort port = new PeerPort(threads);
    private Future<byte[]> heard;
    private volatile Socket tapsCaller;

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
        try (PeerCalls calls = new PeerCalls()) {
            assertThat(collect(calls, tapped(offer(file)))).isEqualTo(file);
        }
        assertOnlyTlsRecords(heard.get());
    }

    /** The tap takes one call only. */
    @Test
    void oneConnectionCarriesManyFilesButNoSecretTwice() throws Exception {
        try (PeerCalls calls = new PeerCalls()) {
            FileRequest.Pass first = tapped(offer(new byte[] {1}));
            assertThat(collect(calls, first)).containsExactly(1);
            FileRequest.Pass second =
                    new FileRequest.Pass(first.endpoint(), offer(new byte[] {2}).secret());
            assertThat(collect(calls, second)).containsExactly(2);
            assertThatIOException().isThrownBy(() -> collect(calls, direct(offer(new byte[0]), first.secret())));
        }
    }

    @Test
    void aConnectionThatWasHungUpIsReplaced() throws Exception {
        try (PeerCalls calls = new PeerCalls()) {
            assertThat(collect(calls, tapped(offer(new byte[] {1})))).containsExactly(1);
            tapsCaller.close();
            // A read that was under way as the socket closed could still pass the next secret on, and spend it.
            heard.get();
            FileRequest.Pass next = offer(new byte[] {2});
            assertThat(collect(calls, direct(next, next.secret()))).containsExactly(2);
        }
    }

    private FileRequest.Pass offer(byte[] file) {
        return port.issue(out -> out.write(file), () -> {});
    }

    private static FileRequest.Pass direct(FileRequest.Pass pass, String secret) {
        String address = "127.0.0.1" + pass.endpoint().addresses().get(0);
        return new FileRequest.Pass(pass.endpoint().withAddresses(List.of(address)), secret);
    }

    private static byte[] collect(PeerCalls calls, FileRequest.Pass pass) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        calls.collect(pass, in -> in.transferTo(bytes));
        return bytes.toByteArray();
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
                tapsCaller = caller;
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
