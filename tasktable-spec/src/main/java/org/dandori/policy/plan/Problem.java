package org.dandori.policy.plan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.ToDoubleFunction;
import org.dandori.policy.Estimates;
import org.dandori.policy.Gpu;
import org.dandori.policy.GpuChoice;
import org.dandori.policy.JobView;
import org.dandori.policy.Node;
import org.dandori.policy.Resources;
import org.dandori.policy.TaskView;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * What is left of a job, in numbers: the tasks that wait, from 0 in table order, and the open nodes, from 0 in the
 * view's order. Times are seconds from now. Use it only during the call that made it.
 */
public final class Problem {
    /** Up to so many run times are asked for once and kept; a larger problem asks each time. */
    public static final int TABLE_LIMIT = 4_000_000;

    /** Means are over all nodes up to so many run times, and beyond that over a sample of at least a few nodes. */
    private static final int AVERAGED_CELLS = 100_000;

    private static final int SAMPLED_NODES = 4;

    private final Estimates estimates;
    private final double now;
    private final int maxRunning;
    private final long cpus;
    private final List<Node> nodes;
    private final List<TaskView> tasks = new ArrayList<>();
    private final List<TaskView> unplaceable = new ArrayList<>();
    private final Occupancy occupancy;
    private @Nullable Table table;
    private final double[] mean;
    private final double[] release;
    private final double[] heldFor;
    private final Resources[] needs;
    private final int[] topological;
    final int[][] before;
    final int[][] after;
    final Data data;

    /**
     * @param data whether moving files takes time
     * @param heldFor for how many more seconds others are taken to hold what they hold of a node; at least as long as
     *     a mean task, whatever this says
     */
    public record Options(boolean data, ToDoubleFunction<Node> heldFor) {
        public static final Options DEFAULT = new Options(true, node -> 0);
    }

    /** Made on first use, since ranking the tasks needs none. Its final field lets threads share it without a lock. */
    private static final class Table {
        final double[] cells;

        Table(double[] cells) {
            this.cells = cells;
        }
    }

    public static Problem of(JobView job) {
        return of(job, job.tasks(), Options.DEFAULT);
    }

    /** Only those of the given tasks that wait. One that depends on a waiting task outside them is unplaceable. */
    public static Problem of(JobView job, List<TaskView> chosen, Options options) {
        return new Problem(job, chosen, options);
    }

    private Problem(JobView job, List<TaskView> chosen, Options options) {
        estimates = job.estimates();
        now = job.now();
        maxRunning = job.maxRunning();
        nodes = job.nodes().stream()
                .filter(node -> node.open() && node.capacity().cpus() > 0)
                .toList();
        cpus = nodes.stream().mapToLong(node -> node.capacity().cpus()).sum();
        occupancy = new Occupancy(job);

        Graph graph = new Graph(job, chosen.stream().filter(TaskView::waits).toList(), occupancy);
        int[] number = graph.number(task -> fits(task, nodes), tasks, unplaceable);
        int size = tasks.size();
        before = new int[size][];
        release = new double[size];
        for (int old = 0; old < number.length; old++) {
            if (number[old] >= 0) {
                int[] list = graph.before[old];
                Arrays.setAll(list, i -> number[list[i]]);
                before[number[old]] = list;
                release[number[old]] = graph.release[old];
            }
        }
        after = Graph.invert(before);
        topological = Graph.sort(before, after);
        needs = new Resources[size];
        Arrays.setAll(
                needs,
                task -> new Resources(
                        spec(task).cpus(), spec(task).memory(), spec(task).gpus()));

        mean = new double[size];
        Arrays.setAll(mean, this::average);
        double typical = Arrays.stream(mean).average().orElse(0);
        heldFor = nodes.stream()
                .mapToDouble(node -> Math.max(typical, options.heldFor().applyAsDouble(node)))
                .toArray();
        data = new Data(job, tasks, nodes, before, occupancy, options.data());
    }

    /** How many tasks wait and can be placed. */
    public int size() {
        return tasks.size();
    }

    public TaskView task(int task) {
        return tasks.get(task);
    }

    public Task spec(int task) {
        return tasks.get(task).spec();
    }

    public List<Node> nodes() {
        return nodes;
    }

    /** The waiting tasks that are left out, because no open node can run them or something they depend on. */
    public List<TaskView> unplaceable() {
        return List.copyOf(unplaceable);
    }

    /**
     * The run time there; infinite where the task cannot run. For a task with several ranks, the node is the slowest
     * that it may use.
     */
    public double seconds(int task, int node) {
        Table known = table;
        if (known == null) {
            long size = (long) size() * nodes.size();
            double[] cells = new double[size <= TABLE_LIMIT ? (int) size : 0];
            Arrays.setAll(cells, cell -> ask(cell / nodes.size(), cell % nodes.size()));
            known = new Table(cells);
            table = known;
        }
        return known.cells.length > 0 ? known.cells[task * nodes.size() + node] : ask(task, node);
    }

    /** The mean over the nodes that can run it; in a large problem, over a sample of them. */
    public double meanSeconds(int task) {
        return mean[task];
    }

    /** As {@link Estimates#spread}. */
    public double spread(int task) {
        return estimates.spread(spec(task));
    }

    /** The mean time that the files from one of its predecessors take from one node to another. */
    public double meanTransfer(int predecessor, int task) {
        return data.meanTransfer(predecessor, task);
    }

    /** Its dependencies that still wait; for those that run, see {@link #release}. */
    public int[] predecessors(int task) {
        return before[task].clone();
    }

    public int[] successors(int task) {
        return after[task].clone();
    }

    /** All tasks, each after its predecessors. */
    public int[] topological() {
        return topological.clone();
    }

    /** When those of its dependencies that already run should have ended. */
    public double release(int task) {
        return release[task];
    }

