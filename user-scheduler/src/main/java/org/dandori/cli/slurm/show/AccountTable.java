package org.dandori.cli.slurm.show;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.dandori.cli.slurm.client.SlurmFailure;
import org.dandori.internal.text.Utf8;
import org.jspecify.annotations.Nullable;

/** Prints the lines of {@code sacct} in a format such as {@code JobID,State%20}. */
public final class AccountTable {
    public static final String USUAL_FORMAT = "JobID,JobName,Partition,Account,AllocCPUS,State,ExitCode";

    private static final int USUAL_WIDTH = 10;

    private final List<Column> columns = new ArrayList<>();

    /** @param field null for one that stays empty */
    private record Column(@Nullable AccountField field, String header, int width) {}

    public AccountTable(List<String> format) {
        for (String item : format) {
            String[] parts = item.split("%", 2);
            List<Column> named = parts[0].equalsIgnoreCase("all") ? all() : List.of(find(parts[0]));
            boolean sized = parts.length > 1 && parts[1].matches("-?\\d{1,4}");
            named.forEach(column ->
                    columns.add(sized ? new Column(column.field, column.header, Integer.parseInt(parts[1])) : column));
        }
    }

    private static List<Column> all() {
        return Stream.concat(
                        Stream.of(AccountField.values()).map(field -> new Column(field, field.header, field.width)),
                        Stream.of(AccountField.UNMEASURED.split("\\s+", -1))
                                .map(name -> new Column(null, name, Math.max(USUAL_WIDTH, name.length()))))
                .toList();
    }

    /** The start of a name is enough. */
    private static Column find(String name) {
        return all().stream()
                .filter(column -> !name.isEmpty() && column.header.regionMatches(true, 0, name, 0, name.length()))
                .min(Comparator.comparing(column -> column.header.length() > name.length()))
                .orElseThrow(() -> new SlurmFailure("Invalid field requested: \"" + name + "\""));
    }

    public static List<String> fieldNames() {
        return all().stream().map(Column::header).sorted().toList();
    }

    /**
     * @param delimiter empty for columns of fixed widths
     * @param closing the delimiter ends each line too
     */
    public void print(PrintStream out, boolean header, List<AccountLine> lines, String delimiter, boolean closing) {
        StringBuilder text = new StringBuilder();
        if (header) {
            append(text, Column::header, delimiter, closing);
        }
        if (header && delimiter.isEmpty()) {
            append(text, column -> "-".repeat(Math.abs(column.width)), delimiter, closing);
        }
        for (AccountLine line : lines) {
            append(text, column -> column.field == null ? "" : column.field.of(line), delimiter, closing);
        }
        out.writeBytes(Utf8.encode(text.toString()));
    }

    private void append(StringBuilder text, Function<Column, String> values, String delimiter, boolean closing) {
        for (int place = 0; place < columns.size(); place++) {
            Column column = columns.get(place);
            String value = values.apply(column);
            int width = delimiter.isEmpty() ? Math.abs(column.width) : 0;
            Columns.append(
                    text,
                    width > 0 && value.length() > width ? value.substring(0, width - 1) + "+" : value,
                    width,
                    column.width > 0);
            text.append(delimiter.isEmpty() ? " " : closing || place < columns.size() - 1 ? delimiter : "");
        }
        text.append('\n');
    }
}
