package org.dandori.policy;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.dandori.table.Task;

/** Which of a node's GPUs a task can have. Devices are named by their places in the node's list, from 0. */
public final class GpuChoice {
    private GpuChoice() {}

    /** How many of the task's processes find their GPUs among these now; any number, if they need none. */
    public static int count(List<Gpu> gpus, Task task) {
        if (task.gpus() == 0) {
            return Integer.MAX_VALUE;
        }
        Map<String, Integer> byVendor = new HashMap<>();
        gpus.forEach(gpu -> byVendor.merge(gpu.vendor(), gpu.roomFor(task), Integer::sum));
        return byVendor.values().stream().mapToInt(room -> room / task.gpus()).sum();
    }

    /** The devices for one process that starts now; none if there are too few. Shares fill one device before the next. */
    public static List<Integer> choose(List<Gpu> gpus, Task task) {
        Comparator<Integer> fullestFirst =
                Comparator.comparingDouble(place -> gpus.get(place).freeShare());
        return groups(gpus, task, gpu -> gpu.roomFor(task) > 0, fullestFirst.thenComparing(bestFirst(gpus, task)))
                .stream()
                .findFirst()
                .map(group -> group.stream().limit(task.gpus()).sorted().toList())
                .orElse(List.of());
    }

    /**
     * The sets of open devices from which one process could be served once they were free, the likeliest to be best
     * first. Each is of one model, unless no model has enough devices.
     */
    public static List<List<Integer>> options(List<Gpu> gpus, Task task) {
        return groups(gpus, task, gpu -> gpu.open() && gpu.suits(task), bestFirst(gpus, task));
    }

    /** The devices once a process of the task is on those places. */
    public static List<Gpu> less(List<Gpu> gpus, Task task, List<Integer> places) {
        return IntStream.range(0, gpus.size())
                .mapToObj(place -> places.contains(place) ? gpus.get(place).less(task) : gpus.get(place))
                .toList();
    }

    /** Without a speed to go by, a task that says what it needs leaves the larger cards, and any other gets them. */
    private static Comparator<Integer> bestFirst(List<Gpu> gpus, Task task) {
        int sign = task.gpuNeeds().memory() > 0 ? 1 : -1;
        return Comparator.<Integer>comparingDouble(place -> -gpus.get(place).speed())
                .thenComparingLong(place -> sign * Math.round(gpus.get(place).memory() / 0x1p32));
    }

    private static List<List<Integer>> groups(
            List<Gpu> gpus, Task task, Predicate<Gpu> usable, Comparator<Integer> order) {
        if (task.gpus() == 0) {
            return List.of();
        }
        List<Integer> places = IntStream.range(0, gpus.size())
                .filter(place -> usable.test(gpus.get(place)))
                .boxed()
                .sorted(order)
                .toList();
        List<List<Integer>> ofOneModel = group(places, place -> gpus.get(place).model(), task.gpus());
        return ofOneModel.isEmpty() ? group(places, place -> gpus.get(place).vendor(), task.gpus()) : ofOneModel;
    }

    private static List<List<Integer>> group(List<Integer> places, Function<Integer, String> key, int least) {
        return places.stream()
                .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .filter(group -> group.size() >= least)
                .toList();
    }
}
