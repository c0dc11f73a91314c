package kmeans;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.dandori.task.ChildFailedException;
import org.dandori.task.RunningTask;

/** Moves the centres until they settle. Nobody knows beforehand how many iterations that takes. */
public final class Master {
    private static final double SETTLED = 0.01;
    private static final int MOST_ITERATIONS = 50;

    private Master() {}

    /** The folder of shards, the number of centres, and the file for the result. */
    public static void main(String[] arguments) throws IOException, InterruptedException, ChildFailedException {
        List<String> shards;
        try (Stream<Path> files = Files.list(Path.of(arguments[0]))) {
            shards = files.map(Path::toString).sorted().toList();
        }
        List<double[]> centres = Rows.read(shards.get(0)).subList(0, Integer.parseInt(arguments[1]));
        try (RunningTask self = RunningTask.current()) {
            double moved = Double.POSITIVE_INFINITY;
            for (int iteration = 1; moved > SETTLED && iteration <= MOST_ITERATIONS; iteration++) {
                List<Task> workers = workers(iteration, shards, centres);
                self.await(self.spawn(workers));
                List<double[]> before = centres;
                List<double[]> after = means(workers, before);
                moved = IntStream.range(0, before.size())
                        .mapToDouble(i -> Worker.distance(before.get(i), after.get(i)))
                        .max()
                        .orElse(0);
                System.out.printf(Locale.ROOT, "iteration %d: the centres moved by up to %.4f%n", iteration, moved);
                centres = after;
            }
        }
        Rows.write(arguments[2], centres);
    }

    /** Each iteration has files of its own, so a master that is retried finds its workers' results as they were. */
    private static List<Task> workers(int iteration, List<String> shards, List<double[]> centres) throws IOException {
        String folder = "out/iterations/" + iteration;
        String centresFile = folder + "/centres.txt";
        Rows.write(centresFile, centres);
        List<Task> workers = new ArrayList<>();
        for (String shard : shards) {
            String sums = folder + "/sums-" + workers.size() + ".txt";
            List<String> command = List.of(
                    "java",
                    "-XX:+UseSerialGC",
                    "-XX:TieredStopAtLevel=1",
                    "-cp",
                    "out/classes",
                    "kmeans.Worker",
                    shard,
                    centresFile,
                    sums);
            workers.add(Task.builder(iteration + "-" + workers.size(), new Command.Argv(command))
                    .kind("kmeans-worker")
                    .inputs(List.of("out/classes", shard, centresFile))
                    .outputs(List.of(sums))
                    .build());
        }
        return workers;
    }

    /** Added in the order of the shards, so the result does not depend on who ran what. */
    private static List<double[]> means(List<Task> workers, List<double[]> centres) throws IOException {
        int axes = centres.get(0).length;
        double[][] totals = new double[centres.size()][axes + 1];
        for (Task worker : workers) {
            List<double[]> sums = Rows.read(worker.outputs().get(0));
            for (int i = 0; i < totals.length; i++) {
                for (int column = 0; column <= axes; column++) {
                    totals[i][column] += sums.get(i)[column];
                }
            }
        }
        return IntStream.range(0, totals.length)
                .mapToObj(i -> totals[i][axes] == 0
                        ? centres.get(i)
                        : Arrays.stream(totals[i], 0, axes)
                                .map(sum -> sum / totals[i][axes])
                                .toArray())
                .toList();
    }
}
