package benchmarks.planning;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dandori.planning.DescribedDomain;
import org.dandori.planning.WfFormat;
import org.dandori.policy.Node;
import org.dandori.table.DataFile;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;

/** Reads the public data sets in a folder that has {@code etc}, {@code stg} and {@code wfformat}. */
record DataSets(Path folder) {
    /** The rows of a set's {@code reference.tsv}, by column name. */
    List<Map<String, String>> reference(String set) {
        List<String> lines = lines(set + "/reference.tsv");
        String[] header = lines.get(0).split("\t", -1);
        return lines.stream()
                .skip(1)
                .map(line -> line.split("\t", -1))
                .map(cells -> IntStream.range(0, header.length)
                        .boxed()
                        .collect(Collectors.toMap(column -> header[column], column -> cells[column])))
                .toList();
    }

    static String text(Map<String, String> row, String column) {
        return Objects.requireNonNull(row.get(column), column);
    }

    static double number(Map<String, String> row, String column) {
        return Double.parseDouble(text(row, column));
    }

    /** Independent tasks, with a time for each on each machine. */
    Instance matrix(String name) {
        List<String> lines = lines("etc/" + name);
        String[] size = words(lines.get(0));
        int machines = Integer.parseInt(size[1]);
        List<Task> tasks = new ArrayList<>();
        for (int task = 0; task < Integer.parseInt(size[0]); task++) {
            int first = 1 + task * machines;
            tasks.add(timed(task, lines.subList(first, first + machines)).build());
        }
        return new Instance(name, TaskTable.of(name, tasks), DescribedDomain.of(Instance.equalNodes(machines)));
    }

    /** A graph of the Standard Task Graph Set on equal processors. */
    Instance graph(String name, int processors) {
        List<Task> tasks = lines("stg/" + name).stream()
                .skip(1)
                .map(DataSets::words)
                .map(row -> Task.builder(row[0], Instance.NOTHING)
                        .work(Double.parseDouble(row[1]))
                        .after(List.of(row).subList(3, row.length))
                        .build())
                .toList();
        return new Instance(
                name + " on " + processors,
                TaskTable.of(name, tasks),
                DescribedDomain.of(Instance.equalNodes(processors)));
    }

    /** The example of the HEFT or the PEFT paper. An edge is a file of as many bytes as it takes seconds. */
    Instance paper(String name) {
        List<List<String>> times = cells("stg/papers/" + name + "-times.csv");
        List<List<String>> edges = cells("stg/papers/" + name + "-edges.csv");
        Map<String, DataFile> files = new HashMap<>();
        List<Task> tasks = new ArrayList<>();
        for (int task = 0; task < times.size(); task++) {
            List<String> after = new ArrayList<>();
            List<String> inputs = new ArrayList<>();
            List<String> outputs = new ArrayList<>();
            for (int other = 0; other < times.size(); other++) {
                long size = Long.parseLong(edges.get(other).get(task).strip());
                if (size > 0) {
                    after.add("t" + other);
                    inputs.add(other + "-" + task);
                    files.put(other + "-" + task, new DataFile(size, List.of(), false));
                }
                if (Long.parseLong(edges.get(task).get(other).strip()) > 0) {
                    outputs.add(task + "-" + other);
                }
            }
            tasks.add(timed(task, times.get(task))
                    .after(after)
                    .inputs(inputs)
                    .outputs(outputs)
                    .build());
        }
        List<Node> nodes = Instance.equalNodes(times.get(0).size());
        Map<String, Double> bandwidths = nodes.stream().collect(Collectors.toMap(Node::name, node -> 1.0));
        return new Instance(
                name, new TaskTable(name, null, tasks, files), new DescribedDomain(nodes, bandwidths, List.of()));
    }

    List<String> workflows() {
        try (Stream<Path> files = Files.list(folder.resolve("wfformat"))) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> name.endsWith(".json"))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A recorded workflow on the lab domain. */
    Instance workflow(String name) {
        return new Instance(name, WfFormat.read(folder.resolve("wfformat").resolve(name)), Instance.lab());
    }

    private static Task.Builder timed(int task, List<String> seconds) {
        return Task.builder("t" + task, Instance.NOTHING)
                .secondsOn(IntStream.range(0, seconds.size())
                        .boxed()
                        .collect(Collectors.toMap(node -> "n" + node, node -> Double.parseDouble(seconds.get(node)))));
    }

    private List<List<String>> cells(String name) {
        return lines(name).stream()
                .skip(1)
                .map(line -> Stream.of(line.split(",", -1)).skip(1).toList())
                .toList();
    }

    private static String[] words(String line) {
        return line.strip().split("\\s+", -1);
    }

    private List<String> lines(String name) {
        try {
            return Files.readAllLines(folder.resolve(name), StandardCharsets.ISO_8859_1).stream()
                    .filter(line -> !line.isBlank() && !line.strip().startsWith("#"))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
