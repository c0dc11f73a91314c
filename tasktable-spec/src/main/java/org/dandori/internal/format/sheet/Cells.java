package org.dandori.internal.format.sheet;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.dandori.internal.format.value.Limits;
import org.dandori.internal.format.value.Source;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Printable;

/** Reads the rows of a CSV or TSV file, whether they are tasks or values. */
public final class Cells {
    /** The tab is first: a sheet of one column has no separator, and its cells may well hold commas. */
    public static final String SEPARATORS = "\t,;|";

    /** How far down the column names may stand. */
    public static final int LINES_SEARCHED = 100;

    private static final Pattern EDGE_SPACE = Pattern.compile("^\\h++|(?<!\\h)\\h++$");

    private Cells() {}

    /**
     * @param linesAbove how many lines come before the column names
     * @param row is given the names, and then each further row
     */
    public static void read(
            Source source,
            int linesAbove,
            char separator,
            BiConsumer<Location, String> warn,
            BiConsumer<List<String>, Location> row) {
        Location where = source.at(linesAbove + 1);
        try (BufferedReader reader = source.open()) {
            for (int line = 1; line <= linesAbove; line++) {
                if (roughly(String.valueOf(reader.readLine()), separator).size() > 1) {
                    warn.accept(source.at(line), "this row is above the column names, so it is taken for a title");
                }
            }
            try (CsvParser in =
                    new CsvFactory().enable(CsvParser.Feature.TRIM_SPACES).createParser(reader)) {
                in.setSchema(CsvSchema.emptySchema().withColumnSeparator(separator));
                while (in.nextToken() == JsonToken.START_ARRAY) {
                    where = source.at(linesAbove + in.currentLocation().getLineNr());
                    row.accept(rest(in, where), where);
                }
            }
        } catch (JsonProcessingException e) {
            throw new InputException(
                    where,
                    "a cell that starts with \" must end with \", and every \" inside it be doubled ("
                            + Printable.shorten(e.getOriginalMessage(), 100) + ")");
        } catch (IOException e) {
            throw Source.unreadable(source.name(), e);
        }
    }

    private static List<String> rest(CsvParser in, Location where) throws IOException {
        List<String> cells = new ArrayList<>();
        while (in.nextToken() == JsonToken.VALUE_STRING) {
            cells.add(trim(in.getText()));
            if (cells.size() > Limits.COLUMNS) {
                throw Limits.exceeded(where, "too many columns", Limits.COLUMNS);
            }
        }
        return cells;
    }

    /** The cells of one line that are not blank, for telling what kind of line it is. Quotes may be unbalanced. */
    static List<String> roughly(String line, char separator) {
        List<String> cells = new ArrayList<>();
        boolean quoted = false;
        int start = 0;
        for (int i = 0; i <= line.length(); i++) {
            if (i == line.length() || (line.charAt(i) == separator && !quoted)) {
                cells.add(line.substring(start, i).replace("\"", ""));
                start = i + 1;
            } else if (line.charAt(i) == '"') {
                quoted = !quoted;
            }
        }
        cells.removeIf(String::isBlank);
        return cells;
    }

    private static String trim(String cell) {
        String text = cell.contains("\r") ? cell.replace("\r\n", "\n") : cell;
        boolean padded = !text.isEmpty()
                && (Character.isSpaceChar(text.charAt(0)) || Character.isSpaceChar(text.charAt(text.length() - 1)));
        return padded ? EDGE_SPACE.matcher(text).replaceAll("") : text;
    }

    /** An empty row, or a comment. A comment that could as well be a row of values is warned of. */
    public static boolean isFiller(
            List<String> cells, List<String> names, Location where, BiConsumer<Location, String> warn) {
        boolean restIsBlank = cells.stream().skip(1).allMatch(String::isBlank);
        if (cells.isEmpty() || (restIsBlank && cells.get(0).isBlank())) {
            return true;
        }
        String first = cells.get(0);
        boolean comment = first.startsWith("#")
                && (restIsBlank || (first.startsWith("# ") && !names.get(0).startsWith("#")))
                && !first.contains("\n");
        if (comment && (!restIsBlank || first.matches("#+[^#\\s].*"))) {
            warn.accept(where, "the row " + Printable.quote(first) + " starts with #, so it is left out as a comment");
        }
        return comment;
    }

    /** The fault of a row with a value in a column, counted from 0, that has no name. */
    public static InputException unnamed(String cell, int column, char separator, Location where) {
        return new InputException(
                where,
                Printable.quote(cell) + " is in column " + (column + 1) + ", which has no name; a cell that holds '"
                        + Printable.line(String.valueOf(separator)) + "' needs quotes");
    }
}
