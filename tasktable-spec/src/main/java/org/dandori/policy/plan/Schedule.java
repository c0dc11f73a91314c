package org.dandori.policy.plan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.dandori.policy.Closure;
import org.dandori.policy.Decision;
import org.dandori.policy.Forecast;
import org.dandori.policy.Node;
import org.dandori.policy.Resources;

/**
 * A plan in the making. Tasks are placed one at a time, each after its predecessors, into the first gap that has the
 * CPUs, memory and GPUs for it once its inputs have arrived. Running tasks, other users' and the job's limit count.
 */
public final class Schedule {
    private static final Resources ONE = new Resources(1, 0, 0);
    private static final GpuTimelines.Option NO_GPUS = new GpuTimelines.Option(List.of(), 0, "");

    private final Problem problem;
    private final Timeline[] timelines;
    private final List<List<Occupancy.Hold>> holds;
    private final GpuTimelines gpus;
    private final Timeline slots;
    private final boolean limited;
    private final Transfers transfers;
    private final int[][] outputs;
    private final BitSet ready = new BitSet();
    private final int[] missing;
    private final int[] node;
    private final int[] sequence;
    private final double[] unblocked;
    private final double[] start;
    private final double[] finish;
    private final Map<Integer, int[]> gangs = new HashMap<>();
    private final Map<Integer, String> gpuModels = new HashMap<>();
    private final Map<Integer, List<String>> modelsTaken = new HashMap<>();
    private final double running;
    private int placed;
    private double makespan;

    // What the last call of find() worked out besides the finish.
    private double foundStart;
    private int[] foundGang = new int[0];
    private GpuTimelines.Option foundGpus = NO_GPUS;

    public Schedule(Problem problem) {
        this.problem = problem;
        int size = problem.size();
        // GPUs are not alike, so they have timelines of their own and set no limit in the node's.
        timelines = problem.nodes().stream()
                .map(each -> new Timeline(
                        new Resources(each.capacity().cpus(), each.capacity().memory(), Integer.MAX_VALUE)))
                .toArray(Timeline[]::new);
        gpus = new GpuTimelines(problem);
        holds = IntStream.range(0, timelines.length).mapToObj(problem::holds).toList();
        limited = problem.isLimited();
        slots = new Timeline(new Resources(problem.maxRunning(), 0, 0));
        transfers = new Transfers(problem.data);
        outputs = new int[size][];
        Arrays.fill(outputs, new int[0]);
        for (int file = 0; file < problem.data.files.size(); file++) {
            int producer = problem.data.files.get(file).producer();
            if (producer >= 0) {
                outputs[producer] = Arrays.copyOf(outputs[producer], outputs[producer].length + 1);
                outputs[producer][outputs[producer].length - 1] = file;
            }
        }
        missing = new int[size];
        node = new int[size];
        sequence = new int[size];
        unblocked = new double[size];
        start = new double[size];
        finish = new double[size];
        running = problem.occupancy().longest();
        clear();
    }

    /** Takes every task and replica off again. */
    public void clear() {
        for (int i = 0; i < timelines.length; i++) {
            timelines[i].clear();
            for (Occupancy.Hold hold : holds.get(i)) {
                timelines[i].take(0, hold.seconds(), hold.resources());
            }
            Node each = problem.nodes().get(i);
            Closure closure = each.closure();
            if (closure != null) {
                timelines[i].take(closure.start(), closure.end(), each.capacity());
            }
        }
        if (limited) {
            slots.clear();
            problem.occupancy().counted().forEach(seconds -> slots.take(0, seconds, ONE));
        }
        transfers.clear();
        gangs.clear();
        gpus.clear();
        gpuModels.clear();
        modelsTaken.clear();
        for (int task = 0; task < node.length; task++) {
            node[task] = -1;
            missing[task] = problem.before[task].length;
            unblocked[task] = problem.release(task);
            ready.set(task, missing[task] == 0);
        }
        placed = 0;
        makespan = running;
    }

    public Problem problem() {
        return problem;
    }

    public boolean isComplete() {
        return placed == node.length;
    }

    /** The tasks that can be placed next, in table order. */
    public int[] ready() {
        return ready.stream().toArray();
    }

    /** When a ready task would end if it were placed on that node; infinite where it cannot run. */
    public double finishOn(int task, int on) {
        return find(task, on);
    }

