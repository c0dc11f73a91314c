package org.dandori.manager.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.dandori.manager.server.Bench.refused;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.home.Home;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.admin.SuccessionRequest;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.text.InputException;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Credential;
import org.dandori.manager.server.succession.Placement;
import org.dandori.manager.server.succession.Restoration;
import org.dandori.manager.store.Store;
import org.junit.jupiter.api.Test;

class BackupTest extends WithBench {
    private Path backUp() throws IOException {
        Path archive = folder.resolve("backup.zip");
        try (OutputStream out = Files.newOutputStream(archive)) {
            bench.admin.download(new ManagerRequest.Backup(), out);
        }
        return archive;
    }

    @Test
    void aBackupOfARunningDomainRestoresWholeInANewEpoch() throws IOException {
        bench.admin.call(new ManagerRequest.Listen("127.0.0.1:0"));
        Credential ana = bench.addUser("ana");
        PretendNode node = bench.addNode("a");
        String job = Bench.submit(bench.connect(ana), 2);
        long first = node.next(ToAgent.Start.class).run();
        Files.writeString(bench.manager.context().folder("some-service").resolve("state"), "kept");
        Path archive = backUp();
        node.exit(first, 0);
        long second = node.next(ToAgent.Start.class).run();
        String lost = Bench.submit(bench.admin, 1);
        long epoch = bench.admin.welcome().epoch();
        refused(Code.CONFLICT, () -> Restoration.restore(bench.home, archive, Placement.Wishes.NONE, placement -> {}));
        bench.close();

        Home elsewhere = Home.at(folder.resolve("new"), "there");
        assertThat(Restoration.restore(elsewhere, archive, Placement.Wishes.NONE, placement -> {})
                        .jobs())
                .isEqualTo(1);
        bench = new Bench(elsewhere, "");
        assertThat(bench.manager.whyHeld()).contains("no node has followed");
        bench.admin.call(new SuccessionRequest.ResumeDomain());
        assertThat(bench.connect(ana).welcome().epoch()).isGreaterThan(epoch);
        assertThat(bench.manager.context().folder("some-service").resolve("state"))
                .hasContent("kept");
        node.connect(List.of());
        assertThat(node.next(ToAgent.Start.class).run()).isGreaterThan(second);
        assertThat(bench.summary(job).counts().done()).isZero();
        assertThat(Long.parseLong(Bench.submit(bench.admin, 1))).isGreaterThan(Long.parseLong(lost));
    }

    @Test
    void aBackupHasParkedFilesButNoCache() throws IOException {
        PretendNode node = bench.addNode("a");
        String job = Bench.submit(bench.admin, 1);
        node.next(ToAgent.Start.class);
        List<FileRequest.Content> parked = List.of(new FileRequest.Content(Digests.of("parked"), 6));
        List<FileRequest.Content> cached = List.of(new FileRequest.Content(Digests.of("cached"), 6));
        Client agent = bench.connect(node.credential);
        agent.call(new FileRequest.Lacking(job, FileRequest.FOR_FETCH, parked));
        agent.upload(
                new FileRequest.PutContents(job, FileRequest.FOR_FETCH, parked),
                out -> out.write("parked".getBytes(StandardCharsets.UTF_8)));
        agent.upload(
                new FileRequest.PutContents(job, "", cached),
                out -> out.write("cached".getBytes(StandardCharsets.UTF_8)));
        Path archive = backUp();
        bench.close();
        Restoration.restore(bench.home, archive, Placement.Wishes.NONE, placement -> {});
        bench.start("");
        assertThat(bench.admin.call(new FileRequest.Lacking("", "", parked)).contents())
                .isEmpty();
        assertThat(bench.admin.call(new FileRequest.Lacking("", "", cached)).contents())
                .isEqualTo(cached);
    }

    @Test
    void aDamagedStoreIsNamedADamagedBackupChangesNothingAndASoundOneMendsIt() throws IOException {
        bench.addUser("ana");
        Path archive = backUp();
        bench.close();
        Path store = bench.home.local("manager").resolve(Store.FILE);
        Files.writeString(store, "not a database".repeat(100));
        assertThatThrownBy(() -> bench.start(""))
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll(store + " is damaged", "domain restore");

        byte[] bytes = Files.readAllBytes(archive);
        Path bad = Files.write(folder.resolve("short.zip"), Arrays.copyOf(bytes, bytes.length - 30));
        assertThatThrownBy(() -> Restoration.restore(bench.home, bad, Placement.Wishes.NONE, placement -> {}))
                .isInstanceOf(InputException.class);
        bytes[500] ^= 1;
        Files.write(bad, bytes);
        assertThatThrownBy(() -> Restoration.restore(bench.home, bad, Placement.Wishes.NONE, placement -> {}))
                .isInstanceOf(InputException.class);
        assertThat(store).content().startsWith("not a database");

        assertThat(Restoration.restore(bench.home, archive, Placement.Wishes.NONE, placement -> {})
                        .previous()
                        .orElseThrow()
                        .resolve(Store.FILE))
                .exists();
        bench.start("");
        assertThat(bench.admin.call(new DomainRequest.ListUsers()).users()).hasSize(2);
    }
}
