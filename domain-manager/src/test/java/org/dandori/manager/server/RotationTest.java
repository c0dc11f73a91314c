package org.dandori.manager.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.dandori.manager.server.Bench.refused;

import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import org.dandori.agent.NodeIdentity;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.admin.RotationRequest.RotateFounder;
import org.dandori.internal.protocol.admin.RotationRequest.RotateKey;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Invite;
import org.dandori.manager.server.access.FounderCredential;
import org.dandori.manager.server.transport.Certificate;
import org.dandori.manager.store.Store;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("system")
class RotationTest extends WithBench {
    private static void assertDistrusts(Credential credential) {
        assertThatThrownBy(() -> Client.connect(credential))
                .isInstanceOf(ConnectException.class)
                .hasMessageContaining("not the one in the invite");
    }

    /** Stops the manager, and starts it with another key. */
    private Certificate swapKey(Certificate other) throws IOException {
        bench.close();
        Certificate before;
        try (Store store = Store.open(bench.home.local("manager").resolve(Store.FILE))) {
            before = store.setting(Certificate.class).orElseThrow();
            store.set(other == null ? before : other);
        }
        bench.start("");
        return before;
    }

    @Test
    void whoeverWasAwayFollowsAndThenRefusesTheOldKey() throws IOException, GeneralSecurityException {
        bench.admin.call(new ManagerRequest.Listen("127.0.0.1:0"));
        Credential ana = bench.addUser("ana");
        Invite invite = bench.nodeInvite(1);
        Certificate first = swapKey(null);
        String pin = "";
        for (int rotation = 0; rotation < 8; rotation++) {
            pin = bench.admin.call(new RotateKey(false)).pin();
        }
        assertThat(pin).isNotEqualTo(first.pin());

        Credential followed = ana.welcomed(bench.connect(ana).welcome());
        assertThat(followed.endpoint().pin()).isEqualTo(pin);
        assertThat(bench.home.domain().orElseThrow().credential().endpoint().pin())
                .isEqualTo(pin);
        Credential node = Credential.forNode(invite, "late");
        NodeIdentity joined = new NodeIdentity(node.welcomed(bench.connect(node).welcome()), null, null);
        assertThat(joined.reinvited(invite).credential())
                .as("started again with its first invite")
                .isEqualTo(joined.credential());
        assertThat(new NodeIdentity(node, null, null)
                        .reinvited(bench.nodeInvite(1))
                        .credential()
                        .token())
                .as("given a new invite before it has followed")
                .isEqualTo(node.token());

        swapKey(first);
        assertDistrusts(followed);

        // Showing the trusted certificate is not the same as being signed by its key.
        Certificate stranger = Certificate.create("other");
        swapKey(new Certificate(
                stranger.privateKey(), stranger.certificate(), stranger.pin(), List.of(first.certificate())));
        assertDistrusts(ana);
    }

    @Test
    void theFoundersHomeFollowsAndCopiesOfItsCredentialEnd() throws IOException {
        Credential old = bench.manager.credential();
        Client copy = bench.connect(old);
        String login = bench.admin.call(new RotateFounder(true)).login();
        assertThatThrownBy(() -> copy.call(new DomainRequest.ListNodes())).isInstanceOf(IOException.class);
        for (int life = 0; life < 2; life++) {
            refused(Code.UNAUTHENTICATED, () -> bench.connect(old));
            assertThat(bench.connect(bench.home.domain().orElseThrow().credential())
                            .welcome()
                            .admin())
                    .isTrue();
            assertThat(bench.connect(old.withToken(login)).welcome().user()).isEqualTo("boss");
            bench.restart();
        }
    }

    @Test
    void theNextStartFinishesARotationThatACrashCutShort() throws IOException {
        Credential old = bench.manager.credential();
        bench.close();
        Path manager = bench.home.local("manager");
        try (Store store = Store.open(manager.resolve(Store.FILE))) {
            new FounderCredential(manager, store, "boss", old.token()).replace();
        }
        bench.start("");
        refused(Code.UNAUTHENTICATED, () -> bench.connect(old));
        assertThat(bench.connect(bench.home.domain().orElseThrow().credential())
                        .welcome()
                        .admin())
                .isTrue();
    }
}
