package org.dandori.internal.format.table;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.internal.format.value.Value;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.shell.Outline;
import org.dandori.internal.shell.Outline.Word;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;

/**
 * Warns of what looks like a placeholder and will not be filled. Braces mean something to many programs, so a name
 * counts only where it could be part of a file's name, or is nearly one that has values.
 */
final class StrayPlaceholders {
    private static final Set<String> OWN_PLACEHOLDERS =
            Set.of("find", "fd", "xargs", "parallel", "dandori", "snakemake");

    /** Programs in whose language a name in braces means something. */
    private static final Set<String> OWN_BRACES =
            Set.of("awk", "gawk", "mawk", "sed", "perl", "jq", "yq", "grep", "egrep", "rg", "git", "kubectl");

    /** Compiled on first use, since most commands have no braces. */
    private static final class Patterns {
        static final Pattern PLACEHOLDER = Pattern.compile(
                "(?<![$\\\\@%{])\\{( ?[\\p{L}_][\\p{L}\\d_.-]{0,63}(?:/[/.]?)? ?|#|\\d{0,2}(?:\\.|/|//|/\\.)?)}");
        static final Pattern CODE = Pattern.compile("[\\s()\\[\\];'\"\\\\^]");
    }

    private final TableDraft draft;
    private final Set<String> names;
    private final Location where;

    private StrayPlaceholders(TableDraft draft, Set<String> names, Location where) {
        this.draft = draft;
        this.names = names;
        this.where = where;
    }

    /** @param names the placeholders that have values */
    static void look(TableDraft draft, Map<TaskField, Value> fields, Set<String> names, Location where) {
        StrayPlaceholders strays = new StrayPlaceholders(draft, withParameters(names, draft), where);
        for (Map.Entry<TaskField, Value> field : fields.entrySet()) {
            Value value = field.getValue();
            switch (field.getKey()) {
                case RUN, SETUP -> strays.inCommand(value);
                case ENV -> strays.inValue(value, false);
                default -> strays.inValue(value, true);
            }
        }
    }

    private static Set<String> withParameters(Set<String> names, TableDraft draft) {
        if (draft.parameters().isEmpty()) {
            return names;
        }
        Set<String> all = new HashSet<>(names);
        all.addAll(draft.parameters().names());
        return all;
    }

    private void inValue(Value value, boolean isName) {
        if (value.isMap() || value.isList()) {
            (value.isMap() ? value.fields().values() : value.items()).forEach(part -> inValue(part, isName));
        } else if (value.text().indexOf('{') >= 0) {
            inWord(value.text(), isName, !value.text().contains("{}") || where.isCommandLine());
        }
    }

    private void inCommand(Value value) {
        if (value.isMap() || !Entries.hasBrace(value)) {
            return;
        }
        Outline outline = value.isList() ? Outline.of(value.texts()) : Outline.of(value.text());
        outline.others().forEach(word -> inWord(word.text(), false, true));
        for (List<Word> command : outline.commands()) {
            boolean fills = false;
            boolean language = false;
            for (Word word : command) {
                fills |= OWN_PLACEHOLDERS.contains(FilePaths.nameOf(word.text()));
                language |= OWN_BRACES.contains(FilePaths.nameOf(word.text()));
                // A language's own text is in quotes, and the names of its files mostly are not.
                inWord(word.text(), false, !fills && (!language || word.text().equals(word.bare())));
            }
        }
    }

    /**
     * @param isName whether the word can only be a name, and not a program's text
     * @param plain whether braces mean nothing to whoever reads the word
     */
    private void inWord(String word, boolean isName, boolean plain) {
        if (word.indexOf('{') < 0) {
            return;
        }
        boolean suspect = isName || (plain && !Patterns.CODE.matcher(word).find());
        Matcher placeholder = Patterns.PLACEHOLDER.matcher(word);
        while (placeholder.find()) {
            String name = placeholder.group(1);
            if (names.contains(name)) {
                continue;
            }
            boolean named = !name.isBlank()
                    && Character.isJavaIdentifierStart(name.strip().charAt(0));
            Optional<String> meant =
                    named && !where.isCommandLine() ? Nearest.of(name.strip(), names) : Optional.empty();
            if (suspect || meant.isPresent()) {
                draft.warnOnce(
                        placeholder.group(),
                        where,
                        Printable.line(placeholder.group()) + " has no values, and stays as it is; "
                                + meant.map(near -> "did you mean {" + near + "}?")
                                        .orElseGet(this::advice));
            }
        }
    }

    private String advice() {
        if (where.isCommandLine()) {
            return names.isEmpty()
                    ? "give values after ::: or with --array"
                    : "the values are {}, or {1}, {2} and so on for each list";
        }
        return names.isEmpty()
                ? "give them with 'each'"
                : (draft.parameters().isEmpty() ? "'each' declares {" : "the names here are {")
                        + String.join("}, {", new TreeSet<>(names)) + "}";
    }
}