    /** The node where a ready task would end first. Of equals, a task with a memory weight gets the largest. */
    public int bestNode(int task) {
        boolean large = problem.spec(task).memoryWeight() > 0;
        boolean gang = problem.spec(task).ranks() > 1;
        int best = -1;
        double bestFinish = Double.POSITIVE_INFINITY;
        for (int on = 0; on < timelines.length; on++) {
            double seconds = problem.seconds(task, on);
            if (unblocked[task] + seconds > bestFinish
                    || (gang && best >= 0 && seconds == problem.seconds(task, best))) {
                continue;
            }
            double end = find(task, on);
            if (end < bestFinish || (end == bestFinish && large && best >= 0 && memory(on) > memory(best))) {
                best = on;
                bestFinish = end;
            }
        }
        return best;
    }

    /** When a ready task would end on its {@link #bestNode}. */
    public double bestFinish(int task) {
        return find(task, bestNode(task));
    }

    /** Places a ready task where it ends first. */
    public void place(int task) {
        place(task, bestNode(task));
    }

    /** @throws IllegalArgumentException if the task cannot run on that node */
    public void place(int task, int on) {
        double end = find(task, on);
        if (Double.isInfinite(end)) {
            throw new IllegalArgumentException("the task " + problem.task(task).id() + " cannot run on "
                    + problem.nodes().get(on).name());
        }
        start[task] = foundStart;
        finish[task] = end;
        node[task] = on;
        if (problem.spec(task).ranks() > 1) {
            gangs.put(task, foundGang);
            for (int member : foundGang) {
                occupy(task, member);
            }
        } else {
            occupy(task, on);
        }
        if (limited) {
            slots.take(start[task], end, ONE);
        }
        for (int file : outputs[task]) {
            transfers.add(file, problem.spec(task).ranks() > 1 ? foundGang[0] : on, end);
        }
        ready.clear(task);
        for (int next : problem.after[task]) {
            unblocked[next] = Math.max(unblocked[next], end);
            if (--missing[next] == 0) {
                ready.set(next);
            }
        }
        sequence[task] = placed++;
        makespan = Math.max(makespan, end);
    }

    /** Starts a copy of a file that exists to a node now. Call it before placing tasks. */
    public void replicate(int file, int on) {
        transfers.replicate(file, on);
    }

    /** Supposes that a file that exists had been put on these nodes, and no others, before the job began. */
    public void suppose(int file, int[] on) {
        transfers.forget(file);
        for (int each : on) {
            transfers.add(file, each, 0);
        }
    }

    /** The node that a task was placed on, or -1. */
    public int node(int task) {
        return node[task];
    }

    /** The names of a placed task's nodes, one for each rank. */
    public List<String> nodeNames(int task) {
        int[] gang = gangs.get(task);
        return gang == null
                ? List.of(problem.nodes().get(node[task]).name())
                : Arrays.stream(gang)
                        .mapToObj(member -> problem.nodes().get(member).name())
                        .toList();
    }

    /** The model of GPU that a placed task's claim should ask for; empty where there is no choice. */
    public String gpuModel(int task) {
        return gpuModels.getOrDefault(task, "");
    }

    /** When the last dependency of a ready or placed task ends. */
    public double unblocked(int task) {
        return unblocked[task];
    }

    public double start(int task) {
        return start[task];
    }

    public double finish(int task) {
        return finish[task];
    }

    /** Seconds from now until the placed and the running tasks have ended. */
    public double makespan() {
        return makespan;
    }

    /** The placed tasks by start time, each after its predecessors. */
    public int[] byStart() {
        return IntStream.range(0, node.length)
                .filter(task -> node[task] >= 0)
                .boxed()
                .sorted(Comparator.<Integer>comparingDouble(task -> start[task])
                        .thenComparingDouble(task -> finish[task])
                        .thenComparingInt(task -> sequence[task]))
                .mapToInt(task -> task)
                .toArray();
    }

    /**
     * The plan as claims that replace all others: each task on its node, behind the one before it there. The tasks that
     * are not placed follow, on any node.
     */
    public Decision decision() {
        return ScheduleClaims.of(this);
    }

    /** The placed tasks' nodes and times, on the view's clock. */
    public Forecast forecast() {
        double now = problem.now();
        return new Forecast(
                now + makespan,
                IntStream.range(0, node.length)
                        .filter(task -> node[task] >= 0)
                        .mapToObj(task -> new Forecast.Entry(
                                problem.task(task).id(),
                                nodeNames(task),
                                now + start[task],
                                now + finish[task],
                                modelsTaken.getOrDefault(task, List.of())))
                        .toList());
    }

