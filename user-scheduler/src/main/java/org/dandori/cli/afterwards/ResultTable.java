package org.dandori.cli.afterwards;

import java.io.IOException;
import java.io.PrintStream;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.dandori.cli.Context;
import org.dandori.cli.TextTable;
import org.dandori.cli.output.Csv;
import org.dandori.internal.json.TaskMetrics;
import org.dandori.internal.protocol.files.Making;
import org.dandori.internal.protocol.job.ResultRow;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Sizes;

/** Results in columns: one for each name that any task has a value or a metric for. */
final class ResultTable {
    private static final List<String> FIXED = List.of("id", "state", "node", "seconds", "peakMemory", "reused");

    private final List<ResultRow> rows = new ArrayList<>();
    private final Set<String> valueNames = new LinkedHashSet<>();
    private final Set<String> metricNames = new LinkedHashSet<>();

    void add(ResultRow row) throws IOException {
        rows.add(row);
        valueNames.addAll(row.values().keySet());
        metricNames.addAll(TaskMetrics.cells(row.metrics()).keySet());
    }

    void printCsv(PrintStream out) throws IOException {
        // Names that would be repeated say which kind they are of.
        List<String> values = valueNames.stream()
                .map(name -> FIXED.contains(name) ? "values." + name : name)
                .toList();
        List<String> metrics = metricNames.stream()
                .map(name -> FIXED.contains(name) || valueNames.contains(name) ? "metrics." + name : name)
                .toList();
        out.println(Csv.line(joined(FIXED.get(0), values, FIXED.subList(1, FIXED.size()), metrics)));
        for (ResultRow row : rows) {
            Double seconds = row.seconds();
            out.println(Csv.line(cells(
                    row,
                    List.of(
                            row.state().word(),
                            row.node(),
                            seconds == null
                                    ? ""
                                    : BigDecimal.valueOf(Math.round(seconds * 1000), 3)
                                            .toPlainString(),
                            row.peakMemory() == 0 ? "" : Long.toString(row.peakMemory()),
                            Boolean.toString(row.reused())))));
        }
    }

    void print(Context context) throws IOException {
        TextTable table = new TextTable(joined(
                        "TASK",
                        headings(valueNames),
                        List.of("STATE", "NODE?", ">TIME?", ">MEMORY?", "REUSED?"),
                        headings(metricNames))
                .toArray(String[]::new));
        for (ResultRow row : rows) {
            Double seconds = row.seconds();
            Making made = row.made();
            table.row(cells(
                            row,
                            List.of(
                                    row.state().word(),
                                    row.node(),
                                    seconds == null ? "" : Durations.format(seconds),
                                    row.peakMemory() == 0 ? "" : Sizes.format(row.peakMemory()),
                                    made != null ? "from job " + made.job() : row.reused() ? "yes" : ""))
                    .toArray());
        }
        // Nothing is cut to fit, since the last column may be the one that matters.
        table.lines(context.outStyle(), Integer.MAX_VALUE).forEach(context.out()::println);
    }

    private static List<String> headings(Set<String> names) {
        return names.stream().map(Printable::line).toList();
    }

    private List<String> cells(ResultRow row, List<String> fixed) throws IOException {
        return joined(
                row.id(),
                picked(valueNames, row.values()),
                fixed,
                picked(metricNames, TaskMetrics.cells(row.metrics())));
    }

    private static List<String> picked(Set<String> names, Map<String, String> cells) {
        return names.stream().map(name -> cells.getOrDefault(name, "")).toList();
    }

    private static List<String> joined(String first, List<String> values, List<String> fixed, List<String> metrics) {
        return Stream.of(List.of(first), values, fixed, metrics)
                .flatMap(List::stream)
                .toList();
    }
}
