package org.dandori.policy.plan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.dandori.policy.Estimates;
import org.dandori.policy.JobView;
import org.dandori.policy.Node;
import org.dandori.policy.TaskView;
import org.dandori.table.DataFile;

/** A problem's files and the ways between the sites that hold them. The first sites are the problem's nodes. */
final class Data {
    private static final int[] NONE = {};
    private static final int SAMPLED_NODES = 32;

    final List<Problem.File> files = new ArrayList<>();
    final int[][] inputs;

    /** For each file that no waiting task writes: where it is, and from when. */
    final List<int[]> holders = new ArrayList<>();

    final List<Double> available = new ArrayList<>();
    final boolean prefetches;

    private final Estimates estimates;
    private final int nodeCount;
    private final List<String> sites = new ArrayList<>();
    private final Map<String, Integer> siteNumbers = new HashMap<>();
    private final Map<String, Integer> linkNumbers = new HashMap<>();
    private final Map<Long, Long> edgeBytes = new HashMap<>();
    private final double[][] secondsPerByte;
    private final int[][] links;
    private final double meanSecondsPerByte;

    Data(JobView job, List<TaskView> tasks, List<Node> nodes, int[][] before, Occupancy occupancy, boolean wanted) {
        estimates = job.estimates();
        prefetches = estimates.prefetches();
        nodeCount = nodes.size();
        nodes.forEach(node -> site(node.name()));
        inputs = new int[tasks.size()][];
        Arrays.fill(inputs, NONE);
        boolean any =
                wanted && tasks.stream().anyMatch(task -> !task.spec().inputs().isEmpty());
        if (any && costsTime(job.nodes())) {
            collect(job, tasks, before, occupancy);
        }
        secondsPerByte = new double[sites.size()][0];
        links = new int[sites.size()][0];
        meanSecondsPerByte = files.isEmpty() ? 0 : mean();
    }

    double seconds(int file, int from, int to) {
        return files.get(file).size() * row(from)[to];
    }

    /** The number of the shared link between the two, or -1. Ask for {@link #seconds} first. */
    int link(int from, int to) {
        return links[from][to];
    }

    double meanTransfer(int predecessor, int task) {
        return edgeBytes.isEmpty() ? 0 : edgeBytes.getOrDefault(edge(predecessor, task), 0L) * meanSecondsPerByte;
    }

    private boolean costsTime(List<Node> nodes) {
        for (Node one : nodes) {
            if (estimates.bandwidth(Estimates.ORIGIN, one.name()) < Double.POSITIVE_INFINITY) {
                return true;
            }
            for (Node other : nodes) {
                if (!one.name().equals(other.name())
                        && estimates.bandwidth(one.name(), other.name()) < Double.POSITIVE_INFINITY) {
                    return true;
                }
            }
        }
        return false;
    }

    private void collect(JobView job, List<TaskView> tasks, int[][] before, Occupancy occupancy) {
        Map<String, Integer> writers = new HashMap<>();
        for (int task = 0; task < tasks.size(); task++) {
            for (String path : tasks.get(task).spec().outputs()) {
                writers.put(path, task);
            }
        }
        Map<String, TaskView> runningWriters = new HashMap<>();
        job.running().forEach(task -> task.spec().outputs().forEach(path -> runningWriters.put(path, task)));
        Map<String, Integer> numbers = new HashMap<>();
        int[] precedes = new int[tasks.size()];
        Arrays.fill(precedes, -1);
        for (int task = 0; task < tasks.size(); task++) {
            for (int earlier : before[task]) {
                precedes[earlier] = task;
            }
            List<Integer> read = new ArrayList<>();
            for (String path : tasks.get(task).spec().inputs()) {
                DataFile file = job.file(path);
                int writer = writers.getOrDefault(path, -1);
                if (file.size() == 0 || (writer >= 0 && precedes[writer] != task)) {
                    continue;
                }
                if (numbers.putIfAbsent(path, files.size()) == null) {
                    files.add(new Problem.File(path, file.size(), writer));
                    TaskView running = runningWriters.get(path);
                    List<String> on = running != null && !running.runs().isEmpty()
                            ? running.runs().get(0).nodes().subList(0, 1)
                            : file.on().isEmpty() ? List.of(Estimates.ORIGIN) : file.on();
                    holders.add(
                            writer >= 0
                                    ? NONE
                                    : on.stream().mapToInt(this::site).toArray());
                    available.add(running == null ? 0 : occupancy.remaining(running.id()));
                }
                read.add(numbers.get(path));
                if (writer >= 0) {
                    edgeBytes.merge(edge(writer, task), file.size(), prefetches ? Math::max : Long::sum);
                }
            }
            inputs[task] = read.stream().mapToInt(file -> file).distinct().toArray();
        }
    }

    private double mean() {
        double sum = 0;
        int count = 0;
        for (int from = 0; from < nodeCount; from += Math.max(1, nodeCount / SAMPLED_NODES)) {
            sum += Arrays.stream(row(from)).sum();
            count += nodeCount - 1;
        }
        return count == 0 ? 0 : sum / count;
    }

    private double[] row(int from) {
        if (secondsPerByte[from].length == 0) {
            secondsPerByte[from] = new double[nodeCount];
            links[from] = new int[nodeCount];
            for (int to = 0; to < nodeCount; to++) {
                String link = from == to ? null : estimates.sharedLink(sites.get(from), sites.get(to));
                secondsPerByte[from][to] = from == to ? 0 : 1 / estimates.bandwidth(sites.get(from), sites.get(to));
                links[from][to] = link == null ? -1 : linkNumbers.computeIfAbsent(link, key -> linkNumbers.size());
            }
        }
        return secondsPerByte[from];
    }

    private int site(String name) {
        return siteNumbers.computeIfAbsent(name, key -> {
            sites.add(name);
            return sites.size() - 1;
        });
    }

    private long edge(int predecessor, int task) {
        return (long) predecessor * inputs.length + task;
    }
}
