package org.dandori.internal.format.sweep;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.IntStream;
import org.dandori.internal.command.TaskVariables;
import org.dandori.internal.format.table.DefaultKind;
import org.dandori.internal.format.table.Entries;
import org.dandori.internal.format.table.LoadedTable;
import org.dandori.internal.format.table.TableDraft;
import org.dandori.internal.format.table.TaskField;
import org.dandori.internal.format.table.Variants;
import org.dandori.internal.format.value.Ranges;
import org.dandori.internal.format.value.Source;
import org.dandori.internal.format.value.Value;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Numbers;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.ShellWords;
import org.dandori.table.TaskTable;
import org.jspecify.annotations.Nullable;

/**
 * Makes a table from a command line: one command, or a sweep as GNU parallel's users type it.
 *
 * <p>A command of one word is text for the shell. Several words are the exact arguments, unless in a sweep one of them
 * is an operator such as {@code |} or {@code >}. Values stay text either way.
 */
public final class Sweep {
    private static final Set<String> SEPARATORS = Set.of(":::", ":::+", "::::", "::::+");
    static final String STANDARD_INPUT = "standard input";

    /** No text that a user types can hold this placeholder by chance. */
    private static final String FILE_WORK = "work from size";

    private static final double BYTES_PER_UNIT_OF_WORK = 1 << 20;

    private final Path folder;
    private final Map<String, String> environment;
    private final Map<TaskField, List<String>> flags = new EnumMap<>(TaskField.class);
    private @Nullable List<String> array;
    private @Nullable Pattern columnSeparator;
    private boolean headed;
    private Map<String, String> settings = Map.of();
    private InputStream standardInput = System.in;

    public Sweep(Path folder, Map<String, String> environment) {
        this.folder = folder.toAbsolutePath().normalize();
        this.environment = environment;
    }

    /** Whether these words hold {@code :::} or one of its kin. */
    public static boolean hasValues(List<String> words) {
        return words.stream().anyMatch(SEPARATORS::contains);
    }

    /**
     * Gives every task a field, named as in a table or with dashes. Each call adds one name to a list, or one
     * {@code name=value} to a mapping. Placeholders work here too, and {@code work} may be {@code size}.
     */
    public Sweep field(String name, String text) {
        TaskField field = TaskField.named(name, Location.COMMAND_LINE);
        if (field == TaskField.RUN || field == TaskField.EACH) {
            throw new InputException(
                    Location.COMMAND_LINE, "'" + field.key() + "' is not a flag; write -- COMMAND ::: VALUE...");
        }
        List<String> given = flags.computeIfAbsent(field, unused -> new ArrayList<>());
        if (!given.isEmpty() && !isRepeatable(field)) {
            throw new InputException(Location.COMMAND_LINE, "--" + field.key() + " is given twice");
        }
        given.add(text);
        return this;
    }

    /** Runs the command for each number of a range. The number is {@code {1}} and, with no other values, the id. */
    public Sweep array(String range) {
        array = text("--array", range).as(Ranges::parse);
        return this;
    }

    /** What {@code :::: -} reads. */
    public Sweep standardInput(InputStream input) {
        standardInput = input;
        return this;
    }

    /** Splits each value into columns where a regular expression matches. */
    public Sweep columnSeparator(String expression) {
        try {
            columnSeparator = Pattern.compile(expression);
        } catch (PatternSyntaxException e) {
            throw new InputException(
                    "--colsep: " + Printable.quote(expression) + " is not a regular expression: " + e.getDescription());
        }
        if (columnSeparator.matcher("").matches() || expression.equals(".")) {
            throw new InputException("--colsep: as a regular expression, " + Printable.quote(expression)
                    + " matches everywhere; for the character itself, write '[" + Printable.line(expression) + "]'");
        }
        return this;
    }

    /** Takes the first value of each list for its name, or for the names of its columns. */
    public Sweep header() {
        headed = true;
        return this;
    }

    /** Gives values to placeholders of the user's own. */
    public Sweep settings(Map<String, String> values) {
        settings = values;
        return this;
    }

