package org.dandori.policies;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.dandori.policy.Budget;
import org.dandori.policy.Changes;
import org.dandori.policy.Estimates;
import org.dandori.policy.JobView;
import org.dandori.policy.Node;
import org.dandori.policy.Resources;
import org.dandori.policy.TaskView;
import org.dandori.policy.plan.Occupancy;
import org.dandori.table.DataFile;

/** A job as it would be if some of its tasks had been taken off their nodes, and waited for others. */
final class RestartedView implements JobView {
    private final JobView job;
    private final List<TaskView> tasks;
    private final List<Node> nodes;

    private RestartedView(JobView job, List<TaskView> restarted) {
        this.job = job;
        tasks = new ArrayList<>(job.tasks());
        Map<String, Node> byName = new LinkedHashMap<>();
        job.nodes().forEach(node -> byName.put(node.name(), node));
        for (TaskView task : restarted) {
            Set<String> barred = new HashSet<>(task.barred());
            barred.addAll(task.runs().get(0).nodes());
            tasks.set(
                    task.index(),
                    new TaskView(
                            task.index(),
                            task.spec(),
                            TaskView.Phase.READY,
                            task.attempts(),
                            List.of(),
                            barred,
                            false,
                            task.parent()));
            if (task.phase() == TaskView.Phase.RUNNING) {
                byName.computeIfPresent(task.runs().get(0).nodes().get(0), (name, node) -> freed(node, task));
            }
        }
        nodes = List.copyOf(byName.values());
    }

    static JobView of(JobView job, List<TaskView> restarted) {
        return restarted.isEmpty() ? job : new RestartedView(job, restarted);
    }

    /** Its GPUs stay taken, which errs on the safe side. */
    private static Node freed(Node node, TaskView task) {
        Resources held = Occupancy.need(task.spec(), node);
        Resources free = node.free();
        return node.withFree(new Resources(free.cpus() + held.cpus(), free.memory() + held.memory(), free.gpus()));
    }

    @Override
    public String id() {
        return job.id();
    }

    @Override
    public double now() {
        return job.now();
    }

    @Override
    public List<TaskView> tasks() {
        return tasks;
    }

    @Override
    public TaskView task(String id) {
        return tasks.get(job.task(id).index());
    }

    @Override
    public List<TaskView> ready() {
        return tasks.stream()
                .filter(task -> task.phase() == TaskView.Phase.READY)
                .toList();
    }

    @Override
    public List<TaskView> running() {
        return job.running().stream()
                .filter(task -> !tasks.get(task.index()).waits())
                .toList();
    }

    @Override
    public List<Node> nodes() {
        return nodes;
    }

    @Override
    public Changes changes() {
        return job.changes();
    }

    @Override
    public int maxRunning() {
        return job.maxRunning();
    }

    @Override
    public DataFile file(String path) {
        return job.file(path);
    }

    @Override
    public List<JobView> otherJobs() {
        return job.otherJobs();
    }

    @Override
    public Estimates estimates() {
        return job.estimates();
    }

    @Override
    public Budget budget() {
        return job.budget();
    }

    @Override
    public long seed() {
        return job.seed();
    }
}
