package org.dandori.internal.format.table;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.dandori.internal.format.template.Template;
import org.dandori.internal.format.value.Ranges;
import org.dandori.internal.format.value.Source;
import org.dandori.internal.format.value.Value;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;

/** Reads a task's {@code each}. */
final class Each {
    private static final Pattern NAME =
            Pattern.compile("[\\p{L}_][\\p{L}\\d_-]{0," + (Template.LONGEST_NAME - 1) + "}");

    private Each() {}

    static boolean isName(String name) {
        return NAME.matcher(name).matches();
    }

    static void requireName(String name, Value parent) {
        if (!isName(name)) {
            throw parent.error(Printable.quote(name) + " cannot be a name; use letters, digits and _, a letter first");
        }
    }

    /** What stands in braces anywhere in these values, in the order typed. */
    static Set<String> mentionsIn(Collection<Value> values) {
        Set<String> mentions = new LinkedHashSet<>();
        values.forEach(value -> addMentions(value, mentions));
        return mentions;
    }

    private static void addMentions(Value value, Set<String> mentions) {
        if (value.isMap()) {
            value.fields().forEach((key, part) -> {
                Template.addMentions(key, mentions);
                addMentions(part, mentions);
            });
        } else if (value.isList()) {
            value.items().forEach(item -> addMentions(item, mentions));
        } else {
            Template.addMentions(value.text(), mentions);
        }
    }

    /** @param mentioned what stands in braces in the entry */
    static Variants read(Value each, Set<String> mentioned, TableDraft draft) {
        List<Variants> factors = new ArrayList<>();
        each.fields().forEach((name, source) -> {
            requireName(name, each);
            if (draft.parameters().names().contains(name)) {
                throw each.error(Printable.quote(name) + " is a parameter too, so {" + name + "} could mean either");
            }
            Variants factor = source.isMap()
                    ? generate(name, source, mentioned, draft)
                    : Variants.of(
                            name,
                            source.items().stream()
                                    .map(item -> draft.parameters().fill(item).text())
                                    .toList(),
                            mentioned);
            if (factor.count() == 0) {
                throw each.error(Printable.quote(name) + " has no values");
            }
            factors.add(factor);
        });
        return Variants.product(factors, each.where());
    }

    private static Variants generate(String name, Value source, Set<String> mentioned, TableDraft draft) {
        if (source.only("range", "lines", "glob", "rows").fields().size() != 1) {
            throw source.error("give exactly one of range, lines, glob and rows");
        }
        String kind = source.fields().keySet().iterator().next();
        Path folder = draft.folder();
        Value argument = kind.equals("glob")
                ? draft.parameters().fillPattern(source.get(kind))
                : draft.parameters().fill(source.get(kind));
        return switch (kind) {
            case "range" -> Variants.of(name, argument.as(Ranges::parse), mentioned);
            case "glob" -> {
                List<String> paths = argument.as(pattern -> matches(folder, pattern));
                draft.sweepsGlob(source.where(), name, argument.text(), paths);
                yield Variants.of(name, paths, mentioned);
            }
            case "lines" -> Variants.of(name, read(name, argument, draft, file -> lines(file, draft)), mentioned);
            default -> read(name, argument, draft, sheet -> SheetRows.read(name, sheet, mentioned, draft));
        };
    }

    /** A space at a line's end cannot be seen, and yet may be part of a file's name. */
    private static List<String> lines(Source file, TableDraft draft) {
        List<String> values = file.values();
        values.stream()
                .filter(value -> !value.equals(value.strip()))
                .findFirst()
                .ifPresent(value -> draft.warn(
                        file.at(0), Printable.quote(value) + " begins or ends with a space, which stays in the value"));
        return values;
    }

    private static <T> T read(String name, Value argument, TableDraft draft, Function<Source, T> reader) {
        String file = argument.text();
        try {
            draft.sweepsFile(argument.where(), name, file);
            return reader.apply(Source.of(draft.folder().resolve(file), file));
        } catch (InputException e) {
            throw argument.error(String.valueOf(e.getMessage()));
        }
    }

    private static List<String> matches(Path folder, String pattern) {
        try {
            List<String> paths = Globs.expand(folder, pattern);
            if (paths.isEmpty()) {
                throw new InputException(
                        "no file matches " + Printable.quote(pattern) + " in " + Printable.line(folder.toString())
                                + "; to sweep over files that a task makes, have it call 'dandori spawn'");
            }
            return paths;
        } catch (IOException e) {
            throw new InputException("cannot list " + Printable.line(String.valueOf(e.getMessage())), e);
        }
    }
}
