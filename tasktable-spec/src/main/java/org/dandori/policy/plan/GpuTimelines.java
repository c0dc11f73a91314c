package org.dandori.policy.plan;

import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.dandori.policy.Gpu;
import org.dandori.policy.GpuChoice;
import org.dandori.policy.Node;
import org.dandori.policy.Resources;
import org.dandori.table.GpuNeeds;
import org.dandori.table.Task;

/** What is free of each GPU over time, for one {@link Schedule}. A device's share is counted as a timeline's CPUs. */
final class GpuTimelines {
    private final Problem problem;
    private final Timeline[][] timelines;
    private final Map<Long, List<Option>> options = new HashMap<>();

    /**
     * Devices of one node among which a task could choose, and how long it takes on them.
     *
     * @param model what a claim must ask for to get these; empty where it cannot get others
     */
    record Option(List<Integer> places, double seconds, String model) {}

    GpuTimelines(Problem problem) {
        this.problem = problem;
        timelines = problem.nodes().stream()
                .map(node -> node.gpus().stream()
                        .map(gpu -> new Timeline(new Resources(GpuNeeds.STEPS, gpu.memory(), 0)))
                        .toArray(Timeline[]::new))
                .toArray(Timeline[][]::new);
    }

    /** Leaves only what running tasks hold. */
    void clear() {
        for (int on = 0; on < timelines.length; on++) {
            if (timelines[on].length > 0) {
                Arrays.stream(timelines[on]).forEach(Timeline::clear);
                takeWhatIsHeld(on);
            }
        }
    }

    private void takeWhatIsHeld(int on) {
        Node node = problem.nodes().get(on);
        List<Gpu> besideOwn = node.gpus().stream().map(Gpu::emptied).toList();
        for (Occupancy.GpuHold hold : problem.occupancy().ownGpus(node)) {
            // A manager of the first release does not say which devices a task has.
            List<Integer> places = hold.places().isEmpty() ? GpuChoice.choose(besideOwn, hold.task()) : hold.places();
            besideOwn = GpuChoice.less(besideOwn, hold.task(), places);
            places.stream()
                    .filter(place -> place < timelines[on].length)
                    .forEach(place -> timelines[on][place].take(0, hold.seconds(), need(hold.task(), on, place)));
        }
        for (int place = 0; place < besideOwn.size(); place++) {
            Gpu gpu = node.gpus().get(place);
            int share = steps(besideOwn.get(place).freeShare() - gpu.freeShare());
            if (share > 0) {
                long memory = Math.max(0, besideOwn.get(place).freeMemory() - gpu.freeMemory());
                timelines[on][place].take(0, problem.heldFor(on), new Resources(share, memory, 0));
            }
        }
    }

    List<Option> options(int task, int on) {
        return options.computeIfAbsent((long) task * timelines.length + on, key -> {
            Node node = problem.nodes().get(on);
            Task spec = problem.spec(task);
            List<List<Integer>> sets = GpuChoice.options(node.gpus(), spec);
            boolean choice = node.gpus().stream().map(Gpu::model).distinct().count() > 1;
            return sets.stream()
                    .map(places -> new Option(
                            places,
                            sets.size() == 1 ? problem.seconds(task, on) : problem.secondsOn(task, node.onGpus(places)),
                            choice ? soleModel(node, places) : ""))
                    .toList();
        });
    }

    private static String soleModel(Node node, List<Integer> places) {
        List<String> models = places.stream()
                .map(place -> node.gpus().get(place).model())
                .distinct()
                .toList();
        return models.size() == 1 ? models.get(0) : "";
    }

    /** All the devices there that suit the task, as the ranks of a task take whichever are free. */
    List<Integer> suitable(int task, int on) {
        List<Gpu> gpus = problem.nodes().get(on).gpus();
        return IntStream.range(0, gpus.size())
                .filter(place -> gpus.get(place).open() && gpus.get(place).suits(problem.spec(task)))
                .boxed()
                .toList();
    }

    /** No time before this one has enough of the devices free for so long. If it is {@code from}, that has. */
    double notBefore(int task, int on, List<Integer> places, double from, double seconds) {
        Task spec = problem.spec(task);
        double[] times = new double[places.size()];
        Arrays.setAll(times, i -> timelines[on][places.get(i)].earliest(from, seconds, need(spec, on, places.get(i))));
        Arrays.sort(times);
        return times[spec.gpus() - 1];
    }

    /** How many of the task's processes find their GPUs there all the time between. */
    int room(int task, int on, double start, double end) {
        Task spec = problem.spec(task);
        return spec.gpus() == 0
                ? Integer.MAX_VALUE
                : suitable(task, on).stream()
                                .mapToInt(place -> roomOn(spec, on, place, start, end))
                                .sum()
                        / spec.gpus();
    }

    double nextChange(int on, double time) {
        double next = Double.POSITIVE_INFINITY;
        for (Timeline timeline : timelines[on]) {
            next = Math.min(next, timeline.nextChange(time));
        }
        return next;
    }

    /** Takes the devices for one process, the fullest first, as the manager will. Returns their models. */
    List<String> take(int task, int on, List<Integer> places, double start, double end) {
        Task spec = problem.spec(task);
        List<Integer> taken = places.stream()
                .filter(place -> roomOn(spec, on, place, start, end) > 0)
                .sorted(Comparator.comparingInt(place -> roomOn(spec, on, place, start, end)))
                .limit(spec.gpus())
                .toList();
        taken.forEach(place -> timelines[on][place].take(start, end, need(spec, on, place)));
        return taken.stream()
                .map(place -> problem.nodes().get(on).gpus().get(place).model())
                .toList();
    }

    private int roomOn(Task task, int on, int place, double start, double end) {
        return timelines[on][place].room(start, end, need(task, on, place));
    }

    private Resources need(Task task, int on, int place) {
        return new Resources(
                steps(task.gpuNeeds().countedShare()),
                problem.nodes().get(on).gpus().get(place).memoryFor(task),
                0);
    }

    private static int steps(double share) {
        return (int) (share * GpuNeeds.STEPS);
    }
}
