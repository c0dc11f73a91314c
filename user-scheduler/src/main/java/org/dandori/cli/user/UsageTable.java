package org.dandori.cli.user;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.dandori.cli.Context;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.TextTable;
import org.dandori.cli.output.Csv;
import org.dandori.cli.output.Words;
import org.dandori.internal.protocol.admin.UsageReport.Grouping;
import org.dandori.internal.protocol.admin.UsageReport.Row;
import org.dandori.internal.protocol.admin.Use;
import org.dandori.internal.text.Durations;

/** A report of use, for people, for spreadsheets and for scripts. */
record UsageTable(Grouping by, List<Row> rows) {
    /** The columns that say what a row is about. */
    private List<String> keyColumns() {
        return by == Grouping.JOB
                ? List.of("job", "user", "name")
                : List.of(by.name().toLowerCase(Locale.ROOT));
    }

    private List<String> keyCells(Row row) {
        String key = !row.recorded() ? "(not recorded)" : row.key().isEmpty() ? "(no team)" : row.key();
        return by == Grouping.JOB ? List.of(key, row.user(), row.name()) : List.of(key);
    }

    private static double takenBack(Use use) {
        return use.owners().frozen() + use.owners().lost();
    }

    void printText(Context context) {
        double total =
                rows.stream().mapToDouble(row -> row.use().weightedSeconds()).sum();
        TextTable table = new TextTable(Stream.concat(
                        keyColumns().stream().map(column -> column.toUpperCase(Locale.ROOT)),
                        Stream.of(">ATTEMPTS", ">CPU TIME", ">WEIGHTED", ">GPU TIME?", ">TAKEN BACK?", ">SHARE?"))
                .toArray(String[]::new));
        for (Row row : rows) {
            Use use = row.use();
            List<String> cells = new ArrayList<>(keyCells(row));
            cells.addAll(List.of(
                    Words.number(use.attempts()),
                    Durations.format(use.cpuSeconds()),
                    Durations.format(use.weightedSeconds()),
                    use.gpuSeconds() == 0 ? "" : Durations.format(use.gpuSeconds()),
                    takenBack(use) == 0 ? "" : Durations.format(takenBack(use)),
                    rows.size() > 1 && total > 0 ? Math.round(100 * use.weightedSeconds() / total) + "%" : ""));
            table.row(cells.toArray());
        }
        table.print(context);
    }

    void printCsv(Context context) {
        List<String> header = new ArrayList<>(keyColumns());
        header.addAll(List.of("attempts", "cpuSeconds", "weightedSeconds", "gpuSeconds", "takenBackSeconds"));
        context.out().println(Csv.line(header));
        for (Row row : rows) {
            Use use = row.use();
            List<String> cells = new ArrayList<>(keyCells(row));
            cells.add(Long.toString(use.attempts()));
            for (double seconds : List.of(use.cpuSeconds(), use.weightedSeconds(), use.gpuSeconds(), takenBack(use))) {
                cells.add(String.format(Locale.ROOT, "%.2f", seconds));
            }
            context.out().println(Csv.line(cells));
        }
    }

    void printJson(Context context) throws IOException {
        JsonOutput.print(context, rows.stream().map(this::fields).toList());
    }

    private Map<String, Object> fields(Row row) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put(keyColumns().get(0), row.key());
        if (by == Grouping.JOB) {
            fields.put("user", row.user());
            fields.put("name", row.name());
        }
        if (by != Grouping.USER) {
            fields.put("recorded", row.recorded());
        }
        fields.put("cpuSeconds", row.use().cpuSeconds());
        fields.put("weightedSeconds", row.use().weightedSeconds());
        fields.put("gpuSeconds", row.use().gpuSeconds());
        fields.put("attempts", row.use().attempts());
        fields.put("owners", row.use().owners());
        return fields;
    }
}
