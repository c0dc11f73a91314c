package org.dandori.internal.folder.outputs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.EOFException;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.Rights;
import org.dandori.internal.home.Home;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Hello;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.Transport;
import org.dandori.internal.wire.Welcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A delivery during which another task starts in the job's folder. */
class OutputDeliveryTest {
    private static final String CONTENT = "made elsewhere";
    private static final FileEntry RESULT =
            new FileEntry("result", Digests.of(CONTENT), CONTENT.length(), 0644, List.of(FileEntry.MANAGER));

    @TempDir
    Path temporary;

    private final List<FileEntry> acknowledged = new ArrayList<>();
    private List<FileRequest.Left> waiting = List.of(new FileRequest.Left("make", List.of(RESULT)));

    @Test
    void aFileThatALaterTaskHasTakenOverIsNotBroughtBack() throws Exception {
        Path folder = Files.createDirectory(temporary.resolve("job"));

        OutputDelivery.Report report = deliver(folder, () -> {
            waiting = List.of();
            DeliveryTurns.startTask(folder);
        });

        assertThat(folder.resolve("result")).doesNotExist();
        assertThat(report.problems()).isEmpty();
        assertThat(acknowledged).isEmpty();
    }

    @Test
    void aTaskThatStartsOnOtherFilesHoldsNothingBack() throws Exception {
        Path folder = Files.createDirectory(temporary.resolve("job"));

        OutputDelivery.Report report = deliver(folder, () -> DeliveryTurns.startTask(folder));

        assertThat(folder.resolve("result")).hasContent(CONTENT);
        assertThat(report.files()).containsExactly("result");
        assertThat(acknowledged).containsExactly(RESULT);
    }

    private OutputDelivery.Report deliver(Path folder, Rights.Step duringTheDownload) throws Exception {
        Path socket = temporary.resolve("socket");
        try (ServerSocketChannel port = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            port.bind(UnixDomainSocketAddress.of(socket));
            FutureTask<Void> manager = new FutureTask<>(() -> {
                try (Link link = new Link(Transport.of(port.accept()))) {
                    serve(link, folder, duringTheDownload);
                } catch (EOFException finished) {
                    // The client hangs up when it is done.
                }
                return null;
            });
            new Thread(manager).start();
            OutputDelivery.Report report;
            try (Client client = Client.connect(Credential.of(Endpoint.unix(socket), "t"))) {
                report = new OutputDelivery(client, "1").deliver(Home.at(temporary.resolve("home")), "");
            }
            manager.get();
            return report;
        }
    }

    private void serve(Link link, Path folder, Rights.Step duringTheDownload) throws IOException {
        link.receive(Hello.class);
        link.send(new Welcome("domain", 1, "user", false, "", "test"));
        link.flush();
        while (true) {
            FileRequest<?> request = link.receive(FileRequest.class);
            if (request instanceof FileRequest.ListFiles) {
                link.reply(
                        new FileRequest.Listing(folder.toString(), "", "", waiting, 0, true, List.of(), null),
                        FileRequest.Listing.class);
            } else if (request instanceof FileRequest.Delivered delivered) {
                acknowledged.addAll(delivered.files());
                link.reply(new Done(), Done.class);
            } else {
                duringTheDownload.run();
                link.reply(new Done(), Done.class);
                link.sendBytes(out -> out.write(CONTENT.getBytes(UTF_8)));
            }
        }
    }
}
