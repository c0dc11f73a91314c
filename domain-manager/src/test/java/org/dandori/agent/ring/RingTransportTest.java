package org.dandori.agent.ring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.dandori.internal.protocol.agent.RingMessage;
import org.junit.jupiter.api.Test;

class RingTransportTest {
    @Test
    void onlyWhoHoldsAMembersKeyIsHeard() throws IOException {
        List<RingMessage> heard = new CopyOnWriteArrayList<>();
        InetAddress loopback = InetAddress.getLoopbackAddress();
        List<String> addresses = List.of(loopback.getHostAddress());
        try (RingTransport post = new RingTransport(loopback, Runnable::run, heard::add)) {
            assertThat(RingTransport.deliver(
                            new RingMessage.Member("m", addresses, post.port(), "guess"),
                            new RingMessage.Nudge("stranger")))
                    .isFalse();
            RingMessage.Member member = new RingMessage.Member("m", addresses, post.port(), post.key);
            await().until(() -> RingTransport.deliver(member, new RingMessage.Nudge("friend")));
            await().until(() -> !heard.isEmpty());
            assertThat(heard).containsOnly(new RingMessage.Nudge("friend"));
        }
    }
}
