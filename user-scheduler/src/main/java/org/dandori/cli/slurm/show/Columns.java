package org.dandori.cli.slurm.show;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.dandori.cli.slurm.client.SlurmFailure;
import org.dandori.internal.text.Utf8;

/** A format of {@code squeue} or {@code sinfo}: text, and fields with their widths. */
public final class Columns<F extends Columns.Field> {
    /** The width of a column that is as wide as its widest value. */
    private static final int FITTED = -1;

    private static final int USUAL_WIDTH = 20;
    private static final int LEAST_FITTED = 8;
    private static final int WIDEST = 10_000;

    private String prefix = "";
    private final List<Column<F>> columns = new ArrayList<>();

    /** Something that a column can show. */
    public interface Field {
        /** For {@code --format}; a space if it has none. */
        char letter();

        String header();

        /** For {@code --Format}, separated by spaces. */
        String names();
    }

    private record Column<F>(F field, int width, boolean right, String suffix) {}

    private final Map<F, String> headers = new HashMap<>();

    private Columns() {}

    /** Reads a format such as {@code %.18i %9P}. */
    public static <F extends Field> Columns<F> ofLetters(String format, F[] fields) {
        Columns<F> parsed = new Columns<>();
        if (format.equals("%all")) {
            for (F field : fields) {
                parsed.columns.add(new Column<>(field, 0, false, "|"));
            }
            return parsed;
        }
        String[] parts = format.split("%", -1);
        parsed.prefix = parts[0];
        for (String part : List.of(parts).subList(1, parts.length)) {
            int digits = part.startsWith(".") || part.startsWith("-") ? 1 : 0;
            int end = part.startsWith("#", digits) ? digits + 1 : afterDigits(part, digits);
            F field = null;
            for (F each : fields) {
                field = end < part.length() && each.letter() != ' ' && each.letter() == part.charAt(end) ? each : field;
            }
            if (field == null) {
                throw new SlurmFailure("Invalid format specification: %" + part);
            }
            int width = part.startsWith("#", digits) ? FITTED : number(part.substring(digits, end), 0);
            parsed.columns.add(new Column<>(field, width, part.startsWith("."), part.substring(end + 1)));
        }
        return parsed;
    }

    /** Reads a format such as {@code JobID:.12,Name}. */
    public static <F extends Field> Columns<F> ofNames(String format, F[] fields) {
        Columns<F> parsed = new Columns<>();
        for (String part : format.split(",", -1)) {
            String[] named = part.split(":", 2);
            String name = named[0].strip().toLowerCase(Locale.ROOT);
            F field = Stream.of(fields)
                    .filter(each -> !name.isEmpty()
                            && List.of(each.names().split(" ", -1)).contains(name))
                    .findFirst()
                    .orElseThrow(() -> new SlurmFailure("Invalid format specification: " + named[0]));
            String size = named.length == 1 ? Integer.toString(USUAL_WIDTH) : named[1];
            int digits = size.startsWith(".") ? 1 : 0;
            int end = afterDigits(size, digits);
            parsed.columns.add(
                    new Column<>(field, number(size.substring(digits, end), 0), digits == 1, size.substring(end)));
        }
        return parsed;
    }

    private static int afterDigits(String text, int from) {
        int end = from;
        while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9') {
            end++;
        }
        return end;
    }

    private static int number(String digits, int otherwise) {
        return digits.isEmpty() ? otherwise : digits.length() > 5 ? WIDEST : Math.min(WIDEST, Integer.parseInt(digits));
    }

    public Columns<F> withHeader(F field, String header) {
        headers.put(field, header);
        return this;
    }

    public List<F> fields() {
        List<F> fields = new ArrayList<>();
        for (Column<F> column : columns) {
            fields.add(column.field);
        }
        return fields;
    }

    public <R> void print(PrintStream out, boolean header, List<R> rows, BiFunction<F, R, String> value) {
        int[] widths = new int[columns.size()];
        for (int place = 0; place < widths.length; place++) {
            Column<F> column = columns.get(place);
            widths[place] = column.width != FITTED
                    ? column.width
                    : Math.max(LEAST_FITTED, column.field.header().length());
            for (R row : column.width == FITTED ? rows : List.<R>of()) {
                widths[place] =
                        Math.max(widths[place], value.apply(column.field, row).length());
            }
        }
        StringBuilder text = new StringBuilder();
        for (int line = header ? -1 : 0; line < rows.size(); line++) {
            text.append(prefix);
            for (int place = 0; place < widths.length; place++) {
                Column<F> column = columns.get(place);
                String shown = line < 0
                        ? headers.getOrDefault(column.field, column.field.header())
                        : value.apply(column.field, rows.get(line));
                append(text, shown, widths[place], column.right);
                text.append(column.suffix);
            }
            text.append('\n');
        }
        out.writeBytes(Utf8.encode(text.toString()));
    }

    /** A width of 0 leaves the value as it is. A name may hold what would pass for a new line, or steer a terminal. */
    static void append(StringBuilder text, String value, int width, boolean right) {
        int length = width == 0 ? value.length() : Math.min(width, value.length());
        for (int pad = right ? width - length : 0; pad > 0; pad--) {
            text.append(' ');
        }
        for (int place = 0; place < length; place++) {
            char next = value.charAt(place);
            text.append(Character.isISOControl(next) ? '?' : next);
        }
        for (int pad = right ? 0 : width - length; pad > 0; pad--) {
            text.append(' ');
        }
    }
}
