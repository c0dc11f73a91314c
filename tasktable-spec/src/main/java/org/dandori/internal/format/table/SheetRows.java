package org.dandori.internal.format.table;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.dandori.internal.format.sheet.Sheet;
import org.dandori.internal.format.template.PathForm;
import org.dandori.internal.format.value.Source;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;

/** Makes a task of each row of a sheet, in which {@code {name.COLUMN}} is a cell. */
final class SheetRows {
    private SheetRows() {}

    /** @param mentioned what stands in braces in the entry */
    static Variants read(String name, Source source, Set<String> mentioned, TableDraft draft) {
        String prefix = name + ".";
        List<String> asked = mentioned.stream()
                .filter(text -> text.startsWith(prefix))
                .map(text -> text.substring(prefix.length()))
                .toList();
        Sheet sheet = new Sheet(
                source,
                asked.stream()
                        .flatMap(text -> Stream.of(PathForm.values()).map(form -> form.nameIn(text)))
                        .filter(column -> !column.isEmpty())
                        .toList(),
                draft::warn);
        if (Stream.of(PathForm.values()).anyMatch(form -> mentioned.contains(name + form.suffix()))) {
            throw new InputException("{" + name + "} is a whole row of " + Printable.line(source.name())
                    + ", so write {" + prefix + "COLUMN}" + sheet.hint(""));
        }
        Map<String, IntFunction<String>> values = new HashMap<>();
        List<String> swept = new ArrayList<>();
        for (int i = 0; i < sheet.names().size(); i++) {
            int column = i;
            String title = sheet.names().get(column);
            if (!title.isEmpty() && values.putIfAbsent(prefix + title, row -> sheet.cell(row, column)) == null) {
                swept.add(prefix + title);
            }
        }
        asked.forEach(text -> values.put(prefix + text, cells(sheet, text, prefix, source)));
        return new Variants(sheet.size(), values, swept, row -> sheet.where(row).toString());
    }

    private static IntFunction<String> cells(Sheet sheet, String asked, String prefix, Source source) {
        String shortest = asked;
        for (PathForm form : PathForm.values()) {
            String title = form.nameIn(asked);
            int column = sheet.find(title);
            if (column >= 0) {
                sheet.check(column);
                return form.of(row -> sheet.cell(row, column));
            }
            shortest = title.isEmpty() ? shortest : title;
        }
        throw new InputException(Printable.line(source.name()) + " has no column for {" + Printable.line(prefix + asked)
                + "}" + sheet.hint(shortest));
    }
}