    private void occupy(int task, int on) {
        timelines[on].take(start[task], finish[task], problem.need(task, on));
        if (problem.spec(task).gpus() > 0) {
            boolean gang = problem.spec(task).ranks() > 1;
            List<Integer> places = gang ? gpus.suitable(task, on) : foundGpus.places();
            modelsTaken
                    .computeIfAbsent(task, unused -> new ArrayList<>())
                    .addAll(gpus.take(task, on, places, start[task], finish[task]));
            gpuModels.put(task, gang ? "" : foundGpus.model());
        }
        if (problem.data.inputs[task].length > 0) {
            transfers.arrival(task, on, problem.data.prefetches ? 0 : start[task], true);
        }
    }

    private long memory(int on) {
        return problem.nodes().get(on).capacity().memory();
    }

    private double find(int task, int on) {
        if (missing[task] > 0 || node[task] >= 0) {
            throw new IllegalStateException("the task " + problem.task(task).id()
                    + (node[task] >= 0 ? " is already placed" : " has a predecessor that is not placed yet"));
        }
        double seconds = problem.seconds(task, on);
        if (seconds == Double.POSITIVE_INFINITY) {
            return seconds;
        }
        if (problem.spec(task).ranks() > 1) {
            return findGang(task, seconds);
        }
        return problem.spec(task).gpus() == 0 ? findAlone(task, on, seconds, List.of()) : findOnGpus(task, on);
    }

    /** A slow card that is free may end the task sooner than a fast one that it must wait for. */
    private double findOnGpus(int task, int on) {
        double bestStart = 0;
        double bestFinish = Double.POSITIVE_INFINITY;
        for (GpuTimelines.Option option : gpus.options(task, on)) {
            double end = findAlone(task, on, option.seconds(), option.places());
            if (end < bestFinish) {
                bestStart = foundStart;
                bestFinish = end;
                foundGpus = option;
            }
        }
        foundStart = bestStart;
        return bestFinish;
    }

    /** @param devices the GPUs to choose from */
    private double findAlone(int task, int on, double seconds, List<Integer> devices) {
        double from = unblocked[task];
        if (problem.data.inputs[task].length > 0) {
            if (problem.data.prefetches) {
                from = Math.max(from, transfers.arrival(task, on, 0, false));
            } else {
                // The wait for a busy link is spent on the node too, so it is measured from when the node is free.
                from = fit(task, on, from, seconds, devices);
                seconds += transfers.arrival(task, on, from, false) - from;
            }
        }
        foundStart = fit(task, on, from, seconds, devices);
        return foundStart + seconds;
    }

    private double fit(int task, int on, double from, double seconds, List<Integer> devices) {
        Resources need = problem.need(task, on);
        double time = timelines[on].earliest(from, seconds, need);
        while (limited || !devices.isEmpty()) {
            double allowed = limited ? slots.earliest(time, seconds, ONE) : time;
            if (!devices.isEmpty()) {
                allowed = gpus.notBefore(task, on, devices, allowed, seconds);
            }
            if (allowed == time) {
                break;
            }
            time = timelines[on].earliest(allowed, seconds, need);
        }
        return time;
    }

    /** The first time at which the nodes that take at most {@code seconds} have room for all the ranks. */
    private double findGang(int task, double seconds) {
        double[] own = IntStream.range(0, timelines.length)
                .mapToDouble(on -> problem.rankSeconds(task, on))
                .toArray();
        int[] members = IntStream.range(0, timelines.length)
                .filter(on -> own[on] <= seconds)
                .boxed()
                .sorted(Comparator.comparingDouble(on -> own[on]))
                .mapToInt(on -> on)
                .toArray();
        double[] arrival = Arrays.stream(members)
                .mapToDouble(on -> transfers.arrival(task, on, 0, false))
                .toArray();
        int[] gang = new int[problem.spec(task).ranks()];
        double time = unblocked[task];
        while (time < Double.POSITIVE_INFINITY) {
            time = limited ? slots.earliest(time, seconds, ONE) : time;
            double next = Double.POSITIVE_INFINITY;
            double slowest = 0;
            int count = 0;
            for (int i = 0; i < members.length && count < gang.length; i++) {
                Timeline timeline = timelines[members[i]];
                next = Math.min(next, arrival[i] > time ? arrival[i] : timeline.nextChange(time));
                int room = arrival[i] > time ? 0 : timeline.room(time, time + seconds, problem.need(task, members[i]));
                if (problem.spec(task).gpus() > 0) {
                    room = Math.min(room, gpus.room(task, members[i], time, time + seconds));
                    next = Math.min(next, gpus.nextChange(members[i], time));
                }
                for (; room > 0 && count < gang.length; room--) {
                    gang[count++] = members[i];
                    slowest = own[members[i]];
                }
            }
            if (count == gang.length) {
                foundStart = time;
                foundGang = gang;
                return time + slowest;
            }
            time = next;
        }
        return time;
    }
}
