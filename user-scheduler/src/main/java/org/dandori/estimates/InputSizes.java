package org.dandori.estimates;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.dandori.policy.TaskView;
import org.dandori.table.DataFile;

/**
 * How much each task of a job reads that the others of its kind do not. A file that is still to be made is taken to be
 * in proportion to what its writer reads, so a large sample counts as large all the way down a pipeline.
 */
final class InputSizes {
    /** Differences between files of less than about so many bytes say nothing. */
    private static final double SMALL = 1024;

    private final int[] parentsFirst;
    private final List<List<String>> ownInputs = new ArrayList<>();

    private record Reading(String kind, String path) {}

    private record Output(String kind, int place) {}

    /** The bytes of one output of a kind's finished tasks, and of their inputs. */
    private record Totals(double written, double read) {
        Totals plus(Totals other) {
            return new Totals(written + other.written, read + other.read);
        }
    }

    InputSizes(List<TaskView> tasks) {
        Map<String, Integer> ofKind = new HashMap<>();
        Map<Reading, Integer> readers = new HashMap<>();
        for (TaskView task : tasks) {
            String kind = task.spec().kind();
            ofKind.merge(kind, 1, Integer::sum);
            task.spec().inputs().forEach(path -> readers.merge(new Reading(kind, path), 1, Integer::sum));
        }
        for (TaskView task : tasks) {
            String kind = task.spec().kind();
            int all = Math.max(2, ofKind.getOrDefault(kind, 0));
            ownInputs.add(task.spec().inputs().stream()
                    .filter(path -> readers.getOrDefault(new Reading(kind, path), 0) < all)
                    .toList());
        }
        parentsFirst = parentsFirst(tasks);
    }

    int taskCount() {
        return ownInputs.size();
    }

    /** Bytes, by the task's index; never 0. */
    double[] measure(List<TaskView> tasks, Function<String, DataFile> files) {
        double[] bytes = new double[tasks.size()];
        Arrays.fill(bytes, SMALL);
        Map<Output, Totals> totals = new HashMap<>();
        for (TaskView task : tasks) {
            if (task.phase() == TaskView.Phase.DONE) {
                bytes[task.index()] = read(task, files, Map.of());
                List<String> outputs = task.spec().outputs();
                for (int place = 0; place < outputs.size(); place++) {
                    Totals own = new Totals(files.apply(outputs.get(place)).size(), bytes[task.index()]);
                    totals.merge(new Output(task.spec().kind(), place), own, Totals::plus);
                }
            }
        }
        Map<String, Double> supposed = new HashMap<>();
        for (int index : parentsFirst) {
            TaskView task = tasks.get(index);
            if (task.phase() != TaskView.Phase.DONE) {
                bytes[index] = read(task, files, supposed);
                List<String> outputs = task.spec().outputs();
                for (int place = 0; place < outputs.size(); place++) {
                    Totals seen =
                            totals.getOrDefault(new Output(task.spec().kind(), place), new Totals(1, outputs.size()));
                    supposed.put(
                            outputs.get(place), Math.min(Long.MAX_VALUE, bytes[index] * seen.written() / seen.read()));
                }
            }
        }
        return bytes;
    }

    private double read(TaskView task, Function<String, DataFile> files, Map<String, Double> supposed) {
        double bytes = SMALL;
        for (String path : ownInputs.get(task.index())) {
            long size = files.apply(path).size();
            bytes += size > 0 ? size : supposed.getOrDefault(path, 0.0);
        }
        return bytes;
    }

    private static int[] parentsFirst(List<TaskView> tasks) {
        Map<String, List<TaskView>> dependents = new HashMap<>();
        int[] missing = new int[tasks.size()];
        List<TaskView> order = new ArrayList<>();
        for (TaskView task : tasks) {
            task.spec()
                    .after()
                    .forEach(id -> dependents
                            .computeIfAbsent(id, unused -> new ArrayList<>())
                            .add(task));
            missing[task.index()] = task.spec().after().size();
            if (missing[task.index()] == 0) {
                order.add(task);
            }
        }
        for (int i = 0; i < order.size(); i++) {
            for (TaskView next : dependents.getOrDefault(order.get(i).id(), List.of())) {
                if (--missing[next.index()] == 0) {
                    order.add(next);
                }
            }
        }
        return order.stream().mapToInt(TaskView::index).toArray();
    }
}
