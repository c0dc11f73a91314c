package org.dandori.internal.format.table;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

    static Variants read(Value each, Path folder) {
        Map<String, List<String>> lists = new LinkedHashMap<>();
        each.fields().forEach((name, source) -> {
            if (!NAME.matcher(name).matches()) {
                throw each.error(
                        Printable.quote(name) + " cannot be a name; use letters, digits and _, a letter first");
            }
            List<String> values = source.isMap() ? generate(source, folder) : source.texts();
            if (values.isEmpty()) {
                throw each.error(Printable.quote(name) + " has no values");
            }
            lists.put(name, values);
        });
        return Variants.product(lists, each.where());
    }

    private static List<String> generate(Value source, Path folder) {
        if (source.only("range", "lines", "glob").fields().size() != 1) {
            throw source.error("give exactly one of range, lines and glob");
        }
        String kind = source.fields().keySet().iterator().next();
        Value argument = source.get(kind);
        return switch (kind) {
            case "range" -> argument.as(Ranges::parse);
            case "glob" -> argument.as(pattern -> matches(folder, pattern));
            default -> lines(argument, folder);
        };
    }

    private static List<String> lines(Value argument, Path folder) {
        String file = argument.text();
        try {
            return Source.of(folder.resolve(file), file).values();
        } catch (InputException e) {
            throw argument.error(String.valueOf(e.getMessage()));
        }
    }

    private static List<String> matches(Path folder, String pattern) {
        try {
            List<String> paths = Globs.expand(folder, pattern);
            if (paths.isEmpty()) {
                throw new InputException(
                        "no file matches " + Printable.quote(pattern) + " in " + Printable.line(folder.toString()));
            }
            return paths;
        } catch (IOException e) {
            throw new InputException("cannot list " + Printable.line(String.valueOf(e.getMessage())), e);
        }
    }
}
