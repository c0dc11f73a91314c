package org.dandori.policies;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dandori.policy.Claim;
import org.dandori.policy.Decision;
import org.dandori.policy.JobView;
import org.dandori.policy.Node;
import org.dandori.policy.Parameters;
import org.dandori.policy.Policy;
import org.dandori.policy.Resources;
import org.dandori.policy.Target;
import org.dandori.policy.TaskView;
import org.dandori.policy.plan.Occupancy;

/**
 * For iterative master-worker programs, after the outline of DUSA (Li, Zhen and Zhou). It works through the user's jobs
 * by layers, takes each task's mean time in earlier iterations, starts the longest first, and uses the fewest workers
 * that keep the iteration's length within the slack, leaving the rest to others.
 */
final class Adaptive implements Policy {
    private static final int MOST_TRIALS = 64;

    private final double slack;
    private final Iterations iterations = new Iterations();
    private final Map<Integer, Double> work = new HashMap<>();
    private final TreeSet<Queued> ready = new TreeSet<>(Comparator.comparingInt(Queued::layer)
            .thenComparingDouble(task -> -task.work())
            .thenComparingInt(Queued::index));

    /** The CPUs that this iteration may use, by node. */
    private Map<String, Integer> crew = Map.of();

    private int readyAtChoice;
    private int arrivedSinceChoice;

    private record Queued(int layer, double work, int index) {}

    Adaptive(Parameters parameters) {
        slack = parameters.number("slack", 0.03, 0, 10);
    }

    @Override
    public Decision decide(JobView job) {
        iterations.update(job);
        Stream.concat(job.changes().added().stream(), job.changes().changed().stream())
                .forEach(task -> queue(job, task));
        if (job.changes().nodes() || 8 * arrivedSinceChoice > readyAtChoice) {
            crew = choose(job);
            readyAtChoice = ready.size();
            arrivedSinceChoice = 0;
        }
        Map<String, Integer> left = new HashMap<>(crew);
        List<TaskView> running =
                job.running().stream().filter(Adaptive::computes).toList();
        for (TaskView task : running) {
            task.runs()
                    .forEach(run -> run.nodes()
                            .forEach(node -> left.merge(node, -task.spec().cpus(), Integer::sum)));
        }
        FreeResources room = new FreeResources(job.nodes().stream()
                .map(node -> node.withFree(new Resources(
                        Math.min(node.free().cpus(), left.getOrDefault(node.name(), 0)),
                        node.free().memory(),
                        node.free().gpus())))
                .toList());
        List<Claim> claims = new ArrayList<>();
        int misses = 0;
        for (Iterator<Queued> tasks = ready.iterator();
                tasks.hasNext() && misses < Moves.FEW && running.size() + claims.size() - misses < job.maxRunning(); ) {
            TaskView task = job.tasks().get(tasks.next().index());
            List<Node> nodes = room.take(task);
            if (!nodes.isEmpty()) {
                Target target = new Target.Nodes(
                        nodes.stream().map(Node::name).distinct().toList());
                claims.add(Claim.start(task.id(), target, claims.size()));
            } else if (room.isFull() && !(running.isEmpty() && claims.isEmpty())) {
                break;
            } else {
                // The crew cannot run it, or others have taken the crew: it may go anywhere rather than wait.
                claims.add(Claim.start(task.id(), Moves.fastest(job, task, job.nodes().stream()), claims.size()));
                misses++;
            }
        }
        return Moves.addTo(Decision.replace(claims), job);
    }

    private void queue(JobView job, TaskView task) {
        Double old = work.remove(task.index());
        if (old != null) {
            ready.remove(new Queued(iterations.layer(task), old, task.index()));
        }
        if (task.phase() == TaskView.Phase.READY) {
            double expected = expected(job, task);
            work.put(task.index(), expected);
            ready.add(new Queued(iterations.layer(task), expected, task.index()));
            arrivedSinceChoice += old == null ? 1 : 0;
        }
    }

    /** Seconds at speed 1. */
    private double expected(JobView job, TaskView task) {
        return iterations.meanWork(task).orElseGet(() -> estimated(job, task));
    }

    private static double estimated(JobView job, TaskView task) {
        return job.nodes().stream()
                .limit(1)
                .mapToDouble(node -> job.estimates().seconds(task.spec(), node) * FreeResources.speed(node))
                .sum();
    }

    private static boolean computes(TaskView task) {
        return task.phase() == TaskView.Phase.RUNNING;
    }

    /** The fewest of the fastest CPUs on which all that the user has ready ends nearly as soon as on any number. */
    private Map<String, Integer> choose(JobView job) {
        List<Double> layer = new ArrayList<>(work.values());
        // A master that has not begun to wait yet is no part of its iteration, but its CPU is taken all the same.
        int masters = 0;
        for (TaskView task : job.running()) {
            if (computes(task) && iterations.hasChildren(task)) {
                masters += task.spec().cpus();
            } else if (computes(task)) {
                layer.add(expected(job, task));
            }
        }
        for (JobView other : job.otherJobs()) {
            Stream.concat(other.ready().stream(), other.running().stream().filter(Adaptive::computes))
                    .forEach(task -> layer.add(estimated(other, task)));
        }
        layer.sort(Comparator.reverseOrder());
        Occupancy occupancy = new Occupancy(job);
        List<Node> cpus = job.nodes().stream()
                .filter(Node::open)
                .sorted(Comparator.comparingDouble(node -> -FreeResources.speed(node)))
                .flatMap(node -> Collections.nCopies(
                        Math.max(
                                0,
                                node.capacity().cpus()
                                        - (job.otherJobs().isEmpty()
                                                ? occupancy.others(node).cpus()
                                                : 0)),
                        node)
                        .stream())
                .toList();
        int most = Math.min(cpus.size(), layer.size());
        TreeMap<Integer, Double> lengths = new TreeMap<>();
        for (int count = most; count > 0; count -= 1 + most / MOST_TRIALS) {
            lengths.put(count, length(layer, cpus.subList(0, count)));
        }
        double shortest =
                lengths.values().stream().mapToDouble(length -> length).min().orElse(0);
        // Until the tasks have been timed, a choice of fewer workers would be a guess.
        boolean known = ready.stream()
                .allMatch(task ->
                        iterations.meanWork(job.tasks().get(task.index())).isPresent());
        int count = lengths.entrySet().stream()
                .filter(entry -> known && entry.getValue() <= shortest * (1 + slack))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(cpus.size());
        Map<String, Integer> chosen = new HashMap<>();
        cpus.stream().limit(Math.max(count, masters + 1L)).forEach(node -> chosen.merge(node.name(), 1, Integer::sum));
        return chosen;
    }

    /** The length of the layer when each task, longest first, goes to the CPU that is free first. */
    private static double length(List<Double> layer, List<Node> cpus) {
        double[] free = new double[cpus.size()];
        PriorityQueue<Integer> next = new PriorityQueue<>(
                Comparator.<Integer>comparingDouble(cpu -> free[cpu]).thenComparingInt(cpu -> cpu));
        IntStream.range(0, free.length).forEach(next::add);
        for (double each : layer) {
            int cpu = next.remove();
            free[cpu] += each / FreeResources.speed(cpus.get(cpu));
            next.add(cpu);
        }
        return Arrays.stream(free).max().orElse(0);
    }
}
