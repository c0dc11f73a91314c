package org.dandori.policies;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.dandori.internal.packing.AlikeTasks;
import org.dandori.planning.ListScheduling;
import org.dandori.policy.Budget;
import org.dandori.policy.Changes;
import org.dandori.policy.Claim;
import org.dandori.policy.Decision;
import org.dandori.policy.Forecast;
import org.dandori.policy.Gpu;
import org.dandori.policy.JobView;
import org.dandori.policy.Node;
import org.dandori.policy.Target;
import org.dandori.policy.TaskView;
import org.dandori.policy.plan.Problem;
import org.dandori.policy.plan.Schedule;

/**
 * How {@code auto} runs a job that is too large, or whose tasks are too short or too alike, to plan whole. Every task
 * has a standing claim on any node, the longest path first, so no CPU waits for the scheduler. Only the tasks whose
 * place matters are planned, a window at a time.
 */
final class StreamingMethod {
    /** A task shorter than this is over before a plan for it could be mended. */
    static final double TINY = 0.05;

    private static final int WINDOW = 2000;
    private static final int WINDOW_CELLS = 500_000;
    /** The manager takes a batch of claims in one step, while other users wait. So a live job pauses between them. */
    private static final int BATCH = 8000;

    private static final double BATCH_PAUSE = 0.4;

    private static final int SMALL = 5000;
    private static final double PAUSE = 2;

    private final boolean data;
    private final int[] sorted;
    private final double[] orderAt;
    private final double[] rankAt;
    private final Set<Integer> choosy = new LinkedHashSet<>();
    private final int[] position;
    private final int window;
    private final long cpus;
    private final double typical;
    private final double finish;
    private final OthersUse neighbours = new OthersUse();
    private final Map<Integer, List<String>> pinned = new LinkedHashMap<>();
    private final BitSet early = new BitSet();

    private int fed;
    private double feedAt = Double.NEGATIVE_INFINITY;
    private int repinBelow;
    private double pinnedAt;
    private double repinAt = Double.POSITIVE_INFINITY;

    StreamingMethod(JobView job, Problem problem, boolean data) {
        this.data = data;
        int size = problem.size();
        double[] rank = problem.upwardRanks();
        double[] order = new double[size];
        Arrays.setAll(order, task -> problem.spec(task).order());
        Comparator<Integer> byRank = problem.highestFirst(rank);
        Integer[] tasks = new Integer[size];
        Arrays.setAll(tasks, task -> task);
        Arrays.sort(tasks, (a, b) -> order[a] != order[b] ? Double.compare(order[a], order[b]) : byRank.compare(a, b));

        cpus = problem.cpus();
        double pace = problem.nodes().stream()
                .mapToDouble(node -> 1 / FreeResources.speed(node))
                .average()
                .orElse(1);
        double slowest =
                problem.nodes().stream().mapToDouble(FreeResources::speed).min().orElse(1);
        double fastest =
                problem.nodes().stream().mapToDouble(FreeResources::speed).max().orElse(1);
        double power = problem.nodes().stream()
                .mapToDouble(node -> FreeResources.speed(node) * node.capacity().cpus())
                .sum();
        double seconds = IntStream.range(0, size)
                .mapToDouble(task -> problem.meanSeconds(task)
                        * problem.spec(task).cpus()
                        * problem.spec(task).ranks())
                .sum();
        double usable = power * Math.min(1, (double) problem.maxRunning() / Math.max(1, cpus));
        double spread = size == 0 ? 0 : seconds / pace / usable;
        double path = Arrays.stream(rank).max().orElse(0) / pace / fastest;
        // Beside other jobs it lasts longer, and so fewer of its tasks can hold up its end.
        long ours = problem.nodes().stream()
                .mapToLong(node -> node.capacity().cpus()
                        - problem.occupancy().others(node).cpus())
                .sum();
        double crowding = Math.max(1, (double) Math.min(cpus, problem.maxRunning()) / Math.max(1, ours));
        double roughFinish = Math.max(path, spread * crowding);
        typical = seconds / Math.max(1, size);
        finish =
                job.now() + Math.max(Math.max(spread, path), problem.occupancy().longest());
        window = Math.max(
                16, Math.min(WINDOW, WINDOW_CELLS / Math.max(1, problem.nodes().size())));

        List<TaskView> unplaceable = problem.unplaceable();
        sorted = new int[size + unplaceable.size()];
        orderAt = new double[size];
        rankAt = new double[size];
        position = new int[job.tasks().size()];
        Arrays.fill(position, -1);
        boolean live = job.budget().kind() == Budget.Kind.SLICE;
        boolean unlikeGpus = problem.nodes().stream()
                        .flatMap(node -> node.gpus().stream())
                        .map(Gpu::model)
                        .distinct()
                        .count()
                > 1;
        for (int at = 0; at < sorted.length; at++) {
            sorted[at] = (at < size ? problem.task(tasks[at]) : unplaceable.get(at - size)).index();
            position[sorted[at]] = at;
            if (at < size) {
                int task = tasks[at];
                orderAt[at] = order[task];
                rankAt[at] = rank[task];
                boolean urgent = fastest > 1.1 * slowest
                        && (problem.isLimited() || rank[task] / pace / slowest > 0.5 * roughFinish);
                boolean particular = problem.inputs(task).length > 0
                        || !problem.spec(task).secondsOn().isEmpty();
                boolean choosesGpus = unlikeGpus && problem.spec(task).gpus() > 0;
                if ((choosesGpus || ((urgent || particular) && problem.nodes().size() > 1))
                        && !(live && problem.meanSeconds(task) < TINY)) {
                    choosy.add(sorted[at]);
                }
            }
        }
    }

