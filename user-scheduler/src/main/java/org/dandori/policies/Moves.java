package org.dandori.policies;

import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.policy.Claim;
import org.dandori.policy.Decision;
import org.dandori.policy.JobView;
import org.dandori.policy.Node;
import org.dandori.policy.Target;
import org.dandori.policy.TaskView;
import org.dandori.table.Task;

/** Finds new nodes for the tasks whose nodes the manager wants back. */
final class Moves {
    /** The most nodes that a built-in policy names in one claim. */
    static final int FEW = 8;

    private Moves() {}

    /** The decision, with a move for each such task that would be left without one. */
    static Decision addTo(Decision decision, JobView job) {
        List<TaskView> leaving = decision.replace()
                ? job.running().stream().filter(TaskView::mustLeave).toList()
                : job.changes().leaving();
        if (leaving.isEmpty()) {
            return decision;
        }
        Set<String> claimed = decision.claims().stream()
                .filter(claim -> claim.purpose() == Claim.Purpose.MOVE)
                .map(Claim::task)
                .collect(Collectors.toSet());
        return with(
                decision,
                leaving.stream()
                        .filter(task -> !claimed.contains(task.id()))
                        .map(task -> away(job, task))
                        .toList());
    }

    static Decision with(Decision decision, List<Claim> more) {
        return new Decision(
                decision.replace(),
                Stream.concat(decision.claims().stream(), more.stream()).toList(),
                decision.withdrawn(),
                decision.forecast(),
                decision.callAgainIn(),
                decision.replicas());
    }

    /** The few of these nodes that run the task fastest; any node if there is none. */
    static Target fastest(JobView job, TaskView task, Stream<Node> nodes) {
        List<String> names = nodes.filter(task::canUse)
                .sorted(Comparator.comparingDouble(node -> job.estimates().seconds(task.spec(), node)))
                .limit(Math.max(FEW, task.spec().ranks()))
                .map(Node::name)
                .toList();
        return names.isEmpty() ? Target.ANY : new Target.Nodes(names);
    }

    static boolean hasRoom(Node node, Task task) {
        return node.hasRoomFor(task)
                && (!task.exclusive() || node.free().cpus() == node.capacity().cpus());
    }

    static boolean isOn(TaskView task, Node node) {
        return task.runs().stream().anyMatch(run -> run.nodes().contains(node.name()));
    }

    private static Claim away(JobView job, TaskView task) {
        Stream<Node> free = job.nodes().stream().filter(node -> hasRoom(node, task.spec()) && !isOn(task, node));
        return Claim.move(task.id(), task.spec().ranks() > 1 ? Target.ANY : fastest(job, task, free));
    }
}
