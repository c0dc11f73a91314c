package org.dandori.manager.core.slurm;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.dandori.internal.gpu.GpuDevice;
import org.dandori.internal.protocol.node.Inventory;
import org.dandori.internal.protocol.slurm.SlurmNode;
import org.dandori.internal.slurm.HostLists;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;

/** Describes nodes for Slurm's commands. */
final class SlurmNodes {
    private SlurmNodes() {}

    /** By name. */
    static List<SlurmNode> of(World world, UserEntry asker) {
        return world.nodes.values().stream()
                .sorted(Comparator.comparing(node -> node.name, HostLists.order()))
                .map(node -> of(node, asker, world.now))
                .toList();
    }

    private static SlurmNode of(NodeEntry node, UserEntry asker, double now) {
        Inventory has = node.inventory();
        return new SlurmNode(
                node.name,
                has.host(),
                has.addresses().isEmpty() ? has.host() : has.addresses().get(0),
                has.arch(),
                node.group(),
                Stream.concat(node.labels().stream(), Stream.of(node.group(), has.arch(), has.gpus() > 0 ? "gpu" : ""))
                        .filter(feature -> !feature.isEmpty())
                        .distinct()
                        .toList(),
                node.up(),
                node.open(),
                node.whyClosed(now),
                node.accepts(asker),
                has.cpus(),
                node.usedCpus,
                node.sample.load(),
                has.memory(),
                node.usedMemory,
                has.gpus(),
                (int) Math.ceil(node.usedGpus),
                has.gpuDevices().stream().map(GpuDevice::model).toList());
    }
}
