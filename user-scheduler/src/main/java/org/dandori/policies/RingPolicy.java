package org.dandori.policies;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.dandori.internal.text.Choices;
import org.dandori.policy.Claim;
import org.dandori.policy.Decision;
import org.dandori.policy.JobView;
import org.dandori.policy.Node;
import org.dandori.policy.Parameters;
import org.dandori.policy.Policy;
import org.dandori.policy.Target;
import org.dandori.policy.TaskView;
import org.dandori.table.Migrate;

/**
 * Deals ready tasks out to the groups' rings by their size, and leaves the choice of node to the nodes. It reads no
 * load and no estimate.
 */
final class RingPolicy implements Policy {
    static final List<String> PARAMETERS = List.of(
            "laps=2: a master reports when a task has gone round this often",
            "circulating=0.5: or when more tasks than this, for each member, have gone round twice",
            "queue=1: or when more than this, for each member, wait in all",
            "patience=120: seconds that an owner may stay before an interrupted task is passed on");

    private final int laps;
    private final double circulating;
    private final double queue;
    private final double patience;

    /** The CPUs' worth of tasks dealt to each group so far, over its size. */
    private final Map<String, Double> dealt = new HashMap<>();

    /** When each interrupted task is to be passed on, soonest first. */
    private final Map<String, Double> interrupted = new LinkedHashMap<>();

    private final Map<String, String> groupOfNode = new HashMap<>();
    private Map<String, Integer> sizes = Map.of();

    RingPolicy(Parameters parameters) {
        laps = parameters.whole("laps", 2, 1, 1000);
        circulating = parameters.number("circulating", 0.5, 0, 1000);
        queue = parameters.number("queue", 1, 0, 1000);
        patience = parameters.number("patience", 120, 0, 1e6);
    }

    @Override
    public Decision decide(JobView job) {
        boolean hadNoNodes = sizes.isEmpty();
        if (job.changes().nodes()) {
            sizes = new TreeMap<>();
            for (Node node : job.nodes()) {
                sizes.merge(node.group(), node.capacity().cpus(), Integer::sum);
                groupOfNode.put(node.name(), node.group());
            }
        }
        if (sizes.isEmpty()) {
            return Decision.keep();
        }
        List<Claim> claims = new ArrayList<>();
        for (TaskView task : hadNoNodes
                ? job.tasks().stream().filter(TaskView::waits).toList()
                : job.changes().unclaimed()) {
            // A token stands for one process, so ranks are placed by the manager.
            claims.add(Claim.start(task.id(), task.spec().ranks() > 1 ? Target.ANY : ring(deal(task)), task.index()));
        }
        for (TaskView task : job.changes().changed()) {
            if (task.phase() == TaskView.Phase.SUSPENDED
                    && !task.runs().isEmpty()
                    && task.spec().migrate() != Migrate.NEVER) {
                interrupted.putIfAbsent(task.id(), job.now() + patience);
            } else {
                interrupted.remove(task.id());
            }
        }
        double next = Double.POSITIVE_INFINITY;
        for (Iterator<Map.Entry<String, Double>> each = interrupted.entrySet().iterator(); each.hasNext(); ) {
            Map.Entry<String, Double> entry = each.next();
            if (entry.getValue() > job.now()) {
                next = entry.getValue() - job.now();
                break;
            }
            each.remove();
            claims.add(passOn(job.task(entry.getKey())));
        }
        // A task whose node is being drained is not frozen, and cannot wait.
        job.changes().leaving().stream()
                .filter(task -> task.phase() == TaskView.Phase.RUNNING)
                .forEach(task -> claims.add(passOn(task)));
        return (job.changes().first() ? Decision.replace(claims) : Decision.change(claims, List.of()))
                .withCallAgainIn(next);
    }

    private Claim passOn(TaskView task) {
        String group = groupOfNode.getOrDefault(task.runs().get(0).nodes().get(0), "");
        return Claim.move(task.id(), task.spec().ranks() > 1 ? Target.ANY : ring(group));
    }

    private String deal(TaskView task) {
        List<String> allowed = sizes.keySet().stream()
                .filter(name -> Choices.allow(task.spec().requires().group(), name))
                .toList();
        String group = Collections.min(
                allowed.isEmpty() ? sizes.keySet() : allowed,
                Comparator.comparingDouble(name -> dealt.getOrDefault(name, 0.0)));
        dealt.merge(group, (double) task.spec().cpus() / sizes.getOrDefault(group, 1), Double::sum);
        return group;
    }

    private Target ring(String group) {
        return new Target.Ring(group, laps, circulating, queue);
    }
}
