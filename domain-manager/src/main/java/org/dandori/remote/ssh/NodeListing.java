package org.dandori.remote.ssh;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.wire.Client;
import org.dandori.remote.login.Destination;
import org.dandori.remote.ssh.MachineRequest.Machine;

/** The domain's nodes as all the hosts of one command see them, and the names that those hosts take. */
final class NodeListing {
    static final Duration REFRESH = Duration.ofMillis(100);

    private final Client client;
    private final List<Machine> machines;
    private final Set<String> taken = new HashSet<>();
    private final Map<String, String> claimants = new HashMap<>();
    private final Map<String, NodeStatus> nodes = new HashMap<>();
    private long fetched;

    NodeListing(Client client) throws IOException {
        this.client = client;
        machines = client.call(new MachineRequest.ListMachines()).machines();
        fetch();
        taken.addAll(nodes.keySet());
        machines.forEach(machine -> taken.add(machine.node()));
    }

    private void fetch() throws IOException {
        fetched = System.nanoTime();
        List<NodeStatus> all = client.call(new DomainRequest.ListNodes()).nodes();
        nodes.clear();
        all.forEach(node -> nodes.put(node.name(), node));
    }

    /** As the manager saw it at some time after this call began. One request serves all who wait. */
    Optional<NodeStatus> node(String name) throws IOException {
        long asked = System.nanoTime();
        synchronized (this) {
            if (fetched - asked < 0) {
                fetch();
            }
            return Optional.ofNullable(nodes.get(name));
        }
    }

    boolean isUp(String name) throws IOException {
        return node(name).map(NodeStatus::up).orElse(false);
    }

    Optional<Machine> machine(String node) {
        return machines.stream().filter(machine -> machine.node().equals(node)).findFirst();
    }

    /** The machine that was added earlier by the same words. */
    Optional<Machine> machineAt(Destination destination) {
        return machines.stream()
                .filter(machine -> machine.destination().equalsIgnoreCase(destination.toString()))
                .findFirst();
    }

    /** Takes a machine for one host of this command, or returns the host that turned out to be the same machine. */
    synchronized Optional<String> claim(String identity, Destination destination) {
        return Optional.ofNullable(claimants.putIfAbsent(identity, destination.toString()));
    }

    /** A name that no other node has: the one typed up to its first dot, or for an address the machine's own. */
    synchronized String newName(Destination destination, String ownName) {
        String whole = destination.host().replaceAll("[^\\w-]", "-").toLowerCase(Locale.ROOT);
        String brief = destination.isAddress() ? ownName : destination.host().split("\\.", 2)[0];
        Set<String> names = new LinkedHashSet<>(List.of(brief, whole));
        for (int i = 2; taken.containsAll(names); i++) {
            names.add(whole + "-" + i);
        }
        String name =
                names.stream().filter(each -> !taken.contains(each)).findFirst().orElseThrow();
        taken.add(name);
        return name;
    }
}
