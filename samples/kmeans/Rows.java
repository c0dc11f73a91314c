package kmeans;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Rows of numbers in a file, one row a line. */
final class Rows {
    private Rows() {}

    static List<double[]> read(String file) throws IOException {
        return Files.readAllLines(Path.of(file)).stream()
                .map(line -> Stream.of(line.split(" ", -1))
                        .mapToDouble(Double::parseDouble)
                        .toArray())
                .toList();
    }

    static void write(String file, List<double[]> rows) throws IOException {
        Files.createDirectories(Path.of(file).toAbsolutePath().resolveSibling(""));
        Files.write(
                Path.of(file),
                rows.stream()
                        .map(row ->
                                Arrays.stream(row).mapToObj(Double::toString).collect(Collectors.joining(" ")))
                        .toList());
    }
}
