package org.dandori.policy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.stream.IntStream;
import org.dandori.table.DataFile;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;

/** A view made of plain values, for planning a table that is not running and for testing a policy. */
public final class Snapshot implements JobView {
    private static final DataFile UNKNOWN = new DataFile(0, List.of(), false);

    private final TaskTable table;
    private final List<TaskView> tasks;
    private final Map<String, TaskView> byId = new HashMap<>();
    private final List<Node> nodes;
    private final Changes changes;
    private final double now;
    private final Settings settings;

    /** What stays the same from one moment to the next. */
    public record Settings(Estimates estimates, Budget budget, long seed, int maxRunning) {}

    private Snapshot(
            TaskTable table, List<TaskView> tasks, List<Node> nodes, Changes changes, double now, Settings settings) {
        this.table = table;
        this.tasks = List.copyOf(tasks);
        this.nodes = List.copyOf(nodes);
        this.changes = changes;
        this.now = now;
        this.settings = settings;
        tasks.forEach(task -> byId.put(task.id(), task));
    }

    /** The table at time 0, with nothing started. */
    public static Snapshot of(TaskTable table, List<Node> nodes, Settings settings) {
        List<TaskView> tasks = IntStream.range(0, table.tasks().size())
                .mapToObj(index -> {
                    Task task = table.tasks().get(index);
                    return TaskView.fresh(index, task, task.after().isEmpty());
                })
                .toList();
        return new Snapshot(table, tasks, nodes, Changes.first(tasks), 0, settings);
    }

    /** A later moment, with these tasks changed or added and the nodes as given. */
    public Snapshot later(double time, List<TaskView> different, List<Node> nodesNow) {
        List<TaskView> all = new ArrayList<>(tasks);
        List<TaskView> added =
                different.stream().filter(task -> task.index() >= tasks.size()).toList();
        List<TaskView> changed =
                different.stream().filter(task -> task.index() < tasks.size()).toList();
        changed.forEach(task -> all.set(task.index(), task));
        all.addAll(added);
        boolean otherNodes = !emptied(nodes).equals(emptied(nodesNow));
        return new Snapshot(
                table, all, nodesNow, new Changes(false, added, changed, otherNodes, false), time, settings);
    }

    private static List<Node> emptied(List<Node> nodes) {
        return nodes.stream().map(node -> node.withFree(node.capacity())).toList();
    }

    @Override
    public String id() {
        return table.name();
    }

    @Override
    public double now() {
        return now;
    }

    @Override
    public List<TaskView> tasks() {
        return tasks;
    }

    @Override
    public TaskView task(String id) {
        TaskView task = byId.get(id);
        if (task == null) {
            throw new NoSuchElementException("the job has no task " + id);
        }
        return task;
    }

    @Override
    public List<TaskView> ready() {
        return tasks.stream()
                .filter(task -> task.phase() == TaskView.Phase.READY)
                .toList();
    }

    @Override
    public List<TaskView> running() {
        return tasks.stream()
                .filter(task -> !task.ended() && !task.runs().isEmpty())
                .toList();
    }

    @Override
    public List<Node> nodes() {
        return nodes;
    }

    @Override
    public Changes changes() {
        return changes;
    }

    @Override
    public int maxRunning() {
        return settings.maxRunning();
    }

    @Override
    public DataFile file(String path) {
        return table.files().getOrDefault(path, UNKNOWN);
    }

    @Override
    public List<JobView> otherJobs() {
        return List.of();
    }

    @Override
    public Estimates estimates() {
        return settings.estimates();
    }

    @Override
    public Budget budget() {
        return settings.budget();
    }

    @Override
    public long seed() {
        return settings.seed();
    }
}
