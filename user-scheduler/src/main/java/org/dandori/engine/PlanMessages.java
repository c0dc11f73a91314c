package org.dandori.engine;

import java.util.List;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.text.Printable;
import org.dandori.policy.Claim;
import org.dandori.policy.Decision;
import org.dandori.policy.Target;

/** Checks a policy's decision and cuts it into messages. */
final class PlanMessages {
    private static final int CHUNK = 2000;

    private PlanMessages() {}

    /** @param rest whether tasks without a claim may go to any node */
    static void write(String job, Decision decision, boolean rest, List<FromScheduler> out) {
        List<Claim> claims = decision.claims();
        List<String> withdrawn = decision.withdrawn();
        int size = Math.max(claims.size(), withdrawn.size());
        for (int from = 0; decision.changesClaims() && (from == 0 || from < size); from += CHUNK) {
            out.add(new FromScheduler.Plan(
                    job,
                    decision.replace(),
                    part(claims, from).stream().map(FromScheduler.Wish::of).toList(),
                    part(withdrawn, from),
                    rest,
                    from + CHUNK < size));
        }
        for (int from = 0; from < decision.replicas().size(); from += CHUNK) {
            out.add(new FromScheduler.Replicate(job, part(decision.replicas(), from)));
        }
    }

    private static <T> List<T> part(List<T> all, int from) {
        return all.subList(Math.min(from, all.size()), Math.min(from + CHUNK, all.size()));
    }

    /** Refuses names that never meant anything. What events may have overtaken is left to the manager. */
    static void check(Decision decision, TaskMirror taskMirror, NodeMirror nodes) {
        for (Claim claim : decision.claims()) {
            if (taskMirror.find(claim.task()) == null) {
                throw new PolicyFailure("it claimed the unknown task " + Printable.quote(claim.task()));
            }
            if (claim.target() instanceof Target.Nodes target) {
                for (String node : target.names()) {
                    if (nodes.lastSeen(node) == null) {
                        throw new PolicyFailure("it claimed the unknown node " + Printable.quote(node) + " for task "
                                + Printable.quote(claim.task()));
                    }
                }
            }
        }
    }
}
