package org.dandori.internal.home;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Endpoint;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HomeTest {
    @TempDir
    Path folder;

    @Test
    void twoHostsShareTheRecordedDomainAndNothingElse() throws IOException {
        Home first = Home.at(folder.resolve("home"), "first");
        Home second = Home.at(folder.resolve("home"), "second");
        first.record(new RecordedDomain(
                "first", Credential.of(new Endpoint(List.of("unix:/x", "first:1"), "pin"), "token")));
        RecordedDomain seen = second.domain().orElseThrow();
        assertThat(seen.runsAt(second)).isFalse();
        assertThat(seen.from(second).endpoint().addresses()).containsExactly("first:1");
        assertThat(seen.from(first).endpoint().addresses()).hasSize(2);
        assertThat(second.local("agent")).isNotEqualTo(first.local("agent"));
        assertThat(Files.getPosixFilePermissions(first.domainFile()))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(Files.getPosixFilePermissions(first.shared()))
                .isEqualTo(PosixFilePermissions.fromString("rwx------"));
    }

    @Test
    void aDeepHomeStillGetsASocket() throws IOException {
        Path socket = Home.at(folder.resolve("deep".repeat(40))).socket("manager");
        try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            server.bind(UnixDomainSocketAddress.of(socket));
            assertThat(socket)
                    .isNotEqualTo(Home.at(folder.resolve("deep".repeat(41))).socket("manager"));
        } finally {
            Files.deleteIfExists(socket);
        }
    }

    @Test
    void aLockHasOneHolder() throws IOException {
        Path file = Home.at(folder).lockFile("x");
        ProcessLock lock = ProcessLock.tryAcquire(file).orElseThrow();
        assertThat(ProcessLock.tryAcquire(file)).isEmpty();
        assertThat(ProcessLock.holder(file)).hasValue(ProcessHandle.current().pid());
        lock.close();
        assertThat(ProcessLock.holder(file)).isEmpty();
    }

    @Test
    void aDamagedRecordIsNamed() throws IOException {
        Home home = Home.at(folder);
        Files.writeString(home.domainFile(), "{");
        assertThatThrownBy(home::domain).hasMessageContaining("domain.json is damaged");
    }
}
