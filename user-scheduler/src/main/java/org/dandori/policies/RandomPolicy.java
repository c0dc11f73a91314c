package org.dandori.policies;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.dandori.policy.Changes;
import org.dandori.policy.Claim;
import org.dandori.policy.Decision;
import org.dandori.policy.JobView;
import org.dandori.policy.Node;
import org.dandori.policy.Policy;
import org.dandori.policy.Target;
import org.dandori.policy.TaskView;

/** A random task on a random node, chosen among those that can run it. */
final class RandomPolicy implements Policy {
    private final Map<String, Target> targets = new HashMap<>();

    @Override
    public Decision decide(JobView job) {
        Changes changes = job.changes();
        // When nodes come or go all is drawn again, so that a new one gets its share.
        boolean all = changes.first() || changes.nodes();
        List<TaskView> tasks = all
                ? job.tasks()
                : Stream.concat(
                                changes.unclaimed().stream(),
                                changes.changed().stream().filter(this::isBarred))
                        .distinct()
                        .toList();
        List<Claim> claims = new ArrayList<>();
        for (TaskView task : tasks) {
            if (task.waits()) {
                SplittableRandom random = new SplittableRandom(
                        new SplittableRandom(job.seed()).nextLong() + 1_000_003L * task.index() + task.attempts());
                Target target = draw(task, job.nodes(), random);
                targets.put(task.id(), target);
                claims.add(Claim.start(task.id(), target, random.nextDouble()));
            }
        }
        return Moves.addTo(all ? Decision.replace(claims) : Decision.change(claims, List.of()), job);
    }

    private boolean isBarred(TaskView task) {
        return targets.get(task.id()) instanceof Target.Nodes nodes
                && !Collections.disjoint(nodes.names(), task.barred());
    }

    private static Target draw(TaskView task, List<Node> nodes, SplittableRandom random) {
        if (task.spec().ranks() > 1 || nodes.isEmpty()) {
            return Target.ANY;
        }
        Node guess = nodes.get(random.nextInt(nodes.size()));
        List<Node> able = task.canUse(guess)
                ? List.of(guess)
                : nodes.stream().filter(task::canUse).toList();
        return able.isEmpty()
                ? Target.ANY
                : Target.node(able.get(random.nextInt(able.size())).name());
    }
}
