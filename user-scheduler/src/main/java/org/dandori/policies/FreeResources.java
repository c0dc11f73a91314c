package org.dandori.policies;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.dandori.policy.GpuChoice;
import org.dandori.policy.Node;
import org.dandori.policy.Resources;
import org.dandori.policy.TaskView;
import org.dandori.policy.plan.Occupancy;
import org.dandori.table.Task;

/** A scratch copy of what is free on the open nodes, fastest node first and of equals the largest. */
final class FreeResources {
    private final List<Node> nodes;
    private int freeCpus;

    FreeResources(List<Node> all) {
        nodes = all.stream()
                .filter(node -> node.open() && node.free().cpus() > 0)
                .sorted(Comparator.comparingDouble(FreeResources::speed)
                        .thenComparingLong(node -> node.capacity().memory())
                        .reversed())
                .collect(Collectors.toCollection(ArrayList::new));
        freeCpus = nodes.stream().mapToInt(node -> node.free().cpus()).sum();
    }

    static double speed(Node node) {
        return node.speed() * node.share();
    }

    boolean isFull() {
        return freeCpus == 0;
    }

    /** Takes the first room for each of the task's ranks, and tells where; nothing if they do not all fit. */
    List<Node> take(TaskView task) {
        Task spec = task.spec();
        Map<Integer, Node> after = new HashMap<>();
        List<Node> taken = new ArrayList<>();
        for (int i = 0; i < nodes.size() && taken.size() < spec.ranks(); i++) {
            Node node = nodes.get(i);
            while (taken.size() < spec.ranks() && Moves.hasRoom(node, spec) && task.canUse(node)) {
                taken.add(node);
                node = less(node, spec);
                after.put(i, node);
            }
        }
        if (taken.size() < spec.ranks()) {
            return List.of();
        }
        after.forEach((i, node) ->
                freeCpus -= nodes.set(i, node).free().cpus() - node.free().cpus());
        return taken;
    }

    /** The node once a process of the task is on it. */
    static Node less(Node node, Task task) {
        Resources need = Occupancy.need(task, node);
        Resources free = node.free();
        Node rest = node.withFree(new Resources(free.cpus() - need.cpus(), free.memory() - need.memory(), free.gpus()));
        return task.gpus() == 0
                ? rest
                : rest.withGpus(GpuChoice.less(node.gpus(), task, GpuChoice.choose(node.gpus(), task)));
    }
}
