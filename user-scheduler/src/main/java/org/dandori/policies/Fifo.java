package org.dandori.policies;

import java.util.ArrayList;
import java.util.List;
import org.dandori.policy.Claim;
import org.dandori.policy.Decision;
import org.dandori.policy.JobView;
import org.dandori.policy.Policy;
import org.dandori.policy.Target;
import org.dandori.policy.TaskView;

/** Table order on any node that fits, as a plain matchmaker does. */
final class Fifo implements Policy {
    @Override
    public Decision decide(JobView job) {
        List<Claim> claims = new ArrayList<>();
        for (TaskView task : job.changes().unclaimed()) {
            claims.add(Claim.start(task.id(), Target.ANY, task.index()));
        }
        for (TaskView task : job.changes().leaving()) {
            claims.add(Claim.move(task.id(), Target.ANY));
        }
        return job.changes().first() ? Decision.replace(claims) : Decision.change(claims, List.of());
    }
}
