package org.dandori.policies;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.dandori.policy.JobView;
import org.dandori.policy.TaskView;

/**
 * Recognises the same task in each iteration of a job, and keeps its mean time. An iteration is a layer of the graph, or
 * the tasks that one parent adds before they have all ended; its n-th task of a kind is the last one's n-th again.
 */
final class Iterations {
    private final List<Integer> layers = new ArrayList<>();
    private final List<Role> roles = new ArrayList<>();
    private final Map<List<Object>, Integer> seen = new HashMap<>();
    private final Map<Role, Mean> means = new HashMap<>();
    private final Map<String, Iteration> latestByParent = new HashMap<>();
    private final BitSet ended = new BitSet();

    private record Role(String kind, int ordinal) {}

    private record Mean(double sum, int count) {}

    /** A parent's latest iteration, and how many of its tasks have not ended. */
    private record Iteration(int number, int open) {}

    void update(JobView job) {
        job.changes().changed().forEach(task -> end(job, task));
        List<TaskView> added = job.changes().added().stream()
                .filter(task -> task.index() >= roles.size())
                .toList();
        layers.addAll(Collections.nCopies(added.size(), -1));
        for (TaskView task : added) {
            int number = 0;
            String parent = task.parent();
            if (parent != null) {
                Iteration last = latestByParent.getOrDefault(parent, new Iteration(0, 0));
                number = last.number() + (last.open() == 0 ? 1 : 0);
                latestByParent.put(parent, new Iteration(number, last.open() + 1));
            }
            List<Object> iteration = List.of(
                    String.valueOf(parent),
                    number,
                    depth(job, task),
                    task.spec().kind());
            roles.add(new Role(task.spec().kind(), seen.merge(iteration, 1, Integer::sum)));
            end(job, task);
        }
    }

    int layer(TaskView task) {
        return layers.get(task.index());
    }

    boolean hasChildren(TaskView task) {
        return latestByParent.containsKey(task.id());
    }

    /** Seconds at speed 1, if its like has run before. */
    OptionalDouble meanWork(TaskView task) {
        Mean mean = means.get(roles.get(task.index()));
        return mean == null ? OptionalDouble.empty() : OptionalDouble.of(mean.sum() / mean.count());
    }

    private void end(JobView job, TaskView task) {
        if (!task.ended() || ended.get(task.index())) {
            return;
        }
        ended.set(task.index());
        if (task.parent() != null) {
            latestByParent.computeIfPresent(
                    task.parent(), (id, children) -> new Iteration(children.number(), children.open() - 1));
        }
        if (task.phase() == TaskView.Phase.DONE && !task.runs().isEmpty()) {
            TaskView.Run run = task.runs().get(0);
            job.nodes().stream()
                    .filter(node -> run.nodes().contains(node.name()))
                    .mapToDouble(FreeResources::speed)
                    .min()
                    .ifPresent(speed -> means.merge(
                            roles.get(task.index()),
                            new Mean(run.seconds() * speed, 1),
                            (one, other) -> new Mean(one.sum() + other.sum(), one.count() + 1)));
        }
    }

    /** With a stack of its own, since a chain of dependencies can be as long as the job. */
    private int depth(JobView job, TaskView task) {
        Deque<TaskView> open = new ArrayDeque<>(List.of(task));
        while (!open.isEmpty()) {
            TaskView top = open.element();
            int before = open.size();
            int depth = 0;
            for (String id : layer(top) < 0 ? top.spec().after() : List.<String>of()) {
                TaskView earlier = job.task(id);
                depth = Math.max(depth, layer(earlier) + 1);
                if (layer(earlier) < 0) {
                    open.push(earlier);
                }
            }
            if (open.size() == before) {
                layers.set(open.pop().index(), Math.max(depth, layer(top)));
            }
        }
        return layer(task);
    }
}
