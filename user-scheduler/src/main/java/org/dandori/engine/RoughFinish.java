package org.dandori.engine;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import org.dandori.policy.GpuChoice;
import org.dandori.policy.JobView;
import org.dandori.policy.Node;
import org.dandori.policy.TaskView;
import org.dandori.table.Task;

/** A rough finish for a job whose policy gives none: each task takes the CPUs that are free first. */
final class RoughFinish {
    /** With more tasks to go, their order hardly matters and a sample of them is enough. */
    private static final int MOST_IN_DETAIL = 2000;

    private static final int SAMPLE = 500;

    private final JobView job;
    private final PriorityQueue<Cpu> cpus = new PriorityQueue<>(Comparator.comparingDouble(Cpu::free)
            .thenComparingDouble(cpu -> -cpu.node().speed()));
    private final Map<String, Double> ends = new HashMap<>();

    private record Cpu(Node node, double free) {}

    private record Start(TaskView task, double ready) {}

    private RoughFinish(JobView job) {
        this.job = job;
    }

    /**
     * On the job's clock; not a number if no node takes its tasks.
     *
     * @param hidden how many more there are like its last
     */
    static double finish(JobView job, int hidden) {
        return new RoughFinish(job).finish(hidden);
    }

    /** Without that, the job ends only after someone has added or resumed a node. */
    static boolean everyTaskHasANode(JobView job) {
        // Tasks come in long runs of their like, so the node that took the last is nearly always the answer.
        Node last = null;
        for (TaskView task : job.tasks()) {
            if (task.waits() && (last == null || !task.canUse(last))) {
                last = job.nodes().stream().filter(task::canUse).findFirst().orElse(null);
                if (last == null) {
                    return false;
                }
            }
        }
        return true;
    }

    private double finish(int hidden) {
        gatherCpus();
        List<TaskView> waiting = job.tasks().stream().filter(TaskView::waits).toList();
        if (cpus.isEmpty()) {
            return Double.NaN;
        }
        double last = waiting.size() > MOST_IN_DETAIL ? inBulk(waiting, hidden) : inDetail(waiting);
        return ends.values().stream().reduce(last, Math::max);
    }

    private void gatherCpus() {
        Map<String, Node> byName = new HashMap<>();
        job.nodes().forEach(node -> byName.put(node.name(), node));
        for (TaskView task : job.running()) {
            TaskView.Run run = task.runs().get(0);
            Node node = byName.get(run.nodes().get(0));
            if (node != null) {
                double expected = job.estimates().seconds(task.spec(), node.onGpus(run.gpusOf(0)));
                // An overdue task is given a little longer, in proportion to how long it has run.
                double end = Math.max(run.start() + run.idle() + expected, job.now() + (job.now() - run.start()) / 10);
                ends.put(task.id(), end);
                cpus.addAll(Collections.nCopies(width(task.spec(), node), new Cpu(node, end)));
            }
        }
        for (Node node : job.nodes()) {
            if (node.open()) {
                cpus.addAll(Collections.nCopies(Math.max(0, node.free().cpus()), new Cpu(node, job.now())));
            }
        }
    }

    /** The CPUs that a task keeps from others, by its memory, its GPUs and by {@code -j} too. */
    private int width(Task task, Node node) {
        int all = node.capacity().cpus();
        long byMemory = task.memory() <= 0 ? all : Math.max(1, node.capacity().memory() / task.memory());
        long byGpus = task.gpus() == 0 || node.gpus().isEmpty()
                ? all
                : Math.max(1, GpuChoice.count(node.withFree(node.capacity()).gpus(), task));
        return (task.exclusive() ? all : (int) Math.max(task.cpus(), all / Math.min(byMemory, byGpus))) * task.ranks();
    }

    private double inBulk(List<TaskView> waiting, int hidden) {
        Node typical = cpus.element().node();
        Task last = job.tasks().get(job.tasks().size() - 1).spec();
        double seconds = hidden == 0 ? 0 : hidden * job.estimates().seconds(last, typical);
        double cpuSeconds = seconds * width(last, typical);
        for (int i = 0; i < SAMPLE; i++) {
            Task task = waiting.get((int) ((long) i * waiting.size() / SAMPLE)).spec();
            double each = job.estimates().seconds(task, typical) * waiting.size() / SAMPLE;
            seconds += each;
            cpuSeconds += each * width(task, typical);
        }
        double pace = cpus.stream().mapToDouble(cpu -> pace(cpu.node())).sum() / pace(typical);
        return job.now() + Math.max(cpuSeconds / pace, seconds / job.maxRunning() * cpus.size() / pace);
    }

    private static double pace(Node node) {
        return node.speed() * node.share();
    }

    private double inDetail(List<TaskView> waiting) {
        Map<String, List<TaskView>> dependents = new HashMap<>();
        Map<String, Integer> unmet = new HashMap<>();
        PriorityQueue<Start> starts = new PriorityQueue<>(Comparator.comparingDouble(Start::ready)
                .thenComparingInt(start -> start.task().index()));
        for (TaskView task : waiting) {
            for (String before : task.spec().after()) {
                if (job.task(before).waits()) {
                    dependents.computeIfAbsent(before, id -> new ArrayList<>()).add(task);
                    unmet.merge(task.id(), 1, Integer::sum);
                }
            }
            if (!unmet.containsKey(task.id())) {
                starts.add(start(task));
            }
        }
        PriorityQueue<Double> turns = new PriorityQueue<>(ends.values());
        while (!starts.isEmpty()) {
            Start next = starts.remove();
            double end = run(next, turns.size() >= job.maxRunning() ? turns.remove() : job.now());
            ends.put(next.task().id(), end);
            turns.add(end);
            for (TaskView dependent : dependents.getOrDefault(next.task().id(), List.of())) {
                if (unmet.merge(dependent.id(), -1, Integer::sum) == 0) {
                    starts.add(start(dependent));
                }
            }
        }
        return job.now();
    }

    private Start start(TaskView task) {
        double ready = job.now();
        for (String before : task.spec().after()) {
            ready = Math.max(ready, ends.getOrDefault(before, ready));
        }
        return new Start(task, ready);
    }

    private double run(Start start, double turn) {
        Task task = start.task().spec();
        Node node = cpus.element().node();
        List<Cpu> taken = new ArrayList<>();
        while (taken.size() < width(task, node) && !cpus.isEmpty()) {
            taken.add(cpus.remove());
        }
        double begin = Math.max(
                Math.max(start.ready(), turn), taken.get(taken.size() - 1).free());
        double end = begin + job.estimates().seconds(task, node);
        taken.forEach(cpu -> cpus.add(new Cpu(cpu.node(), end)));
        return end;
    }
}
