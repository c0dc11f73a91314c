package org.dandori.simulator;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.dandori.engine.live.LiveDomain;
import org.dandori.estimates.Network;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;
import org.dandori.planning.DescribedDomain;
import org.dandori.planning.DomainFile;
import org.dandori.policy.Gpu;
import org.dandori.policy.Node;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;

/**
 * A finished job as a table to simulate: each task's work is the time that it took, times its node's speed.
 *
 * @param domain the nodes that are up or that the job used, all idle
 * @param seconds from the job's first start to its end
 * @param unmeasured how many tasks did not run to success; they count for as long as they ran
 */
public record Replay(
        TaskTable table, int maxRunning, DescribedDomain domain, double seconds, String policy, int unmeasured) {

    /** @throws InputException if the job has not ended */
    public static Replay of(
            JobSummary job, JobSpec spec, List<Task> tasks, List<TaskStatus> statuses, List<NodeStatus> nodes) {
        if (!job.state().ended()) {
            throw new InputException("job " + job.id() + " has not ended, so its run times are not all known");
        }
        Map<String, Double> speeds = new HashMap<>();
        nodes.forEach(node -> speeds.put(node.name(), node.speed()));
        Set<String> used = new HashSet<>();
        List<Task> measured = new ArrayList<>();
        int unmeasured = 0;
        for (TaskStatus status : statuses) {
            double work = 0;
            for (Attempt attempt : status.attempts()) {
                Ending ending = attempt.ending();
                // What an attempt saved, its successor did not have to do.
                if (ending != null && (ending.kind() == Ending.Kind.SAVED || attempt.equals(status.lastAttempt()))) {
                    work += ending.seconds()
                            * attempt.nodes().stream()
                                    .mapToDouble(node -> speeds.getOrDefault(node, 1.0))
                                    .min()
                                    .orElse(1);
                    used.addAll(attempt.nodes());
                }
            }
            unmeasured += status.state() == State.DONE && !status.reused() ? 0 : 1;
            Task task = tasks.get(status.index());
            measured.add(
                    task.toBuilder().work(work).secondsOn(Map.of()).timeout(0).build());
        }
        return new Replay(
                new TaskTable(spec.name(), null, measured, spec.files()),
                spec.maxRunning(),
                domain(nodes.stream()
                        .filter(node -> node.up() || used.contains(node.name()))
                        .toList()),
                job.started() > 0 ? job.ended() - job.started() : 0,
                job.policyUsed(),
                unmeasured);
    }

    /** The nodes as they are when idle. */
    public static DescribedDomain domain(List<NodeStatus> statuses) {
        List<Node> nodes = new ArrayList<>();
        Map<String, Double> bandwidths = new HashMap<>();
        for (NodeStatus status : statuses) {
            nodes.add(idle(LiveDomain.node(status), status.name()));
            if (status.sample().bandwidth() > 0) {
                bandwidths.put(status.name(), status.sample().bandwidth());
            }
        }
        return new DescribedDomain(nodes, bandwidths, List.of(), new Network().prefetches());
    }

    /** The domain with so many more nodes like the one named. */
    public static DescribedDomain enlarged(DescribedDomain domain, String name, int count) {
        Set<String> names = domain.nodes().stream().map(Node::name).collect(Collectors.toCollection(TreeSet::new));
        Node model = domain.nodes().stream()
                .filter(node -> node.name().equals(name))
                .findFirst()
                .orElseThrow(() ->
                        new InputException("there is no node " + Printable.quote(name) + Nearest.hint(name, names)));
        if (count < 1 || count > DomainFile.MOST_NODES - names.size()) {
            throw new InputException("add at least one node, and up to " + DomainFile.MOST_NODES + " in all");
        }
        List<Node> nodes = new ArrayList<>(domain.nodes());
        Map<String, Double> bandwidths = new HashMap<>(domain.bandwidths());
        for (int number = 1; nodes.size() < names.size() + count; number++) {
            String twin = name + "+" + number;
            if (!names.contains(twin)) {
                nodes.add(idle(model, twin));
                Optional.ofNullable(bandwidths.get(name)).ifPresent(bandwidth -> bandwidths.put(twin, bandwidth));
            }
        }
        return new DescribedDomain(nodes, bandwidths, domain.links(), domain.prefetches())
                .withResources(domain.resources());
    }

    private static Node idle(Node node, String name) {
        return new Node(
                name,
                node.speed(),
                node.capacity(),
                node.capacity(),
                0,
                true,
                node.group(),
                node.arch(),
                node.os(),
                node.labels(),
                node.gpus().stream().map(Gpu::emptied).toList(),
                node.containers(),
                null);
    }
}
