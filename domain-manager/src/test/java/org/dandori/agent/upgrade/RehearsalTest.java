package org.dandori.agent.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Hello;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.Role;
import org.dandori.internal.wire.Transport;
import org.dandori.internal.wire.Welcome;
import org.dandori.remote.install.Build;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("system")
class RehearsalTest {
    @Test
    void aBuildWhoseFirstHandshakeIsCutOffTriesAgain(@TempDir Path folder) throws Exception {
        Path socket = folder.resolve("s");
        try (ServerSocketChannel listener =
                ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket))) {
            FutureTask<Hello> manager = new FutureTask<>(() -> welcomeTheSecond(listener));
            new Thread(manager).start();
            Rehearsal passed = Rehearsal.perform(new Credential(Endpoint.unix(socket), "domain", "token", "", "node"));
            assertThat(passed.build()).isEqualTo(Build.running().id());
            assertThat(manager.get().role()).isEqualTo(Role.CLIENT);
        }
    }

    private static Hello welcomeTheSecond(ServerSocketChannel listener) throws IOException {
        listener.accept().close();
        try (Link link = new Link(Transport.of(listener.accept()))) {
            Hello hello = link.receive(Hello.class);
            link.send(new Welcome("domain", 1, "ann", false, "node", "test"));
            link.flush();
            return hello;
        }
    }
}