    /** What one process of the task takes of the node. */
    public Resources need(int task, int node) {
        return spec(task).exclusive() ? nodes.get(node).capacity() : needs[task];
    }

    /** What is taken of the node now, by this job and by others, and until when. */
    public List<Occupancy.Hold> holds(int node) {
        List<Occupancy.Hold> holds = new ArrayList<>(occupancy.own(nodes.get(node)));
        if (occupancy.isShared(nodes.get(node))) {
            holds.add(new Occupancy.Hold(occupancy.others(nodes.get(node)), heldFor[node]));
        }
        return holds;
    }

    public Occupancy occupancy() {
        return occupancy;
    }

    /** Whether the job's own limit on running tasks is tighter than the domain's CPUs. */
    public boolean isLimited() {
        return maxRunning < cpus();
    }

    /** As {@link JobView#maxRunning}. */
    public int maxRunning() {
        return maxRunning;
    }

    /** The view's time that is 0 here. */
    public double now() {
        return now;
    }

    /** The CPUs of all its nodes. */
    public long cpus() {
        return cpus;
    }

    /** Whether any file takes time to move. */
    public boolean movesData() {
        return !data.files.isEmpty();
    }

    /** The files that take time to move, numbered from 0. */
    public List<File> files() {
        return List.copyOf(data.files);
    }

    /** The numbers of the files that the task reads. */
    public int[] inputs(int task) {
        return data.inputs[task].clone();
    }

    /** @param producer the waiting task that writes it, or -1 */
    public record File(String path, long size, int producer) {}

    /** HEFT's upward rank: the mean time from each task's start to the end of the job, with nodes to spare. */
    public double[] upwardRanks() {
        double[] rank = new double[size()];
        for (int i = size() - 1; i >= 0; i--) {
            int task = topological[i];
            for (int next : after[task]) {
                rank[task] = Math.max(rank[task], meanTransfer(task, next) + rank[next]);
            }
            rank[task] += mean[task];
        }
        return rank;
    }

    /** Ties go to the smaller {@code order}, then the larger memory, then the table's order. */
    public Comparator<Integer> highestFirst(double[] priority) {
        return (one, other) -> {
            int result = Double.compare(priority[other], priority[one]);
            if (result == 0) {
                result = Double.compare(spec(one).order(), spec(other).order());
            }
            if (result == 0) {
                result = Long.compare(spec(other).memory(), spec(one).memory());
            }
            if (result == 0) {
                result = Double.compare(spec(other).memoryWeight(), spec(one).memoryWeight());
            }
            return result != 0 ? result : Integer.compare(one, other);
        };
    }

    /** All tasks, each after its predecessors, and otherwise as the comparator prefers. */
    public int[] order(Comparator<Integer> preference) {
        PriorityQueue<Integer> ready = new PriorityQueue<>(preference);
        int[] missing = new int[size()];
        for (int task = 0; task < size(); task++) {
            missing[task] = before[task].length;
            if (missing[task] == 0) {
                ready.add(task);
            }
        }
        int[] order = new int[size()];
        for (int i = 0; i < order.length; i++) {
            order[i] = ready.remove();
            for (int next : after[order[i]]) {
                if (--missing[next] == 0) {
                    ready.add(next);
                }
            }
        }
        return order;
    }

    /** For how long others are taken to hold what they hold of the node. */
    double heldFor(int node) {
        return heldFor[node];
    }

    /** The run time on a node that is described otherwise, such as with only some of its GPUs. */
    double secondsOn(int task, Node node) {
        return estimates.seconds(spec(task), node);
    }

    /** The run time of one process there, for a task with several ranks. */
    double rankSeconds(int task, int node) {
        return task(task).canUse(nodes.get(node))
                ? estimates.seconds(spec(task), nodes.get(node))
                : Double.POSITIVE_INFINITY;
    }

    private double ask(int task, int node) {
        double seconds = rankSeconds(task, node);
        if (spec(task).ranks() == 1 || Double.isInfinite(seconds)) {
            return seconds;
        }
        long room = 0;
        for (int other = 0; other < nodes.size() && room < spec(task).ranks(); other++) {
            room += rankSeconds(task, other) <= seconds ? ranksOn(spec(task), nodes.get(other)) : 0;
        }
        return room >= spec(task).ranks() ? seconds : Double.POSITIVE_INFINITY;
    }

    private double average(int task) {
        int stride = Math.max(1, nodes.size() / Math.max(SAMPLED_NODES, AVERAGED_CELLS / size()));
        double sum = 0;
        int count = 0;
        // The same nodes for every task, so that equal tasks stay equal; further ones only if none of those fits.
        for (int offset = 0; offset < stride && count == 0; offset++) {
            for (int node = offset; node < nodes.size(); node += stride) {
                double seconds = stride == 1 ? seconds(task, node) : ask(task, node);
                if (seconds < Double.POSITIVE_INFINITY) {
                    sum += seconds;
                    count++;
                }
            }
        }
        return sum / count;
    }

    private static boolean fits(TaskView task, List<Node> nodes) {
        long room = 0;
        for (int i = 0; i < nodes.size() && room < task.spec().ranks(); i++) {
            room += task.canUse(nodes.get(i)) ? ranksOn(task.spec(), nodes.get(i)) : 0;
        }
        return room >= task.spec().ranks();
    }

    private static int ranksOn(Task task, Node node) {
        Resources all = node.capacity();
        int ranks = Timeline.times(all.cpus(), all.memory(), Integer.MAX_VALUE, Occupancy.need(task, node));
        return task.gpus() == 0
                ? ranks
                : Math.min(
                        ranks,
                        GpuChoice.count(node.gpus().stream().map(Gpu::emptied).toList(), task));
    }
}
