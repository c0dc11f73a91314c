package org.dandori.cli.slurm.show;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.dandori.internal.protocol.slurm.SlurmNode;
import org.dandori.internal.slurm.HostLists;
import org.dandori.internal.slurm.SlurmJob;

/** Some nodes of a partition. Each group of nodes is one, and so are all nodes together. */
public record Partition(String name, List<SlurmNode> nodes) {
    /** The default comes first. */
    public static List<Partition> of(List<SlurmNode> nodes) {
        List<Partition> all = new ArrayList<>(List.of(new Partition(SlurmJob.WHOLE_PARTITION, nodes)));
        nodes.stream()
                .filter(node -> !node.group().isEmpty() && !node.group().equals(SlurmJob.WHOLE_PARTITION))
                .collect(Collectors.groupingBy(SlurmNode::group, TreeMap::new, Collectors.toList()))
                .forEach((group, members) -> all.add(new Partition(group, members)));
        return all;
    }

    boolean isDefault() {
        return name.equals(SlurmJob.WHOLE_PARTITION);
    }

    String nodeList() {
        return HostLists.compress(nodes.stream().map(SlurmNode::name).toList());
    }

    int sum(ToIntFunction<SlurmNode> amount) {
        return nodes.stream().mapToInt(amount).sum();
    }
}
