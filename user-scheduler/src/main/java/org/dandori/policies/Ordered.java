package org.dandori.policies;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.internal.image.ContainerRuntimes;
import org.dandori.policy.Claim;
import org.dandori.policy.Decision;
import org.dandori.policy.JobView;
import org.dandori.policy.Node;
import org.dandori.policy.Policy;
import org.dandori.policy.Target;
import org.dandori.policy.TaskView;
import org.dandori.table.Task;

/**
 * The task-table method of Amano, Okamoto and Sowa. With room for k tasks it takes the k ready ones of smallest order,
 * and gives the most work the fastest node. Where work or speeds are equal, the most memory gets the largest node.
 */
final class Ordered implements Policy {
    /** Measured speeds are never exactly equal; those within this factor of each other count as such. */
    private static final double SAME_SPEED = 1.03;

    private static final Comparator<TaskView> TABLE_ORDER = Comparator.comparingInt(TaskView::index);
    private static final Comparator<TaskView> LARGEST_FIRST = Comparator.<TaskView>comparingLong(
                    task -> task.spec().memory())
            .thenComparingDouble(task -> task.spec().memoryWeight())
            .reversed();
    private static final Comparator<TaskView> HEAVIEST_FIRST =
            Comparator.<TaskView>comparingDouble(task -> -task.spec().work()).thenComparing(LARGEST_FIRST);

    private final TreeSet<TaskView> ready = new TreeSet<>(
            Comparator.<TaskView>comparingDouble(task -> task.spec().order()).thenComparingInt(TaskView::index));

    @Override
    public Decision decide(JobView job) {
        if (job.changes().first()) {
            ready.clear();
        }
        Stream.concat(job.changes().added().stream(), job.changes().changed().stream())
                .forEach(task -> {
                    ready.remove(task);
                    if (task.phase() == TaskView.Phase.READY) {
                        ready.add(task);
                    }
                });
        long allowed = job.maxRunning()
                - job.running().stream()
                        .filter(task -> task.phase() == TaskView.Phase.RUNNING)
                        .count();
        FreeResources room = new FreeResources(job.nodes());
        Map<TaskView, List<Node>> chosen = new TreeMap<>(TABLE_ORDER);
        List<TaskView> round = new ArrayList<>();
        Set<List<Object>> tooLarge = new HashSet<>();
        List<Claim> claims = new ArrayList<>();
        for (Iterator<TaskView> tasks = ready.iterator();
                tasks.hasNext() && round.size() < allowed && !room.isFull(); ) {
            TaskView task = tasks.next();
            List<Node> nodes = !tooLarge.isEmpty() && tooLarge.contains(shape(task)) ? List.of() : room.take(task);
            if (!nodes.isEmpty()) {
                round.add(task);
                chosen.put(task, nodes);
            } else if (tooLarge.add(shape(task)) && isWide(task) && round.isEmpty()) {
                // Only a claim lets the manager hold a node for a large task that small ones keep passing.
                claims.add(Claim.start(task.id(), Moves.fastest(job, task, job.nodes().stream()), claims.size()));
            }
        }
        Map<TaskView, List<Node>> places = match(job, round, chosen);
        for (TaskView task : round) {
            List<String> names = places.getOrDefault(task, List.of()).stream()
                    .map(Node::name)
                    .distinct()
                    .toList();
            claims.add(Claim.start(task.id(), new Target.Nodes(names), claims.size()));
        }
        return Moves.addTo(Decision.replace(claims), job);
    }

    private static boolean isWide(TaskView task) {
        Task spec = task.spec();
        return spec.cpus() > 1 || spec.ranks() > 1 || spec.exclusive() || spec.memory() > 0 || spec.gpus() > 0;
    }

    private static List<Object> shape(TaskView task) {
        Task spec = task.spec();
        return List.of(
                spec.cpus(),
                spec.memory(),
                spec.gpus(),
                spec.gpuNeeds(),
                spec.ranks(),
                spec.exclusive(),
                spec.requires(),
                ContainerRuntimes.suiting(spec.image()),
                task.barred());
    }

    /** Heaviest on fastest. A task that this crowds out of its only nodes goes first; failing that, first fit stands. */
    private static Map<TaskView, List<Node>> match(JobView job, List<TaskView> round, Map<TaskView, List<Node>> fit) {
        List<TaskView> queue = new ArrayList<>(round);
        queue.sort(HEAVIEST_FIRST);
        for (int tries = 0; tries < Moves.FEW; tries++) {
            FreeResources room = new FreeResources(job.nodes());
            Map<TaskView, List<Node>> places = new TreeMap<>(TABLE_ORDER);
            queue.forEach(task -> places.put(task, room.take(task)));
            if (places.values().stream().noneMatch(List::isEmpty)) {
                List<TaskView> single =
                        queue.stream().filter(task -> task.spec().ranks() == 1).toList();
                Function<TaskView, Node> node =
                        task -> places.getOrDefault(task, List.of()).get(0);
                for (List<TaskView> equal : equallyFast(single, node)) {
                    dealMemory(job, equal, places);
                }
                single.stream()
                        .collect(Collectors.groupingBy(task -> task.spec().work(), TreeMap::new, Collectors.toList()))
                        .values()
                        .forEach(equal -> dealMemory(job, equal, places));
                return places;
            }
            queue.sort(Comparator.comparing(
                    task -> !places.getOrDefault(task, List.of()).isEmpty()));
        }
        return fit;
    }

    private static List<List<TaskView>> equallyFast(List<TaskView> tasks, Function<TaskView, Node> node) {
        List<List<TaskView>> classes = new ArrayList<>();
        double speed = Double.POSITIVE_INFINITY;
        for (TaskView task : tasks.stream()
                .sorted(Comparator.comparingDouble(task -> -FreeResources.speed(node.apply(task))))
                .toList()) {
            if (FreeResources.speed(node.apply(task)) * SAME_SPEED < speed) {
                speed = FreeResources.speed(node.apply(task));
                classes.add(new ArrayList<>());
            }
            classes.get(classes.size() - 1).add(task);
        }
        return classes;
    }

    /** Lets these tasks trade places so that the most memory has the largest node, if everything still fits. */
    private static void dealMemory(JobView job, List<TaskView> equal, Map<TaskView, List<Node>> places) {
        if (equal.stream().allMatch(task -> LARGEST_FIRST.compare(task, equal.get(0)) == 0)) {
            return;
        }
        List<TaskView> tasks = equal.stream().sorted(LARGEST_FIRST).toList();
        List<Node> nodes = tasks.stream()
                .map(task -> places.getOrDefault(task, List.of()).get(0))
                .sorted(Comparator.comparingLong(node -> -node.capacity().memory()))
                .toList();
        Map<TaskView, List<Node>> dealt = new TreeMap<>(TABLE_ORDER);
        dealt.putAll(places);
        for (int i = 0; i < tasks.size(); i++) {
            dealt.put(tasks.get(i), List.of(nodes.get(i)));
        }
        Map<String, Node> left = new HashMap<>();
        job.nodes().forEach(node -> left.put(node.name(), node));
        for (Map.Entry<TaskView, List<Node>> place : dealt.entrySet()) {
            for (Node wanted : place.getValue()) {
                Node node = left.getOrDefault(wanted.name(), wanted);
                if (!place.getKey().canUse(node)
                        || !Moves.hasRoom(node, place.getKey().spec())) {
                    return;
                }
                left.put(node.name(), FreeResources.less(node, place.getKey().spec()));
            }
        }
        places.putAll(dealt);
    }
}
