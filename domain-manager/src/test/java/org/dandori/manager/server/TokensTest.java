package org.dandori.manager.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.dandori.manager.server.Bench.refused;

import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.Audit;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.admin.TokenRequest.ListTokens;
import org.dandori.internal.protocol.admin.TokenRequest.MakeToken;
import org.dandori.internal.protocol.admin.TokenRequest.RevokeToken;
import org.dandori.internal.protocol.admin.TokenRequest.Token;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.files.FileOrder;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.job.Charts;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.Logs;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Invite;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.Role;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class TokensTest extends WithBench {
    private Credential token(Client owner, String name, double seconds) throws IOException {
        return Credential.of(
                bench.manager.credential().endpoint(),
                owner.call(new MakeToken(name, seconds, false)).secret());
    }

    @Test
    void oneTokenIsRevokedWithItsConnectionsAndTheOthersGoOn() throws IOException {
        Client ana = bench.connect(bench.addUser("ana"));
        Client ben = bench.connect(bench.addUser("ben"));
        Credential ci = token(ana, "ci", 0);
        Credential cron = token(ana, "cron", 3600);
        refused(Code.CONFLICT, () -> token(ana, "ci", 0));
        refused(Code.BAD_INPUT, () -> token(ana, "12", 0));
        Client live = bench.connect(ci);
        List<Token> hers = ana.call(new ListTokens("", false)).tokens();
        assertThat(hers).extracting(Token::name).containsExactly("", "ci", "cron");
        assertThat(hers).extracting(each -> each.lastUsed() > 0).containsExactly(true, true, false);

        String number = Long.toString(hers.get(1).number());
        refused(Code.NOT_FOUND, () -> ben.call(new RevokeToken("", number)));
        refused(Code.FORBIDDEN, () -> ben.call(new ListTokens("", true)));
        refused(Code.CONFLICT, () -> bench.admin.call(new RevokeToken("", "1")));
        bench.admin.call(new RevokeToken("", number));
        assertThatThrownBy(() -> live.call(new DomainRequest.ListNodes()))
                .isInstanceOfAny(RefusedException.class, IOException.class);

        bench.restart();
        refused(Code.UNAUTHENTICATED, () -> bench.connect(ci));
        Client expiring = bench.connect(cron);
        refused(Code.FORBIDDEN, () -> token(expiring, "forever", 0));
        refused(Code.FORBIDDEN, () -> expiring.call(new ManagerRequest.InviteUser("ana", 0, 0)));
        assertThat(expiring.call(new RevokeToken("", "cron")).number())
                .isEqualTo(hers.get(2).number());
        assertThat(bench.admin.call(new MakeToken("", 0, false)).token().number())
                .isGreaterThan(hers.get(2).number());
        assertThat(bench.admin
                        .call(new Audit.ListAudit("", "", "ana", 0, 0, 0, 0))
                        .entries())
                .filteredOn(entry -> entry.action().endsWith("token"))
                .extracting(entry -> entry.who() + " " + entry.action() + " "
                        + entry.details().get("name"))
                .containsExactly(
                        "ana revoke token cron", "boss revoke token ci", "ana make token cron", "ana make token ci");
    }

    @Test
    @Tag("system")
    void anOpenConnectionAndADashboardLinkEndWhenTheirTokenExpires() throws IOException {
        Http.send(bench.manager.credential().endpoint(), "GET", "/", "", "");
        Credential brief = token(bench.admin, "", 8);
        Link idle = bench.keep(Link.connect(brief, Role.SCHEDULER));
        Credential link = Credential.of(
                brief.endpoint(),
                bench.connect(brief).call(new Charts.OpenDashboard(false)).token());
        assertThat(Http.post(link, "listNodes", "").status()).isEqualTo(200);
        idle.readTimeout(Duration.ofMinutes(2));
        assertThatThrownBy(() -> idle.receive(Done.class)).isInstanceOf(EOFException.class);
        assertThat(refused(Code.UNAUTHENTICATED, () -> bench.connect(brief))).hasMessageContaining("expired");
        assertThat(Http.post(brief, "listNodes", "").status()).isEqualTo(401);
        assertThat(Http.post(link, "listNodes", "").status()).isEqualTo(401);
    }

    @Test
    void aDisabledUserIsShutOutAndThenFindsEverythingAsItWas() throws IOException {
        Credential ana = bench.addUser("ana");
        Client live = bench.connect(ana);
        Credential second = Credential.forUser(Invite.parse(
                live.call(new ManagerRequest.InviteUser("ana", 0, 0)).invite()));
        String job = Bench.submit(live, 1);
        refused(Code.CONFLICT, () -> bench.admin.call(new DomainRequest.DisableUser("boss")));
        bench.admin.call(new DomainRequest.DisableUser("ana"));
        assertThatThrownBy(() -> live.call(new DomainRequest.ListNodes()))
                .isInstanceOfAny(RefusedException.class, IOException.class);

        bench.restart();
        assertThat(refused(Code.UNAUTHENTICATED, () -> bench.connect(ana))).hasMessageContaining("disabled");
        assertThat(refused(Code.UNAUTHENTICATED, () -> bench.connect(second))).hasMessageContaining("disabled");
        PretendNode node = bench.addNode("a");
        assertThat(bench.admin
                        .call(new JobRequest.Why(job, "t0"))
                        .tasks()
                        .get(0)
                        .reason())
                .contains("ana is disabled");

        bench.admin.call(new DomainRequest.EnableUser("ana"));
        assertThat(node.next(ToAgent.Start.class).job()).isEqualTo(job);
        assertThat(bench.connect(ana).welcome().user()).isEqualTo("ana");
        assertThat(bench.connect(second).welcome().user()).isEqualTo("ana");
    }

    @Test
    void aNamesNewHolderGetsNothingOfTheEarlierOnes() throws IOException {
        Credential first = bench.addUser("ana");
        bench.admin.call(Bench.user("ana", false, true));
        Client earlier = bench.connect(first);
        PretendNode node = bench.keep(new PretendNode(Credential.forNode(
                Invite.parse(
                        earlier.call(new ManagerRequest.InviteNode("", 0, 0)).invite()),
                "hers")));
        node.connect(List.of());
        String old = earlier.call(Bench.job("nightly", Bench.tasks(0, 1))).job();
        long run = node.next(ToAgent.Start.class).run();
        bench.admin.call(new DomainRequest.RemoveUser("ana"));
        assertThat(refused(Code.CONFLICT, () -> bench.addUser("ana"))).hasMessageContaining("still being stopped");
        node.exit(run, 0);
        node.next(ToAgent.Acknowledge.class);

        Credential second = bench.addUser("ana");
        assertThat(node.next(ToAgent.AboutFiles.class).order())
                .isInstanceOfSatisfying(
                        FileOrder.Clear.class, clear -> assertThat(clear.user()).isEqualTo("ana"));
        for (int life = 0; life < 2; life++) {
            Client later = bench.connect(second);
            assertThat(later.welcome().admin()).isFalse();
            assertThat(later.call(new DomainRequest.ListJobs(false, true, 0)).jobs())
                    .isEmpty();
            assertThat(later.call(new DomainRequest.GetUsage(0, false))
                            .users()
                            .get(0)
                            .attempts())
                    .isZero();
            assertThat(later.call(new ListTokens("", false)).tokens()).hasSize(1);
            refused(Code.NOT_FOUND, () -> later.call(new JobRequest.Retry(old, "", "")));
            refused(Code.FORBIDDEN, () -> later.call(new FileRequest.GetContents(old, List.of())));
            refused(
                    Code.FORBIDDEN,
                    () -> later.call(new Logs.ReadLog(old, "hers", run, Logs.Stream.OUT, 0, 0, 0, false, 0)));
            refused(Code.UNAUTHENTICATED, () -> bench.connect(first));
            assertThat(bench.summary(old).user()).isEqualTo("ana~1");
            assertThat(bench.admin.call(new DomainRequest.GetUsage(0, false)).users())
                    .filteredOn(user -> user.attempts() == 1)
                    .extracting(DomainRequest.UserUsage::user)
                    .containsExactly("ana~1");
            assertThat(later.call(new DomainRequest.ListNodes()).nodes().get(0).inviter())
                    .isEqualTo("ana~1");
            assertThat(bench.connect(node.credential).welcome().user()).isEqualTo("ana~1");
            bench.restart();
        }
        assertThat(bench.connect(second)
                        .call(Bench.job("nightly", Bench.tasks(0, 1)))
                        .job())
                .isNotEqualTo(old);
    }
}