    /** The table for a command followed by any {@code ::: VALUE...} and {@code :::: FILE...}. */
    public LoadedTable build(List<String> words) {
        List<String> command =
                words.stream().takeWhile(word -> !SEPARATORS.contains(word)).toList();
        TableDraft draft = newDraft();
        ValueLists lists = lists(words.subList(command.size(), words.size()), draft);
        boolean oneList = array == null && lists.lists() == 1;
        if (command.isEmpty() && !oneList) {
            throw new InputException(Location.COMMAND_LINE, "there is no command");
        }
        // As in GNU parallel, with no command, or with nothing but the value for one, each value is a command.
        if (command.isEmpty() || (oneList && command.equals(List.of("{}")) && !arePrograms(lists))) {
            return commands(
                    IntStream.range(0, lists.tasks())
                            .mapToObj(task -> String.join(" ", lists.arguments(task)))
                            .toList(),
                    draft);
        }
        Entries entries = new Entries(draft, environment);
        Map<String, IntFunction<String>> work = work(lists);
        int widest = lists.widest();
        boolean warned = false;
        for (int first = 0, end = 0; first < lists.tasks(); first = end) {
            Placeholders placeholders =
                    new Placeholders(lists, lists.arguments(first).size(), widest);
            while (end < lists.tasks() && lists.arguments(end).size() == placeholders.width()) {
                end++;
            }
            if (!warned && command.stream().anyMatch(placeholders::lacksColumnOf)) {
                warned = true;
                draft.warn(
                        Location.COMMAND_LINE,
                        "task " + (first + 1)
                                + " has too few columns for the command, and gets nothing in their place");
            }
            placeholders.requireNamed(command, settings.keySet());
            Variants variants = placeholders.variants(first, end - first, work);
            Map<TaskField, Value> fields = fields(placeholders);
            fields.put(
                    TaskField.RUN,
                    SweptCommand.of(command, placeholders, variants.values().keySet(), array == null ? 1 : 2));
            if (array != null && lists.lists() == 1) {
                fields.putIfAbsent(TaskField.ID, text("--array", "{1}"));
            }
            if (!work.isEmpty()) {
                fields.put(TaskField.WORK, text("--work", "{" + FILE_WORK + "}"));
            }
            if (placeholders.width() > 0 && command.stream().anyMatch(word -> word.contains(SweptCommand.SLOT))) {
                askForSlot(fields);
            }
            entries.add(fields, Location.COMMAND_LINE, variants);
        }
        return finish(draft);
    }

    /** The table for a file that is a {@link CommandList}. */
    public LoadedTable commands(Source list) {
        if (array != null || headed || columnSeparator != null) {
            throw new InputException(
                    "--array, --colsep and --header go with a command and its values: -- COMMAND :::: FILE");
        }
        return commands(CommandList.read(list), newDraft());
    }

    private LoadedTable commands(List<String> lines, TableDraft draft) {
        Entries entries = new Entries(draft, environment);
        Map<TaskField, Value> fields = fields(new Placeholders(new ValueLists(null, false), 0, 0));
        for (String line : lines) {
            fields.put(TaskField.RUN, text("command", line));
            entries.add(fields, Location.COMMAND_LINE);
        }
        return finish(draft);
    }

    private boolean arePrograms(ValueLists lists) {
        return lists.widest() == 1
                && !lists.columnsOf(0, value -> ShellWords.isPlain(value) || size(value) >= 0)
                        .isEmpty();
    }

    private TableDraft newDraft() {
        return new TableDraft(Location.COMMAND_LINE.file(), "", folder, settings);
    }

    private LoadedTable finish(TableDraft draft) {
        LoadedTable loaded = draft.finish();
        TaskTable table = loaded.table();
        return new LoadedTable(
                TaskTable.of(DefaultKind.name(table.tasks().get(0).run()), table.tasks()),
                folder,
                loaded.warnings(),
                loaded.locations());
    }

