package org.dandori.manager.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.dandori.manager.server.Bench.refused;

import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.dandori.internal.home.Home;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Dialer;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Hello;
import org.dandori.internal.wire.Invite;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.Role;
import org.dandori.internal.wire.Secrets;
import org.dandori.internal.wire.TaskToken;
import org.dandori.internal.wire.Versions;
import org.dandori.internal.wire.Welcome;
import org.junit.jupiter.api.Test;

class CredentialsTest extends WithBench {
    @Test
    void anInviteServesOnceButItsHolderMayRepeat() throws IOException {
        Invite invite = bench.nodeInvite(1);
        Credential first = Credential.forNode(invite, "a");
        assertThat(bench.connect(first).welcome().node()).isEqualTo("a");
        bench.restart();
        assertThat(bench.connect(first).welcome().user()).isEqualTo("boss");
        assertThat(refused(Code.UNAUTHENTICATED, () -> bench.connect(Credential.forNode(invite, "b"))))
                .hasMessageContaining("has been used");
    }

    @Test
    void nodesThatRaceGetOneNameEachAndNoMoreThanTheInviteAllows() throws Exception {
        Invite invite = bench.nodeInvite(10);
        List<Callable<String>> joins = IntStream.range(0, 40)
                .<Callable<String>>mapToObj(i -> () -> {
                    try (Client client = Client.connect(Credential.forNode(invite, "n" + i / 2))) {
                        return client.welcome().node();
                    } catch (RefusedException e) {
                        return "";
                    }
                })
                .toList();
        ExecutorService threads = Threads.pool("joining");
        List<String> names = new ArrayList<>();
        for (Future<String> join : threads.invokeAll(joins)) {
            names.add(join.get());
        }
        threads.shutdown();
        assertThat(names).filteredOn(name -> !name.isEmpty()).hasSize(10).doesNotHaveDuplicates();
    }

    @Test
    void invitesExpireAndCanBeRevoked() throws IOException {
        Invite brief = Invite.parse(
                bench.admin.call(new ManagerRequest.InviteNode("", 1e-9, 5)).invite());
        Invite open = bench.nodeInvite(2);
        bench.connect(Credential.forNode(open, "a"));
        assertThat(refused(Code.UNAUTHENTICATED, () -> bench.connect(Credential.forNode(brief, "b"))))
                .hasMessageContaining("expired");
        assertThat(bench.admin.call(new ManagerRequest.RevokeInvites()).invites())
                .isEqualTo(1);
        refused(Code.UNAUTHENTICATED, () -> bench.connect(Credential.forNode(open, "b")));
    }

    @Test
    void aNameBelongsToItsFirstCredentialAndAMistakeSpendsNoInvite() throws IOException {
        Invite invite = bench.nodeInvite(2);
        bench.connect(Credential.forNode(invite, "a"));
        refused(Code.CONFLICT, () -> bench.connect(Credential.forNode(invite, "a")));
        refused(Code.BAD_INPUT, () -> bench.connect(Credential.forNode(invite, "../a")));
        refused(Code.BAD_INPUT, () -> bench.connect(Credential.forUser(invite)));
        bench.admin.call(new DomainRequest.RemoveNode("a"));
        assertThat(bench.connect(Credential.forNode(invite, "a")).welcome().node())
                .isEqualTo("a");
    }

    @Test
    void revokingCutsLiveConnectionsAndSparesTheFounder() throws IOException {
        Credential ana = bench.addUser("ana");
        Client live = bench.connect(ana);
        Link scheduler = bench.keep(Link.connect(ana, Role.SCHEDULER));
        Invite spare = Invite.parse(
                live.call(new ManagerRequest.InviteUser("ana", 0, 0)).invite());
        assertThat(bench.admin.call(new ManagerRequest.RevokeUser("ana"))).isEqualTo(new ManagerRequest.Revoked(1, 1));
        assertThatThrownBy(() -> live.call(new DomainRequest.ListNodes()))
                .isInstanceOfAny(RefusedException.class, IOException.class);
        assertThatThrownBy(() -> scheduler.receive(Done.class)).isInstanceOf(EOFException.class);
        refused(Code.UNAUTHENTICATED, () -> bench.connect(ana));
        refused(Code.UNAUTHENTICATED, () -> bench.connect(Credential.forUser(spare)));
        bench.admin.call(new ManagerRequest.RevokeUser("boss"));
        assertThat(bench.connect(bench.manager.credential()).welcome().admin()).isTrue();
    }

