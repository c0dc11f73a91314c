package org.dandori.manager.core.placement;

import org.dandori.internal.image.ContainerRuntimes;
import org.dandori.internal.text.Durations;
import org.dandori.manager.core.state.Amount;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.Wording;

/** Says what keeps a task off a node. */
public final class Obstacles {
    private Obstacles() {}

    public static String between(TaskEntry task, NodeEntry node, double now) {
        JobEntry job = task.job;
        Amount demand = node.demand(task.spec());
        String unfit = job.unfit.reasons(task).get(node.name);
        if (task.live().stream().flatMap(attempt -> attempt.runs.stream()).anyMatch(run -> run.node.equals(node))) {
            return "it is there already";
        } else if (!node.accepts(job.user)) {
            return "accepts only " + node.inviter + "'s tasks";
        } else if (unfit != null) {
            return unfit;
        } else if (!node.meets(task.spec())) {
            return "the task requires " + Wording.of(task.spec().requires());
        } else if (!node.hasRuntimeFor(task.spec())) {
            return "the task " + ContainerRuntimes.needs(task.spec().image());
        } else if (!node.gpus.misfit(task.spec()).isEmpty()) {
            return "too small: " + node.gpus.misfit(task.spec());
        } else if (!node.capacity().covers(demand)) {
            return "too small: " + node.capacity().shortfall(demand, "the node has");
        } else if (!job.abilityNeeds.areMetBy(node, task.spec())) {
            return job.abilityNeeds.obstacle(node, task.spec());
        } else if (task.restoreDeadline > now && !SnapshotNodes.keepsWork(task, node)) {
            return "cannot restore its snapshot; it starts afresh on such a node in "
                    + Durations.format(Math.ceil(task.restoreDeadline - now)) + " at the latest";
        } else if (node.isBorrowedBy(job.user) && NodeOwners.staysPut(task)) {
            return "owned by " + node.ownedBy.get() + ", and a task that cannot be moved may not borrow memory or GPUs";
        } else if (!node.open()) {
            return node.whyClosed(now);
        } else if (!ClosingNodes.obstacle(task, node, now).isEmpty()) {
            return ClosingNodes.obstacle(task, node, now);
        } else if (!node.gpus.obstacle(task).isEmpty()) {
            return busy(node, job) + node.gpus.obstacle(task);
        } else if (!node.free().covers(demand)) {
            return busy(node, job) + node.free().shortfall(demand, "free there:");
        } else if (!Capacity.available(node, task).covers(demand)) {
            return "its free room is reserved for a task that has waited longer or has priority";
        } else if (Capacity.isKeptForThaw(job.user, node)) {
            return "its free CPUs are kept for a task that is frozen there";
        }
        String ofMemory = ExpectedMemory.obstacle(task, node);
        if (!ofMemory.isEmpty()) {
            return ofMemory;
        }
        return task.like().ranks() > 1
                ? "has room for "
                        + Wording.plural(
                                Math.min(
                                        node.free().count(demand),
                                        node.gpus.room().count(task)),
                                "rank")
                : "has room";
    }

    private static String busy(NodeEntry node, JobEntry job) {
        return node.isBorrowedBy(job.user)
                ? "busy, and owned by " + node.ownedBy.get() + ", who goes first: "
                : "busy: ";
    }
}
