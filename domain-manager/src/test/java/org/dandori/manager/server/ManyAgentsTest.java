package org.dandori.manager.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Dialer;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Invite;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.Role;
import org.dandori.manager.core.Inventories;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Agents on the network share the manager's threads. */
@Tag("system")
class ManyAgentsTest extends WithBench {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @Test
    void callersThatStallInTheirHandshakesHoldNoThreadAndHoldUpNobody() throws IOException {
        bench.admin.call(new ManagerRequest.Listen("127.0.0.1:0"));
        Invite invite = bench.nodeInvite(1);
        InetSocketAddress address =
                Endpoint.hostAndPort(invite.endpoint().addresses().get(0));
        int before = ManagementFactory.getThreadMXBean().getThreadCount();
        for (int index = 0; index < 100; index++) {
            // The start of a record, and no more.
            bench.keep(new Socket(address.getHostString(), address.getPort()))
                    .getOutputStream()
                    .write(new byte[] {0x16, 3, 3, 1, 0, 1});
        }
        Link halfGreeted = bench.keep(new Link(Dialer.dial(invite.endpoint())));
        halfGreeted.raw().write(new byte[] {'{'}, 0, 1);

        assertThat(bench.keep(Link.connect(Credential.forNode(invite, "n"), Role.AGENT))
                        .welcome()
                        .node())
                .isEqualTo("n");
        assertThat(ManagementFactory.getThreadMXBean().getThreadCount()).isLessThan(before + 50);
    }

    @Test
    void silentAgentsHoldNoThreadAndStalledOnesHoldUpNobody() throws IOException {
        bench.admin.call(new ManagerRequest.Listen("127.0.0.1:0"));
        int stalled = 2 * Runtime.getRuntime().availableProcessors() + 2;
        Invite invite = bench.nodeInvite(stalled);
        List<Link> links = new ArrayList<>();
        for (int index = 0; index < stalled; index++) {
            Link link = bench.keep(Link.connect(Credential.forNode(invite, "n" + index), Role.AGENT));
            link.send(new FromAgent.Register(
                    "life", Inventories.plain(1, 1L << 30, 0, 1, ""), Sample.IDLE, List.of(), List.of()));
            link.flush();
            link.receive(ToAgent.Registered.class);
            links.add(link);
        }
        await().atMost(PATIENCE).until(() -> readingThreads() == 0);

        for (Link link : links) {
            link.raw().write(new byte[] {'{'}, 0, 1);
        }
        await().atMost(PATIENCE).until(() -> readingThreads() == stalled);
        assertThat(bench.addNode("late").link.isOpen()).isTrue();

        links.forEach(Link::close);
        await().atMost(PATIENCE)
                .until(() -> bench.admin.call(new DomainRequest.GetOverview()).nodesUp() == 1);
    }

    private static long readingThreads() {
        return Thread.getAllStackTraces().values().stream()
                .filter(stack ->
                        Stream.of(stack).anyMatch(frame -> frame.getClassName().endsWith("$AgentReader")))
                .count();
    }
}