    /** Whether the claims of the other are what this one's would be. */
    boolean repeats(StreamingMethod other, JobView job) {
        int last = -1;
        for (int index : sorted) {
            if (index >= other.position.length || other.position[index] <= last) {
                return false;
            }
            last = other.position[index];
        }
        return choosy.isEmpty() && other.pinned.isEmpty() && !job.changes().first();
    }

    Forecast forecast() {
        return new Forecast(finish, List.of());
    }

    /** The first claims. A large job gets enough to fill the domain at once, and the rest in the next calls. */
    Decision begin(JobView job) {
        Map<Integer, Claim> claims = new LinkedHashMap<>();
        if (sorted.length > SMALL) {
            for (int at = 0; at < sorted.length && claims.size() < 2 * cpus; at++) {
                TaskView task = job.tasks().get(sorted[at]);
                if (task.phase() == TaskView.Phase.READY) {
                    early.set(at);
                    claims.put(task.index(), Claim.start(task.id(), Target.ANY, at));
                }
            }
        } else {
            feed(job, claims);
        }
        pin(job, claims);
        return Decision.replace(List.copyOf(claims.values()))
                .withForecast(forecast())
                .withCallAgainIn(wait(job));
    }

    Decision carryOn(JobView job) {
        Changes changes = job.changes();
        Map<Integer, Claim> claims = new LinkedHashMap<>();
        for (TaskView task : changes.changed()) {
            if ((!task.waits() || !task.barred().isEmpty()) && pinned.remove(task.index()) != null && task.waits()) {
                claims.put(task.index(), anywhere(job, task.index()));
            }
        }
        for (TaskView task : changes.unclaimed()) {
            claims.put(task.index(), anywhere(job, task.index()));
        }
        feed(job, claims);
        if (changes.nodes()) {
            release(job, claims);
            repinAt = choosy.isEmpty() ? repinAt : Math.min(repinAt, pinnedAt + Math.max(PAUSE, typical / 4));
        }
        if (pinned.size() < repinBelow || job.now() >= repinAt) {
            pin(job, claims);
        }
        return Decision.change(List.copyOf(claims.values()), List.of()).withCallAgainIn(wait(job));
    }

    private double wait(JobView job) {
        double next = fed < sorted.length ? Math.min(feedAt, repinAt) : repinAt;
        return fed < sorted.length && next <= job.now() ? 0 : Math.max(0, next - job.now()) + 1e-6;
    }

