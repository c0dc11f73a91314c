package org.dandori.simulator;

import com.fasterxml.jackson.databind.SequenceWriter;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.dandori.internal.text.Durations;

/** Writes a comparison into a folder: {@code runs.csv}, and for each run its tasks as CSV and its chart as HTML. */
public final class Records {
    private final Path folder;

    private final Map<String, String> fileNames = new HashMap<>();
    private final List<List<Object>> runs = new ArrayList<>();

    public Records(Path folder) throws IOException {
        this.folder = Files.createDirectories(folder);
    }

    public void add(String policy, long seed, RunConditions world, Result result) throws IOException {
        List<String> nodes =
                world.machines().stream().map(machine -> machine.node().name()).toList();
        String name = fileName(policy) + "-seed-" + seed;
        write(
                name + ".csv",
                "job,task,node,cpus,start,computing,finish,outcome",
                result.spans().stream()
                        .map(span -> List.<Object>of(
                                span.job(),
                                span.task(),
                                span.node(),
                                span.cpus(),
                                span.start(),
                                span.computing(),
                                span.finish(),
                                span.outcome().name().toLowerCase(Locale.ROOT))));
        String summary = "Makespan " + Durations.format(result.makespan()) + ", "
                + result.spans().size() + " runs on " + nodes.size() + " nodes.";
        Files.writeString(
                folder.resolve(name + ".html"),
                new Gantt(result.spans(), nodes).html(policy + ", seed " + seed, List.of(summary)));
        runs.add(List.of(
                policy,
                seed,
                result.makespan(),
                result.turnaround(),
                result.lostSeconds(),
                result.workerSeconds(),
                result.bytesMoved(),
                result.messages(),
                result.failedJobs(),
                result.planningSeconds(),
                name));
    }

    public void finish() throws IOException {
        write(
                "runs.csv",
                "policy,seed,makespan,turnaround,lostSeconds,workerSeconds,bytesMoved,messages,failedJobs,"
                        + "planningSeconds,files",
                runs.stream());
    }

    private String fileName(String policy) {
        String known = fileNames.get(policy);
        if (known != null) {
            return known;
        }
        String plain = policy.substring(policy.lastIndexOf('/') + 1).replaceAll("[^A-Za-z0-9.=-]+", "_");
        String name = plain.substring(0, Math.min(80, plain.length()));
        String unique = fileNames.containsValue(name) ? name + "_" + fileNames.size() : name;
        fileNames.put(policy, unique);
        return unique;
    }

    private void write(String name, String header, Stream<List<Object>> rows) throws IOException {
        try (SequenceWriter out =
                new CsvMapper().writer().writeValues(folder.resolve(name).toFile())) {
            out.write(List.of(header.split(",", -1)));
            for (Iterator<List<Object>> each = rows.iterator(); each.hasNext(); ) {
                out.write(each.next().stream().map(Records::cell).toList());
            }
        }
    }

    private static Object cell(Object value) {
        if (value instanceof Double number) {
            return Math.rint(number * 1e6) / 1e6;
        }
        // A spreadsheet would take such text for a formula.
        return value instanceof String text && !text.isEmpty() && "=+-@\t\r".indexOf(text.charAt(0)) >= 0
                ? "'" + text
                : value;
    }
}
