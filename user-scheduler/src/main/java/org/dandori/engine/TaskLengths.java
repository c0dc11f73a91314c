package org.dandori.engine;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.policy.Changes;
import org.dandori.policy.JobView;
import org.dandori.policy.Node;
import org.dandori.policy.TaskView;

/** Tells the manager how long a job's waiting tasks take, while a node is going to close. It does so under any policy. */
final class TaskLengths {
    /** A shorter task loses little to a closing node. Nor is a task of which nothing is known taken to be so long. */
    private static final double SHORTEST = 10;

    private static final double SHORTEST_PAUSE = 1;
    private static final double PAUSE_PER_TASK = 2e-4;
    private static final int CHUNK = 5000;

    private final Map<String, Double> told = new HashMap<>();
    private boolean owed;
    private double notBefore;

    /** On the job's clock. */
    double wakeAt() {
        return owed ? notBefore : Double.POSITIVE_INFINITY;
    }

    void tell(JobView job, List<FromScheduler> out) {
        Changes changes = job.changes();
        owed |= changes.first()
                || changes.nodes()
                || changes.estimates()
                || !changes.added().isEmpty();
        if (!owed || job.now() < notBefore) {
            return;
        }
        owed = false;
        Node closing = job.nodes().stream()
                .filter(node -> node.closure() != null)
                .findFirst()
                .orElse(null);
        if (closing == null) {
            return;
        }
        notBefore = job.now()
                + Math.max(SHORTEST_PAUSE, PAUSE_PER_TASK * job.tasks().size());
        Map<String, Double> news = new HashMap<>();
        for (TaskView task : job.tasks()) {
            double seconds = task.waits() ? job.estimates().seconds(task.spec(), closing) * closing.speed() : 0;
            double length = seconds >= SHORTEST && Double.isFinite(seconds) ? Math.ceil(seconds) : 0;
            if (task.waits() && length != told.getOrDefault(task.id(), 0.0)) {
                told.put(task.id(), length);
                news.put(task.id(), length);
            }
            if (news.size() == CHUNK) {
                out.add(new FromScheduler.Lengths(job.id(), news));
                news = new HashMap<>();
            }
        }
        if (!news.isEmpty()) {
            out.add(new FromScheduler.Lengths(job.id(), news));
        }
    }
}
