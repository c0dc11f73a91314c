package org.dandori.internal.format.csv;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.dandori.internal.format.sheet.Cells;
import org.dandori.internal.format.table.Entries;
import org.dandori.internal.format.table.FieldParser;
import org.dandori.internal.format.table.TableDraft;
import org.dandori.internal.format.table.TaskField;
import org.dandori.internal.format.value.Source;
import org.dandori.internal.format.value.Value;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;
import org.jspecify.annotations.Nullable;

/** Reads a CSV or TSV table: a row of field names, then one row a task. */
public final class CsvTable {
    private static final Pattern MAYBE_THOUSANDS = Pattern.compile("(?<![\\d.,])[1-9]\\d{0,2}[.,]\\d{3}(?!\\d)");

    /** {@code key} is what follows the dot in a name such as {@code env.HOME}; otherwise empty. */
    private record Column(TaskField field, String key) {
        String name() {
            return key.isEmpty() ? field.key() : field.key() + "." + key;
        }

        boolean hasNumbers() {
            return field.shape() == TaskField.Shape.NUMBER || field == TaskField.SECONDS_ON;
        }
    }

    private final Source source;
    private final CsvHeader header;
    private final TableDraft draft;
    private final Entries entries;
    private final List<@Nullable Column> columns = new ArrayList<>();
    private List<String> names = List.of();
    private boolean sawComma;
    private boolean sawPoint;
    private @Nullable Value maybeThousands;

    private CsvTable(Source source, CsvHeader header, TableDraft draft, Map<String, String> environment) {
        this.source = source;
        this.header = header;
        this.draft = draft;
        entries = new Entries(draft, environment);
    }

    public static TableDraft read(Source source, TableDraft draft, Map<String, String> environment) {
        CsvHeader header = CsvHeader.find(source.head())
                .orElseThrow(() -> new InputException(
                        source.at(1), "no row names the columns; start with one such as 'id,run,after'"));
        new CsvTable(source, header, draft, environment).rows();
        return draft;
    }

    private void rows() {
        Cells.read(source, header.linesAbove(), header.separator(), draft::warn, (cells, where) -> {
            if (columns.isEmpty()) {
                columns(cells, where);
            } else if (!isNoTask(cells, where)) {
                entries.add(fields(cells, where), where);
            }
        });
        if (sawComma && sawPoint && maybeThousands != null) {
            throw maybeThousands.error(Printable.quote(maybeThousands.text())
                    + " is ambiguous among numbers with both points and commas; use one, and none for thousands");
        }
    }

    private static boolean isNotes(String columnName) {
        return columnName.startsWith("#");
    }

    private void columns(List<String> cells, Location where) {
        names = cells;
        Set<Column> seen = new HashSet<>();
        for (String cell : cells) {
            if (isNotes(cell) && TaskField.find(cell.substring(1)) != null) {
                draft.warn(
                        where, "the column " + Printable.quote(cell) + " is taken for notes, since it starts with #");
            }
            if (cell.isEmpty() || isNotes(cell)) {
                columns.add(null);
                continue;
            }
            int dot = cell.indexOf('.');
            TaskField field = TaskField.find(dot < 0 ? cell : cell.substring(0, dot));
            if (field == null || (dot >= 0 && field.shape() != TaskField.Shape.MAP)) {
                String hint = Nearest.hint(cell, TaskField.keys());
                throw new InputException(
                        where,
                        "unknown column " + Printable.quote(cell)
                                + (hint.isEmpty() ? "; start its name with # to keep it as notes" : hint));
            }
            Column column =
                    new Column(field, dot < 0 ? "" : cell.substring(dot + 1).strip());
            if (column.name().equals("each")) {
                throw new InputException(where, "in a sheet, 'each' takes a column for each name, such as each.sample");
            }
            if (!seen.add(column)) {
                throw new InputException(where, "the column " + Printable.quote(column.name()) + " is repeated");
            }
            columns.add(column);
        }
        if (!header.hasRun()) {
            throw new InputException(where, "there is no 'run' column");
        }
    }

    /** An empty row, a comment, or the column names again, as when two sheets were joined. */
    private boolean isNoTask(List<String> cells, Location where) {
        return (cells.size() > 1 && cells.equals(names)) || Cells.isFiller(cells, names, where, draft::warn);
    }

    private Map<TaskField, Value> fields(List<String> cells, Location where) {
        Map<TaskField, Value> fields = new EnumMap<>(TaskField.class);
        Map<TaskField, Map<String, Value>> parts = new EnumMap<>(TaskField.class);
        for (int i = 0; i < cells.size(); i++) {
            if (cells.get(i).isBlank() || (i < names.size() && isNotes(names.get(i)))) {
                continue;
            }
            Column column = i < columns.size() ? columns.get(i) : null;
            if (column == null) {
                throw Cells.unnamed(cells.get(i), i, header.separator(), where);
            }
            Value value = cell(column, cells.get(i), where);
            if (column.key().isEmpty()) {
                fields.put(column.field(), value);
            } else {
                parts.computeIfAbsent(column.field(), unused -> new LinkedHashMap<>())
                        .put(column.key(), value);
            }
        }
        parts.forEach((field, part) -> {
            Value whole = fields.get(field);
            if (whole != null) {
                FieldParser.pairs(whole).forEach((key, value) -> {
                    if (part.put(key, value) != null) {
                        throw whole.error(Printable.quote(key) + " is repeated in a column of its own");
                    }
                });
            }
            fields.put(field, Value.map(where, field.key(), part));
        });
        return fields;
    }

    /** Spreadsheets separate cells with semicolons where the comma is the decimal mark. */
    private Value cell(Column column, String text, Location where) {
        Value value = Value.scalar(Value.Form.CELL, where, column.name(), text);
        if (header.separator() != ';' || !column.hasNumbers()) {
            return value;
        }
        boolean comma = text.indexOf(',') >= 0;
        boolean point = text.indexOf('.') >= 0;
        sawComma |= comma;
        sawPoint |= point;
        if (maybeThousands == null
                && (comma || point)
                && MAYBE_THOUSANDS.matcher(text).find()) {
            maybeThousands = value;
        }
        return comma && !point ? Value.scalar(Value.Form.CELL, where, column.name(), text.replace(',', '.')) : value;
    }
}
