package org.dandori.internal.format.sheet;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.dandori.internal.format.value.Limits;
import org.dandori.internal.format.value.Source;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;

/** A sheet of values, such as a list of samples. Its cells stay text. */
public final class Sheet {
    private static final int MOST_NAMES_SHOWN = 20;

    /** The line with the column names, and how well it fits what is wanted of it. */
    private record Header(int linesAbove, char separator, int matches, int cells) {
        /** A lone cell may be a title, even if it reads like a column. */
        boolean beats(Header earlier) {
            return matches != earlier.matches
                    ? matches > earlier.matches
                    : cells > earlier.cells && (earlier.cells <= 1 || linesAbove == earlier.linesAbove);
        }
    }

    private record Row(List<String> cells, int line) {}

    private final Source source;
    private final Header header;
    private final BiConsumer<Location, String> warn;
    private final List<Row> rows = new ArrayList<>();
    private final Set<Integer> checked = new HashSet<>();
    private List<String> names = List.of();
    private List<String> folded = List.of();

    /** @param wanted names that its columns may have, by which their row is told from a title */
    public Sheet(Source source, Collection<String> wanted, BiConsumer<Location, String> warn) {
        this.source = source;
        this.warn = warn;
        header = findHeader(source.head(), wanted.stream().map(Sheet::fold).collect(Collectors.toSet()));
        Cells.read(source, header.linesAbove(), header.separator(), warn, this::add);
        if (rows.isEmpty()) {
            throw new InputException(
                    source.at(0), "there are no rows of values in it, below one that names the columns");
        }
    }

    /** A header is often marked as a comment, as in {@code #sample}. */
    private static String fold(String name) {
        return Nearest.fold(name.strip().startsWith("#") ? name.strip().substring(1) : name);
    }

    private static Header findHeader(String head, Set<String> wanted) {
        List<String> lines = head.lines().limit(Cells.LINES_SEARCHED).toList();
        Header best = new Header(0, Cells.SEPARATORS.charAt(0), 0, 0);
        for (int line = 0; line < lines.size(); line++) {
            for (int i = 0; i < Cells.SEPARATORS.length(); i++) {
                char separator = Cells.SEPARATORS.charAt(i);
                List<String> cells = Cells.roughly(lines.get(line), separator);
                long matches = cells.stream()
                        .map(Sheet::fold)
                        .distinct()
                        .filter(wanted::contains)
                        .count();
                Header candidate = new Header(line, separator, (int) matches, cells.size());
                best = candidate.beats(best) ? candidate : best;
            }
        }
        return best;
    }

    private void add(List<String> cells, Location where) {
        if (names.isEmpty()) {
            names = cells;
            folded = cells.stream().map(Sheet::fold).toList();
            return;
        }
        // In a sheet of one column, a value such as #ff0000 has nothing beside it either.
        boolean isLoneValue =
                header.cells() == 1 && !cells.isEmpty() && cells.get(0).matches("#\\S+");
        if (cells.equals(names) || (!isLoneValue && Cells.isFiller(cells, names, where, warn))) {
            return;
        }
        for (int i = 1; i < cells.size(); i++) {
            if (!cells.get(i).isBlank() && (i >= names.size() || isPadding(i))) {
                throw Cells.unnamed(cells.get(i), i, header.separator(), where);
            }
        }
        if (rows.size() == Limits.TASKS) {
            throw Limits.exceeded(where, "too many rows", Limits.TASKS);
        }
        rows.add(new Row(List.copyOf(cells), where.line()));
    }

    /** Before the first name, a column without one holds the row numbers that R and pandas write. */
    private boolean isPadding(int column) {
        return names.get(column).isEmpty() && names.subList(0, column).stream().anyMatch(name -> !name.isEmpty());
    }

    public List<String> names() {
        return names;
    }

    public int size() {
        return rows.size();
    }

    public Location where(int row) {
        return source.at(rows.get(row).line());
    }

    public String cell(int row, int column) {
        List<String> cells = rows.get(row).cells();
        return column < cells.size() ? cells.get(column) : "";
    }

    /** The column of exactly that name, or else of one that differs only in case, spaces and dashes; -1 for none. */
    public int find(String name) {
        String key = fold(name);
        boolean exact = names.contains(name);
        int[] found = IntStream.range(0, names.size())
                .filter(i -> !name.isBlank()
                        && (exact ? names.get(i).equals(name) : folded.get(i).equals(key)))
                .toArray();
        if (found.length > 1) {
            throw new InputException(
                    source.at(header.linesAbove() + 1),
                    "columns " + (found[0] + 1) + " and " + (found[1] + 1) + " are both named "
                            + Printable.quote(name));
        }
        return found.length == 0 ? -1 : found[0];
    }

    /** The end of a message about a column that is not there. */
    public String hint(String name) {
        List<String> known = names.stream().filter(each -> !each.isEmpty()).toList();
        String near = Nearest.hint(name, known);
        return near + (near.isEmpty() ? "; its" : " Its") + " columns are "
                + known.stream().limit(MOST_NAMES_SHOWN).map(Printable::quote).collect(Collectors.joining(", "))
                + (known.size() > MOST_NAMES_SHOWN ? " and more" : "");
    }

    /** Warns, once for a column that is used, of the first value that is unlikely to do what was meant. */
    public void check(int column) {
        if (!checked.add(column)) {
            return;
        }
        String name = Printable.quote(names.get(column));
        IntStream.range(0, size())
                .filter(row -> cell(row, column).isEmpty())
                .findFirst()
                .ifPresent(row -> warn.accept(where(row), "the column " + name + " is empty in this row"));
        IntStream.range(0, header.separator() == ';' ? size() : 0)
                .filter(row -> cell(row, column).indexOf(',') > 0
                        && cell(row, column).matches("[-+]?\\d+,\\d+([eE][-+]?\\d+)?"))
                .findFirst()
                .ifPresent(row -> warn.accept(
                        where(row),
                        Printable.quote(cell(row, column)) + " in the column " + name
                                + " is passed on with its comma; most programs want a decimal point"));
    }
}
