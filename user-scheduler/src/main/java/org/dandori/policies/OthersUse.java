package org.dandori.policies;

import java.util.HashMap;
import java.util.Map;
import org.dandori.policy.JobView;
import org.dandori.policy.Node;
import org.dandori.policy.Resources;
import org.dandori.policy.plan.Occupancy;
import org.dandori.policy.plan.Problem;

/**
 * Watches what others hold of the nodes. Nobody tells a policy when their tasks end, so a node is expected to stay
 * taken for as long again as it has been.
 */
final class OthersUse {
    private Map<String, Held> held = Map.of();

    private record Held(Resources resources, double since) {}

    /** Looks again, and tells whether anything is different. */
    boolean look(JobView job) {
        Occupancy occupancy = new Occupancy(job);
        Map<String, Held> now = new HashMap<>();
        for (Node node : job.nodes()) {
            if (node.open() && occupancy.isShared(node)) {
                Held before = held.get(node.name());
                Resources others = occupancy.others(node);
                boolean same = before != null && before.resources().cpus() == others.cpus();
                now.put(node.name(), new Held(others, (before != null && same) ? before.since() : job.now()));
            }
        }
        boolean different = !now.equals(held);
        held = now;
        return different;
    }

    boolean any() {
        return !held.isEmpty();
    }

    boolean holdCpusOf(Node node) {
        Held here = held.get(node.name());
        return here != null && here.resources().cpus() > 0;
    }

    Problem.Options options(JobView job, boolean data) {
        return new Problem.Options(data, node -> {
            Held here = held.get(node.name());
            return here == null ? 0 : job.now() - here.since();
        });
    }
}