    private void feed(JobView job, Map<Integer, Claim> claims) {
        if (job.now() < feedAt) {
            return;
        }
        feedAt = job.now() + (job.budget().kind() == Budget.Kind.SLICE ? BATCH_PAUSE : 0);
        for (int end = Math.min(sorted.length, fed + BATCH); fed < end; fed++) {
            TaskView task = job.tasks().get(sorted[fed]);
            if (task.waits() && !early.get(fed) && !pinned.containsKey(task.index())) {
                claims.put(task.index(), Claim.start(task.id(), Target.ANY, fed));
            }
        }
    }

    /** Lets the tasks that are tied to a node that has closed or gone go anywhere, until the window is next planned. */
    private void release(JobView job, Map<Integer, Claim> claims) {
        if (pinned.isEmpty()) {
            return;
        }
        Set<String> open =
                job.nodes().stream().filter(Node::open).map(Node::name).collect(Collectors.toSet());
        pinned.entrySet().removeIf(pin -> {
            boolean lost = !open.containsAll(pin.getValue());
            if (lost) {
                claims.put(pin.getKey(), anywhere(job, pin.getKey()));
            }
            return lost;
        });
    }

    private Claim anywhere(JobView job, int index) {
        TaskView task = job.tasks().get(index);
        return Claim.start(task.id(), Target.ANY, position(job, task));
    }

    /** Plans the next of the tasks whose place matters, and ties each to its node. */
    private void pin(JobView job, Map<Integer, Claim> claims) {
        List<TaskView> next = new ArrayList<>();
        for (Iterator<Integer> all = choosy.iterator(); all.hasNext() && next.size() < window; ) {
            TaskView task = job.tasks().get(all.next());
            if (task.waits()) {
                next.add(task);
            } else {
                all.remove();
            }
        }
        for (int index : pinned.keySet()) {
            claims.put(index, anywhere(job, index));
        }
        pinned.clear();
        repinBelow = 0;
        pinnedAt = job.now();
        repinAt = next.isEmpty() ? Double.POSITIVE_INFINITY : job.now() + Math.max(PAUSE, 4 * typical);
        if (next.isEmpty()) {
            return;
        }
        neighbours.look(job);
        Problem problem = Problem.of(job, next, neighbours.options(job, data));
        Schedule plan = ListScheduling.earliestFinish(problem, problem.order(Comparator.naturalOrder()));
        for (int task = 0; task < problem.size(); task++) {
            TaskView view = problem.task(task);
            Target nodes =
                    new Target.Nodes(plan.nodeNames(task).stream().distinct().toList());
            claims.put(
                    view.index(),
                    Claim.start(view.id(), nodes, position[view.index()]).onGpuModel(plan.gpuModel(task)));
            pinned.put(view.index(), plan.nodeNames(task));
        }
        repinBelow = choosy.size() > next.size() ? pinned.size() / 2 : 0;
    }

    /** Its own, or for a task that came later, just after those of at least its length. */
    private double position(JobView job, TaskView task) {
        if (task.index() < position.length && position[task.index()] >= 0) {
            return position[task.index()];
        }
        int last = position.length - 1;
        if (task.index() > last
                && last >= 0
                && position[last] >= 0
                && !task.spec().values().isEmpty()
                && AlikeTasks.areAlike(job.tasks().get(last).spec(), task.spec())) {
            // More of a sweep, which keeps its order.
            return position[last] + 0.5 + task.index() * 1e-8;
        }
        double order = task.spec().order();
        double seconds = job.nodes().stream()
                .limit(Moves.FEW)
                .mapToDouble(node -> job.estimates().seconds(task.spec(), node))
                .average()
                .orElse(0);
        int low = 0;
        for (int high = rankAt.length; low < high; ) {
            int middle = (low + high) >>> 1;
            if (orderAt[middle] < order || (orderAt[middle] == order && rankAt[middle] >= seconds)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return Math.max(0, low - 0.5) + task.index() * 1e-8;
    }
}
