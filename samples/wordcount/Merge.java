package wordcount;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** {@code Merge FOLDER TOTALS}: adds up the counts in a folder, commonest word first. */
public final class Merge {
    private Merge() {}

    public static void main(String[] arguments) throws IOException {
        Map<String, Long> totals = new HashMap<>();
        try (Stream<Path> files = Files.walk(Path.of(arguments[0]))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                for (String line : Files.readAllLines(file, StandardCharsets.ISO_8859_1)) {
                    int tab = line.indexOf('\t');
                    totals.merge(line.substring(tab + 1), Long.parseLong(line.substring(0, tab)), Long::sum);
                }
            }
        }
        Count.write(
                totals.entrySet().stream()
                        .sorted(Map.Entry.<String, Long>comparingByValue()
                                .reversed()
                                .thenComparing(Map.Entry.comparingByKey()))
                        .toList(),
                Path.of(arguments[1]));
    }
}