    @Test
    void removalRevokesAndDemotionVoidsInvites() throws IOException {
        Credential ana = bench.addUser("ana");
        bench.admin.call(Bench.user("ana", false, true));
        Client client = bench.connect(ana);
        refused(Code.CONFLICT, () -> client.call(new DomainRequest.RemoveUser("boss")));
        Invite asBoss = Invite.parse(
                client.call(new ManagerRequest.InviteUser("boss", 0, 0)).invite());
        bench.admin.call(Bench.user("ana", false, false));
        refused(Code.FORBIDDEN, () -> client.call(new ManagerRequest.InviteNode("", 0, 0)));
        refused(Code.UNAUTHENTICATED, () -> bench.connect(Credential.forUser(asBoss)));
        bench.admin.call(new DomainRequest.RemoveUser("ana"));
        refused(Code.UNAUTHENTICATED, () -> bench.connect(ana));

        PretendNode node = bench.addNode("a");
        bench.admin.call(new DomainRequest.RemoveNode("a"));
        node.next(ToAgent.Dismiss.class);
        refused(Code.UNAUTHENTICATED, () -> bench.connect(node.credential));
    }

    @Test
    void aTasksCredentialEndsWithItsRun() throws IOException {
        PretendNode node = bench.addNode("a");
        String job = Bench.submit(bench.admin, 1);
        ToAgent.Start start = node.next(ToAgent.Start.class);
        Client task = bench.connect(node.task(start));
        assertThat(task.welcome().admin()).isFalse();
        assertThat(task.call(new JobRequest.GetStatus(job, "", List.of(), 0, 0))
                        .summary()
                        .state())
                .isEqualTo(State.RUNNING);
        refused(
                Code.UNAUTHENTICATED,
                () -> bench.connect(Credential.of(
                        node.credential.endpoint(), TaskToken.derive("not the node's", "a", job, start.run()))));
        node.exit(start.run(), 0);
        node.next(ToAgent.Acknowledge.class);
        refused(Code.UNAUTHENTICATED, () -> task.call(new JobRequest.GetStatus(job, "", List.of(), 0, 0)));
        refused(Code.UNAUTHENTICATED, () -> bench.connect(node.task(start)));
    }

    @Test
    void openingADomainKeepsItsJobsPinsItsKeyAndLastsOverRestarts() throws IOException {
        bench.addNode("a");
        String job = Bench.submit(bench.admin, 1);
        ManagerRequest.Info info = bench.admin.call(new ManagerRequest.Listen("127.0.0.1:0"));
        Credential ana = bench.addUser("ana");
        assertThat(ana.endpoint().addresses()).containsExactly(info.listen());
        bench.restart();
        assertThat(bench.connect(ana).welcome().user()).isEqualTo("ana");
        assertThat(bench.summary(job).user()).isEqualTo("boss");
        assertThatThrownBy(() -> bench.connect(ana.at(new Endpoint(info.addresses(), Secrets.hash("another key")))))
                .isInstanceOf(ConnectException.class)
                .hasMessageContaining("not the one in the invite");
        assertThat(Files.readString(bench.home.local("manager").resolve("store.db-wal"), StandardCharsets.ISO_8859_1)
                        + Files.readString(
                                bench.home.local("manager").resolve("store.db"), StandardCharsets.ISO_8859_1))
                .contains(Secrets.hash(ana.token()))
                .doesNotContain(ana.token());
    }

    @Test
    void aSecondHostThatSharesTheHomeFindsTheDomainAndStartsNoOther() throws IOException {
        bench.admin.call(new ManagerRequest.Listen("127.0.0.1:0"));
        Home other = Home.at(folder, "there");
        assertThat(bench.connect(other.domain().orElseThrow().from(other))
                        .welcome()
                        .user())
                .isEqualTo("boss");
        assertThat(refused(Code.CONFLICT, () -> Manager.start(ManagerOptions.of(other, List.of()))))
                .hasMessageContaining("on the host here");
        refused(Code.CONFLICT, () -> Manager.start(ManagerOptions.of(bench.home, List.of())));
    }

    @Test
    void anotherProtocolVersionIsToldToUpgrade() throws IOException {
        Credential credential = bench.manager.credential();
        Link link = bench.keep(new Link(Dialer.dial(credential.endpoint())));
        link.send(new Hello(Versions.PROTOCOL + 1, Role.CLIENT, credential.token(), "", "", "", ""));
        link.flush();
        assertThat(refused(Code.INCOMPATIBLE, () -> link.receive(Welcome.class)))
                .hasMessageContaining("upgrade");
    }
}
