package org.dandori.internal.format.csv;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.dandori.internal.format.sheet.Cells;
import org.dandori.internal.format.table.TaskField;

/**
 * The row of a sheet that names its columns, which may stand below a title.
 *
 * @param linesAbove how many lines come before it
 */
public record CsvHeader(int linesAbove, char separator, boolean hasRun) {
    /** The line and separator that give the most names of fields, {@code run} among them if any line has it. */
    public static Optional<CsvHeader> find(String head) {
        List<String> lines = head.lines().limit(Cells.LINES_SEARCHED).toList();
        CsvHeader best = null;
        int most = 0;
        for (int line = 0; line < lines.size(); line++) {
            for (int i = 0; i < Cells.SEPARATORS.length(); i++) {
                char separator = Cells.SEPARATORS.charAt(i);
                List<TaskField> fields = fields(lines.get(line), separator);
                boolean hasRun = fields.contains(TaskField.RUN);
                int score = fields.size() + (hasRun ? TaskField.values().length : 0);
                if (score > most) {
                    most = score;
                    best = new CsvHeader(line, separator, hasRun);
                }
            }
        }
        return Optional.ofNullable(best);
    }

    private static List<TaskField> fields(String line, char separator) {
        List<TaskField> fields = new ArrayList<>();
        for (String cell : line.split(Pattern.quote(String.valueOf(separator)), -1)) {
            String name = cell.replace("\"", "");
            int dot = name.indexOf('.');
            TaskField field = TaskField.find(dot < 0 ? name : name.substring(0, dot));
            if (field != null && (dot < 0 || field.shape() == TaskField.Shape.MAP) && !fields.contains(field)) {
                fields.add(field);
            }
        }
        return fields;
    }
}