    private ValueLists lists(List<String> words, TableDraft draft) {
        ValueLists lists = new ValueLists(columnSeparator, headed);
        if (words.isEmpty() && lists.splits()) {
            throw new InputException("--colsep and --header go with values: -- COMMAND :::: FILE");
        }
        if (array != null) {
            lists.addArray(array);
        }
        int at = 0;
        while (at < words.size()) {
            String separator = words.get(at++);
            int start = at;
            while (at < words.size() && !SEPARATORS.contains(words.get(at))) {
                at++;
            }
            List<String> given = words.subList(start, at);
            if (given.isEmpty()) {
                throw new InputException(Location.COMMAND_LINE, "nothing follows " + separator);
            }
            boolean linked = separator.endsWith("+");
            if (separator.startsWith("::::")) {
                given.forEach(file -> lists.add(lines(file), linked, Location.of(file)));
            } else {
                lists.add(given, linked, Location.COMMAND_LINE);
            }
        }
        lists.multiply();
        if (lists.splits()) {
            lists.doubt().ifPresent(doubt -> draft.warn(Location.COMMAND_LINE, doubt));
        }
        return lists;
    }

    private List<String> lines(String file) {
        try {
            Source source =
                    file.equals("-") ? Source.of(standardInput, STANDARD_INPUT) : Source.of(folder.resolve(file), file);
            List<String> values = source.values();
            if (values.isEmpty()) {
                throw new InputException(source.at(0), "there are no values in it");
            }
            return values;
        } catch (IOException e) {
            throw Source.unreadable(file, e);
        }
    }

    private Map<TaskField, Value> fields(Placeholders placeholders) {
        Map<TaskField, Value> fields = new EnumMap<>(TaskField.class);
        flags.forEach((field, texts) -> {
            String name = "--" + field.key();
            if (placeholders.width() > 0 && texts.stream().anyMatch(text -> text.contains(SweptCommand.SLOT))) {
                throw new InputException(name + ": " + SweptCommand.SLOT
                        + " is known only when a task starts, so it can stand only in the command");
            }
            List<Value> values = texts.stream()
                    .map(text -> text(name, placeholders.numbered(text)))
                    .toList();
            fields.put(field, isRepeatable(field) ? Value.list(Location.COMMAND_LINE, name, values) : values.get(0));
        });
        return fields;
    }

    private static void askForSlot(Map<TaskField, Value> fields) {
        Value given = fields.get(TaskField.ENV);
        List<Value> variables = new ArrayList<>(given == null ? List.of() : given.items());
        variables.add(text("--env", TaskVariables.SLOT + "="));
        fields.put(TaskField.ENV, Value.list(Location.COMMAND_LINE, "--env", variables));
    }

    /** Where {@code work} is not given and a column of values names only files, work is their size in mebibytes. */
    private Map<String, IntFunction<String>> work(ValueLists lists) {
        boolean asked = List.of("size").equals(flags.get(TaskField.WORK));
        if (!asked && flags.containsKey(TaskField.WORK)) {
            return Map.of();
        }
        Map<String, Long> sizes = new HashMap<>();
        List<IntFunction<String>> files =
                lists.columnsOf(array == null ? 0 : 1, value -> sizes.computeIfAbsent(value, this::size) >= 0);
        if (files.isEmpty()) {
            if (asked) {
                throw new InputException(
                        Location.COMMAND_LINE, "--work size needs a list of values that are all files");
            }
            return Map.of();
        }
        return Map.of(FILE_WORK, task -> {
            long bytes = files.stream()
                    .mapToLong(file -> sizes.getOrDefault(file.apply(task), 0L))
                    .sum();
            return Numbers.format(Math.max(1, bytes) / BYTES_PER_UNIT_OF_WORK);
        });
    }

    /** The size of the file that a value names; -1 if it names none. */
    private long size(String value) {
        try {
            Path file = folder.resolve(value);
            return Files.isRegularFile(file) ? Files.size(file) : -1;
        } catch (IOException | InvalidPathException e) {
            return -1;
        }
    }

    private static boolean isRepeatable(TaskField field) {
        return field.shape() == TaskField.Shape.LIST || field.shape() == TaskField.Shape.MAP;
    }

    static Value text(String name, String text) {
        return Value.scalar(Value.Form.TEXT, Location.COMMAND_LINE, name, text);
    }
}
