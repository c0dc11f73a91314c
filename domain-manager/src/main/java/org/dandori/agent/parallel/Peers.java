package org.dandori.agent.parallel;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.dandori.internal.protocol.agent.ToAgent;

/** Chooses the address at which each rank is reached. Every rank makes the same choice, from the same facts. */
final class Peers {
    static final String LOOPBACK = "127.0.0.1";

    private Peers() {}

    /** One for each rank. */
    static List<String> addresses(List<ToAgent.Peer> peers) {
        List<List<String>> machines = peers.stream()
                .map(peer -> peer.addresses().stream()
                        .filter(address -> !isLoopback(address))
                        .toList())
                .toList();
        List<List<String>> distinct = machines.stream().distinct().toList();
        if (distinct.size() == 1) {
            return Collections.nCopies(peers.size(), LOOPBACK);
        }
        Map<List<String>, String> chosen = new HashMap<>();
        distinct.forEach(machine -> chosen.put(machine, choose(machine, distinct)));
        return machines.stream()
                .map(machine -> chosen.getOrDefault(machine, LOOPBACK))
                .toList();
    }

    /**
     * The address most like those of the other machines, and so most likely on their network. One that another machine
     * has too, such as Docker's bridge, leads nowhere.
     */
    private static String choose(List<String> machine, List<List<String>> all) {
        List<List<String>> others =
                all.stream().filter(other -> !other.equals(machine)).toList();
        List<String> own = machine.stream()
                .filter(address -> others.stream().noneMatch(other -> other.contains(address)))
                .toList();
        return (own.isEmpty() ? machine : own)
                .stream()
                        .min(Comparator.comparing((String address) -> address.contains(":"))
                                .thenComparingLong(address -> -likeness(address, others)))
                        .orElse(LOOPBACK);
    }

    /** How many of the other machines have an address with the same first two numbers. */
    private static long likeness(String address, List<List<String>> others) {
        String network = address.replaceFirst("^([^.:]*[.:][^.:]*[.:]).*", "$1");
        return others.stream()
                .filter(other -> other.stream().anyMatch(each -> each.startsWith(network)))
                .count();
    }

    private static boolean isLoopback(String address) {
        return address.startsWith("127.") || address.equals("0:0:0:0:0:0:0:1");
    }
}
