package org.dandori.manager.core.placement;

import java.util.Set;
import java.util.stream.Stream;
import org.dandori.manager.core.state.Fit;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.World;
import org.dandori.policy.Claim;
import org.dandori.policy.Target;

/** A claim whose nodes have been removed, found unfit or changed must not keep its task waiting for ever. */
final class ClaimTargets {
    private ClaimTargets() {}

    /**
     * The claim's target, or any node if too few of its own are left.
     *
     * @param narrowed the task can use fewer nodes than its policy may have known
     */
    static Target effective(World world, StandingClaim claim, Set<String> avoid, boolean narrowed) {
        TaskEntry task = claim.task;
        Stream<NodeEntry> nodes;
        if (claim.purpose != Claim.Purpose.START) {
            return claim.target;
        } else if (claim.target instanceof Target.Nodes named) {
            nodes = world.nodesNamed(named.names()).stream();
        } else if (claim.target instanceof Target.Group group
                && (narrowed || !task.job.abilityNeeds.of(task.like()).isEmpty())) {
            nodes = inGroup(world, group.name());
        } else if (claim.target instanceof Target.Ring ring && narrowed) {
            nodes = inGroup(world, ring.group());
        } else {
            return claim.target;
        }
        return Fit.ranks(task, nodes.filter(node -> !avoid.contains(node.name) && node.suits(task)))
                ? claim.target
                : Target.ANY;
    }

    private static Stream<NodeEntry> inGroup(World world, String group) {
        return world.nodes.values().stream().filter(node -> node.group().equals(group));
    }
}
