package org.dandori.cli;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.dandori.cli.output.Style;
import org.dandori.internal.text.Printable;

/**
 * Aligned columns. A heading that starts with {@code >} aligns its column to the right; the column {@code STATE} is
 * coloured; a column whose heading ends in {@code ?} is left out while all its cells are empty. On a terminal the last
 * column is cut to fit. Cells are users' text, and are made harmless here.
 */
public final class TextTable {
    private static final String GAP = "  ";
    private static final int NARROWEST_LAST_COLUMN = 24;

    private final List<String> headings;
    private final List<List<String>> rows = new ArrayList<>();

    public TextTable(String... headings) {
        this.headings = List.of(headings);
    }

    public void row(Object... cells) {
        if (cells.length != headings.size()) {
            throw new IllegalArgumentException(cells.length + " cells for " + headings.size() + " columns");
        }
        rows.add(Arrays.stream(cells)
                .map(cell -> Printable.line(String.valueOf(cell)))
                .toList());
    }

    public void print(Context context) {
        int width = context.terminal().showsOut() ? context.terminal().width() : Integer.MAX_VALUE;
        lines(context.outStyle(), width).forEach(context.out()::println);
    }

    public List<String> lines(Style style, int width) {
        List<String> titles = headings.stream()
                .map(heading -> heading.replace(">", "").replace("?", ""))
                .toList();
        int[] widths = new int[headings.size()];
        for (int column = 0; column < widths.length; column++) {
            for (List<String> row : rows) {
                widths[column] = Math.max(widths[column], widthOf(row.get(column)));
            }
            if (widths[column] > 0 || !headings.get(column).endsWith("?")) {
                widths[column] = Math.max(widths[column], titles.get(column).length());
            }
        }
        List<String> lines = new ArrayList<>();
        lines.add(style.bold(line(titles, widths, Style.PLAIN, width)));
        rows.forEach(row -> lines.add(line(row, widths, style, width)));
        return lines;
    }

    private String line(List<String> cells, int[] widths, Style style, int width) {
        StringBuilder line = new StringBuilder();
        int used = 0;
        for (int column = 0; column < widths.length; column++) {
            if (widths[column] == 0) {
                continue;
            }
            String heading = headings.get(column);
            String cell = cells.get(column);
            int room = Math.max(NARROWEST_LAST_COLUMN, width - used);
            if (column == widths.length - 1 && cell.length() > room) {
                cell = Printable.shorten(cell, room);
            }
            String padding = " ".repeat(Math.max(0, widths[column] - widthOf(cell)));
            String shown = heading.equals("STATE") ? style.state(cell) : cell;
            line.append(heading.startsWith(">") ? padding + shown : shown + padding)
                    .append(GAP);
            used += widths[column] + GAP.length();
        }
        return line.toString().stripTrailing();
    }

    private static int widthOf(String text) {
        return text.codePoints()
                .map(c -> c < 0x80 ? 1 : Math.max(0, org.jline.utils.WCWidth.wcwidth(c)))
                .sum();
    }
}
