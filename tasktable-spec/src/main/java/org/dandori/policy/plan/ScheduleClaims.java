package org.dandori.policy.plan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.dandori.policy.Claim;
import org.dandori.policy.Decision;
import org.dandori.policy.Target;
import org.dandori.policy.TaskView;

/** Turns a plan into the claims that carry it out. See {@link Schedule#decision}. */
final class ScheduleClaims {
    private ScheduleClaims() {}

    static Decision of(Schedule plan) {
        Problem problem = plan.problem();
        boolean limited = problem.isLimited();
        List<Claim> claims = new ArrayList<>();
        Map<String, String> lastOn = new HashMap<>();
        for (int task : plan.byStart()) {
            String id = problem.task(task).id();
            List<String> names = plan.nodeNames(task).stream().distinct().toList();
            List<String> behind = new ArrayList<>();
            for (String name : names) {
                String last = lastOn.put(name, id);
                // Under a limit the nodes compete for the job's slots, so there is one queue for them all.
                if (last != null && !limited && !behind.contains(last)) {
                    behind.add(last);
                }
            }
            if (limited && !claims.isEmpty()) {
                behind.add(claims.get(claims.size() - 1).task());
            }
            claims.add(Claim.start(id, new Target.Nodes(names), claims.size())
                    .behind(behind)
                    .onGpuModel(plan.gpuModel(task)));
        }
        for (int task = 0; task < problem.size(); task++) {
            if (plan.node(task) < 0) {
                claims.add(Claim.start(problem.task(task).id(), Target.ANY, claims.size()));
            }
        }
        for (TaskView task : problem.unplaceable()) {
            claims.add(Claim.start(task.id(), Target.ANY, claims.size()));
        }
        return Decision.replace(claims).withForecast(plan.forecast());
    }
}
