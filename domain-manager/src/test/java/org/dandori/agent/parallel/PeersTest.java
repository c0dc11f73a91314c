package org.dandori.agent.parallel;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.dandori.internal.protocol.agent.ToAgent;
import org.junit.jupiter.api.Test;

class PeersTest {
    private static List<String> choose(String... machines) {
        return Peers.addresses(Stream.of(machines)
                .map(machine -> new ToAgent.Peer("n", 1, List.of(machine.split(" ", -1))))
                .toList());
    }

    @Test
    void ranksOnOneMachineMeetOnLoopback() {
        assertThat(choose("10.1.0.5 127.0.0.1", "10.1.0.5 127.0.0.1")).containsExactly("127.0.0.1", "127.0.0.1");
    }

    @Test
    void bridgesAndPrivateNetworksLoseToTheSharedOne() {
        assertThat(choose(
                        "172.17.0.1 10.1.0.5 127.0.0.1",
                        "172.17.0.1 192.168.9.1 10.1.7.6 fd00:0:0:0:0:0:0:6",
                        "172.17.0.1 10.1.0.5 127.0.0.1"))
                .containsExactly("10.1.0.5", "10.1.7.6", "10.1.0.5");
    }
}
