package org.dandori.policy.plan;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.dandori.policy.JobView;
import org.dandori.policy.TaskView;

/** The dependencies among waiting tasks, before those that cannot be placed are taken out. */
final class Graph {
    private static final int[] NONE = {};

    private final List<TaskView> waiting;
    final int[][] before;
    final double[] release;
    private final boolean[] out;

    Graph(JobView job, List<TaskView> waiting, Occupancy occupancy) {
        this.waiting = waiting;
        before = new int[waiting.size()][];
        release = new double[waiting.size()];
        out = new boolean[waiting.size()];
        Map<String, Integer> numbers = new HashMap<>();
        if (waiting.stream().anyMatch(task -> !task.spec().after().isEmpty())) {
            IntStream.range(0, waiting.size())
                    .forEach(task -> numbers.put(waiting.get(task).id(), task));
        }
        for (int task = 0; task < before.length; task++) {
            List<String> ids = waiting.get(task).spec().after();
            int[] list = ids.isEmpty() ? NONE : new int[ids.size()];
            int count = 0;
            for (String id : ids) {
                Integer number = numbers.get(id);
                if (number != null) {
                    list[count++] = number;
                } else {
                    // Nobody knows when a task that is frozen or waits for its children ends, so nothing may queue
                    // behind it.
                    TaskView.Phase phase = job.task(id).phase();
                    // A task that still waits after one was dropped needs it only to have ended.
                    boolean met = phase == TaskView.Phase.DONE
                            || (phase == TaskView.Phase.DROPPED
                                    && !waiting.get(task).spec().afterAny().isEmpty());
                    out[task] |= !met && phase != TaskView.Phase.RUNNING;
                    release[task] = Math.max(release[task], occupancy.remaining(id));
                }
            }
            before[task] = count == list.length ? list : Arrays.copyOf(list, count);
        }
    }

    /** Sorts the tasks into the two lists, and gives each one's place in the first, or -1. */
    int[] number(Predicate<TaskView> fits, List<TaskView> kept, List<TaskView> left) {
        for (int task : sort(before, invert(before))) {
            for (int earlier : before[task]) {
                out[task] |= out[earlier];
            }
            out[task] = out[task] || !fits.test(waiting.get(task));
        }
        int[] number = new int[before.length];
        for (int task = 0; task < number.length; task++) {
            number[task] = out[task] ? -1 : kept.size();
            (out[task] ? left : kept).add(waiting.get(task));
        }
        return number;
    }

    static int[][] invert(int[][] edges) {
        int[] count = new int[edges.length];
        for (int[] list : edges) {
            for (int other : list) {
                count[other]++;
            }
        }
        int[][] inverse = new int[edges.length][];
        Arrays.setAll(inverse, task -> count[task] == 0 ? NONE : new int[count[task]]);
        for (int task = edges.length - 1; task >= 0; task--) {
            for (int other : edges[task]) {
                inverse[other][--count[other]] = task;
            }
        }
        return inverse;
    }

    static int[] sort(int[][] before, int[][] after) {
        int[] missing = Arrays.stream(before).mapToInt(list -> list.length).toArray();
        int[] order = new int[before.length];
        int count = 0;
        for (int task = 0; task < before.length; task++) {
            if (missing[task] == 0) {
                order[count++] = task;
            }
        }
        for (int i = 0; i < count; i++) {
            for (int next : after[order[i]]) {
                if (--missing[next] == 0) {
                    order[count++] = next;
                }
            }
        }
        if (count < order.length) {
            throw new IllegalArgumentException("the tasks' dependencies form a cycle");
        }
        return order;
    }
}
