package org.dandori.cli.policy;

import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.dandori.internal.format.table.LoadedTable;
import org.dandori.internal.gpu.GpuWords;
import org.dandori.internal.image.ContainerRuntimes;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Sizes;
import org.dandori.policy.Node;
import org.dandori.policy.Resources;
import org.dandori.policy.TaskView;
import org.dandori.policy.plan.Problem;
import org.dandori.table.Task;

/** Explains a task that none of the nodes can run. */
final class Misfits {
    private Misfits() {}

    static void refuse(Problem problem, LoadedTable table) {
        Set<String> left = problem.unplaceable().stream().map(TaskView::id).collect(Collectors.toSet());
        for (TaskView task : problem.unplaceable()) {
            if (task.spec().after().stream().noneMatch(left::contains)) {
                throw new InputException(
                        table.locationOf(task.id()),
                        "task " + Printable.quote(task.id()) + " " + cause(task.spec(), problem.nodes()));
            }
        }
    }

    private static String cause(Task task, List<Node> nodes) {
        List<Node> allowed = nodes.stream()
                .filter(node ->
                        task.requires().admits(node.name(), node.arch(), node.os(), node.group(), node.labels()))
                .toList();
        List<Resources> offers = allowed.stream().map(Node::capacity).toList();
        String gpus = GpuWords.misfit(
                task,
                allowed.stream()
                        .map(node -> node.withFree(node.capacity()).gpus())
                        .toList());
        String largest = ", and the most on a node" + (offers.size() < nodes.size() ? " that it may use" : "") + " is ";
        if (offers.isEmpty()) {
            return "fits no node: none has the name, group, arch, os and labels that it requires";
        } else if (allowed.stream().noneMatch(node -> ContainerRuntimes.canRun(node.containers(), task.image()))) {
            return ContainerRuntimes.needs(task.image()) + ", which no node"
                    + (offers.size() < nodes.size() ? " that it may use" : "") + " has";
        } else if (task.cpus() > most(offers, Resources::cpus)) {
            return "needs " + task.cpus() + " CPUs" + largest + most(offers, Resources::cpus);
        } else if (task.memory() > most(offers, Resources::memory)) {
            return "needs " + Sizes.format(task.memory()) + " of memory" + largest
                    + Sizes.format(most(offers, Resources::memory));
        } else if (!gpus.isEmpty()) {
            return gpus;
        } else if (task.gpus() > most(offers, Resources::gpus)) {
            return "needs " + GpuWords.needs(task) + largest + most(offers, Resources::gpus);
        } else if (allowed.stream().noneMatch(node -> node.holds(task))) {
            return "fits no node: none has its CPUs, memory"
                    + (task.image().isEmpty() ? " and GPUs" : ", GPUs and container runtime") + " together";
        }
        return "has " + task.ranks() + " ranks, which is more than the nodes can hold at once";
    }

    private static long most(List<Resources> offers, ToLongFunction<Resources> amount) {
        return offers.stream().mapToLong(amount).max().orElse(0);
    }
}
