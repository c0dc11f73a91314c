package org.dandori.policy.plan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.dandori.policy.JobView;
import org.dandori.policy.Node;
import org.dandori.policy.Resources;
import org.dandori.policy.TaskView;
import org.dandori.table.Task;

/** Who holds what on the nodes now, and for how much longer the job's own tasks are likely to. */
public final class Occupancy {
    /** A task that has outrun its estimate is taken to need this part of its time so far again. */
    private static final double OVERRUN = 0.25;
    /** But at most so many times as long as it is late: live, every task is a moment late before it ends. */
    private static final double LATENESS = 2;

    private static final Resources NOTHING = new Resources(0, 0, 0);

    private final Map<String, Node> nodes = new HashMap<>();
    private final Map<String, List<Hold>> holds = new HashMap<>();
    private final Map<String, List<GpuHold>> gpuHolds = new HashMap<>();
    private final Map<String, Double> remaining = new HashMap<>();
    private final List<Double> counted = new ArrayList<>();

    /** Resources that come free in so many seconds. */
    public record Hold(Resources resources, double seconds) {}

    /** One process's GPUs, which come free in so many seconds. */
    record GpuHold(Task task, List<Integer> places, double seconds) {}

    public Occupancy(JobView job) {
        job.nodes().forEach(node -> nodes.put(node.name(), node));
        for (TaskView task : job.running()) {
            double left = Double.POSITIVE_INFINITY;
            for (TaskView.Run run : task.runs()) {
                double whole = seconds(job, task.spec(), run);
                double elapsed = run.elapsed(job.now());
                left = Math.min(
                        left,
                        elapsed <= whole ? whole - elapsed : Math.min(OVERRUN * elapsed, LATENESS * (elapsed - whole)));
            }
            if (task.runs().isEmpty()) {
                continue;
            }
            remaining.put(task.id(), left);
            if (task.phase() != TaskView.Phase.RUNNING) {
                // What it keeps shows as held by others, which is right: nobody knows for how long.
                continue;
            }
            counted.add(left);
            for (TaskView.Run run : task.runs()) {
                for (int rank = 0; rank < run.nodes().size(); rank++) {
                    String name = run.nodes().get(rank);
                    Node node = nodes.get(name);
                    if (task.spec().gpus() > 0) {
                        gpuHolds.computeIfAbsent(name, key -> new ArrayList<>())
                                .add(new GpuHold(task.spec(), run.gpusOf(rank), left));
                    }
                    if (node != null) {
                        holds.computeIfAbsent(name, key -> new ArrayList<>())
                                .add(new Hold(need(task.spec(), node), left));
                    }
                }
            }
        }
    }

    /** What one process of the task takes of the node. */
    public static Resources need(Task task, Node node) {
        return task.exclusive() ? node.capacity() : new Resources(task.cpus(), task.memory(), task.gpus());
    }

    /** The estimate for a whole attempt, which its slowest node decides. */
    public double seconds(JobView job, Task task, TaskView.Run run) {
        double seconds = 0;
        for (int rank = 0; rank < run.nodes().size(); rank++) {
            Node node = nodes.get(run.nodes().get(rank));
            seconds =
                    Math.max(seconds, node == null ? 0 : job.estimates().seconds(task, node.onGpus(run.gpusOf(rank))));
        }
        return seconds;
    }

    /** Seconds until a task that is on a node should end; 0 for any other. */
    public double remaining(String task) {
        return remaining.getOrDefault(task, 0.0);
    }

    /** Seconds until the last task that is on a node should end. */
    public double longest() {
        return remaining.values().stream().mapToDouble(left -> left).max().orElse(0);
    }

    /** What the job's running tasks hold there. */
    public List<Hold> own(Node node) {
        return holds.getOrDefault(node.name(), List.of());
    }

    List<GpuHold> ownGpus(Node node) {
        return gpuHolds.getOrDefault(node.name(), List.of());
    }

    /** What everything else holds there: other users' tasks, other jobs' and frozen ones. */
    public Resources others(Node node) {
        int cpus = node.capacity().cpus() - node.free().cpus();
        long memory = node.capacity().memory() - node.free().memory();
        int gpus = node.capacity().gpus() - node.free().gpus();
        for (Hold hold : own(node)) {
            cpus -= hold.resources().cpus();
            memory -= hold.resources().memory();
            gpus -= hold.resources().gpus();
        }
        return cpus <= 0 && memory <= 0 && gpus <= 0
                ? NOTHING
                : new Resources(Math.max(0, cpus), Math.max(0, memory), Math.max(0, gpus));
    }

    /** Whether anything but the job's running tasks takes a part of the node. */
    public boolean isShared(Node node) {
        return !others(node).equals(NOTHING);
    }

    /** The seconds left of each task that counts against the job's limit. */
    List<Double> counted() {
        return counted;
    }
}
