package org.dandori.engine.live;

import java.util.ArrayList;
import java.util.List;
import org.dandori.estimates.JobEstimates;
import org.dandori.estimates.Network;
import org.dandori.internal.gpu.GpuStatus;
import org.dandori.internal.home.Home;
import org.dandori.internal.protocol.node.Admission;
import org.dandori.internal.protocol.node.Inventory;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.policy.Estimates;
import org.dandori.policy.Node;
import org.dandori.policy.Resources;
import org.dandori.table.TaskTable;

/** The domain as it is now, with what this account has learned, for planning a table that is not running. */
public record LiveDomain(List<Node> nodes, Estimates estimates) {
    public static LiveDomain of(List<NodeStatus> statuses, Home home, TaskTable table) {
        Network network = new Network();
        List<Node> nodes = new ArrayList<>();
        for (NodeStatus status : statuses) {
            if (status.up()) {
                Node node = node(status);
                nodes.add(node);
                network.measured(node, status.sample().bandwidth());
            }
        }
        JobEstimates estimates = new JobEstimates(network, HistoryFile.read(home));
        table.tasks().forEach(estimates::introduce);
        return new LiveDomain(List.copyOf(nodes), estimates);
    }

    public static Node node(NodeStatus status) {
        Inventory inventory = status.inventory();
        Resources capacity = new Resources(inventory.cpus(), inventory.memory(), inventory.gpus());
        Resources free = new Resources(
                Math.max(0, capacity.cpus() - status.usedCpus()),
                Math.max(0, capacity.memory() - status.usedMemory()),
                Math.max(0, capacity.gpus() - status.usedGpus()));
        Node node = new Node(
                status.name(),
                status.speed(),
                capacity,
                free,
                status.sample().contention(),
                status.admission() == Admission.OPEN && status.note().isEmpty(),
                status.group(),
                inventory.arch(),
                inventory.os(),
                status.labels(),
                List.of(),
                inventory.possibleRuntimes());
        return status.gpus().isEmpty()
                ? node
                : node.withGpus(status.gpus().stream().map(GpuStatus::offer).toList());
    }
}
