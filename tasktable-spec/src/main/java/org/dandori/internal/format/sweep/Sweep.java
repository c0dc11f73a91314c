package org.dandori.internal.format.sweep;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.dandori.internal.format.table.DefaultKind;
import org.dandori.internal.format.table.Entries;
import org.dandori.internal.format.table.LoadedTable;
import org.dandori.internal.format.table.TableDraft;
import org.dandori.internal.format.table.TaskField;
import org.dandori.internal.format.table.Variants;
import org.dandori.internal.format.template.Template;
import org.dandori.internal.format.value.Ranges;
import org.dandori.internal.format.value.Source;
import org.dandori.internal.format.value.Value;
import org.dandori.internal.paths.FilePaths;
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
    private static final Set<String> OPERATORS = Set.of("|", "||", "&&", ";", "<", ">", ">>", "2>", "2>>", "2>&1");
    private static final Pattern OF_ALL_VALUES = Pattern.compile("(?<!\\$)\\{(|\\.|/|//|/\\.)}");
    private static final Pattern ONLY_IN_PARALLEL = Pattern.compile("(?<!\\$)\\{(%}|\\d*=(?=\\s|$|.*=}))");
    private static final Map<String, UnaryOperator<String>> MODIFIERS = Map.of(
            "", value -> value,
            ".", Sweep::withoutExtension,
            "/", FilePaths::nameOf,
            "//", Sweep::folderName,
            "/.", value -> withoutExtension(FilePaths.nameOf(value)));

    /** No text that a user types can hold this placeholder by chance. */
    private static final String FILE_WORK = "work from size";

    private static final double BYTES_PER_UNIT_OF_WORK = 1 << 20;

    /** A list of values; a linked one advances with the list before it instead of multiplying it. */
    private record Values(List<String> list, boolean linked) {}

    private final Path folder;
    private final Map<String, String> environment;
    private final Map<TaskField, List<String>> flags = new EnumMap<>(TaskField.class);
    private @Nullable List<String> array;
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

    /** The table for a command followed by any {@code ::: VALUE...} and {@code :::: FILE...}. */
    public LoadedTable build(List<String> words) {
        List<String> command =
                words.stream().takeWhile(word -> !SEPARATORS.contains(word)).toList();
        List<Values> sources = sources(words.subList(command.size(), words.size()));
        if (command.isEmpty() && (array != null || sources.size() != 1)) {
            throw new InputException(Location.COMMAND_LINE, "there is no command");
        }
        TableDraft draft = new TableDraft(Location.COMMAND_LINE.file(), "", folder);
        Entries entries = new Entries(draft, environment);
        Map<TaskField, Value> fields = new EnumMap<>(TaskField.class);
        flags.forEach((field, texts) -> fields.put(field, flag(field, texts, sources.size())));
        if (command.isEmpty()) {
            // As in GNU parallel, with no command each value is one.
            for (String line : sources.get(0).list()) {
                fields.put(TaskField.RUN, text("command", line));
                entries.add(fields, Location.COMMAND_LINE);
            }
        } else {
            Variants variants = variants(sources);
            fields.put(TaskField.RUN, command(command, sources.size(), variants));
            if (array != null && sources.size() == 1) {
                fields.putIfAbsent(TaskField.ID, text("--array", "{1}"));
            }
            entries.add(fields, Location.COMMAND_LINE, withWork(variants, sources, fields));
        }
        LoadedTable loaded = draft.finish();
        TaskTable table = loaded.table();
        return new LoadedTable(
                TaskTable.of(DefaultKind.name(table.tasks().get(0).run()), table.tasks()),
                folder,
                loaded.warnings(),
                loaded.locations());
    }

    private List<Values> sources(List<String> words) {
        List<Values> sources = new ArrayList<>();
        if (array != null) {
            sources.add(new Values(array, false));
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
                given.forEach(file -> sources.add(new Values(lines(file), linked)));
            } else {
                sources.add(new Values(List.copyOf(given), linked));
            }
        }
        return sources;
    }

    private List<String> lines(String file) {
        try {
            Source source = file.equals("-")
                    ? Source.of(standardInput, "standard input")
                    : Source.of(folder.resolve(file), file);
            List<String> values = source.values();
            if (values.isEmpty()) {
                throw new InputException(source.at(0), "there are no values in it");
            }
            return values;
        } catch (IOException e) {
            throw Source.unreadable(file, e);
        }
    }

    private static Variants variants(List<Values> sources) {
        if (sources.isEmpty()) {
            return Variants.ONE;
        }
        // Linked lists share one position, so what is multiplied is the positions.
        Map<String, List<String>> positions = new LinkedHashMap<>();
        List<String> positionOf = new ArrayList<>();
        for (int i = 0; i < sources.size(); i++) {
            int size = sources.get(i).list().size();
            if (i == 0 || !sources.get(i).linked()) {
                positionOf.add(Integer.toString(i));
                positions.put(positionOf.get(i), Ranges.parse("0-" + (size - 1)));
            } else if (size == sources.get(i - 1).list().size()) {
                positionOf.add(positionOf.get(i - 1));
            } else {
                throw new InputException(
                        Location.COMMAND_LINE,
                        "linked lists must be of one length, not "
                                + sources.get(i - 1).list().size() + " and " + size);
            }
        }
        Variants product = Variants.product(positions, Location.COMMAND_LINE);
        Map<String, IntFunction<String>> values = new HashMap<>();
        List<String> swept = new ArrayList<>();
        values.put("#", index -> Integer.toString(index + 1));
        for (int i = 0; i < sources.size(); i++) {
            List<String> list = sources.get(i).list();
            IntFunction<String> position =
                    Objects.requireNonNull(product.values().get(positionOf.get(i)));
            String number = Integer.toString(i + 1);
            swept.add(number);
            MODIFIERS.forEach((suffix, modifier) -> values.put(
                    number + suffix, index -> modifier.apply(list.get(Integer.parseInt(position.apply(index))))));
        }
        return new Variants(product.count(), values, swept);
    }

    private Value command(List<String> typed, int sources, Variants variants) {
        boolean isText = typed.size() == 1 && !ShellWords.isPlain(typed.get(0));
        List<String> words = new ArrayList<>();
        for (String word : typed) {
            Matcher foreign = ONLY_IN_PARALLEL.matcher(word);
            if (sources > 0 && foreign.find()) {
                throw new InputException(
                        Location.COMMAND_LINE,
                        "GNU parallel's " + Printable.quote(foreign.group())
                                + " is not supported; {#} is the task's number, and the shell can change a value");
            }
            boolean standsAlone =
                    !isText && sources > 0 && OF_ALL_VALUES.matcher(word).matches();
            words.addAll(standsAlone ? List.of(numbered(word, sources).split(" ")) : List.of(numbered(word, sources)));
        }
        Set<String> names = variants.values().keySet();
        if (words.stream().allMatch(word -> holes(word, names).isEmpty())) {
            IntStream.rangeClosed(array == null ? 1 : 2, sources).forEach(number -> words.add("{" + number + "}"));
        }
        if (isText) {
            return text("command", String.join(" ", words));
        }
        if (sources > 0 && words.stream().anyMatch(OPERATORS::contains)) {
            return text(
                    "command",
                    words.stream()
                            .map(word -> OPERATORS.contains(word) ? word : ShellWords.quote(word))
                            .collect(Collectors.joining(" ")));
        }
        return Value.list(
                Location.COMMAND_LINE,
                "command",
                words.stream().map(word -> text("command", word)).toList());
    }

    private static List<Template.Hole> holes(String word, Set<String> names) {
        return Template.of(word, names, UnaryOperator.identity()).holes();
    }

    /** {@code {}} and its kin stand for all the values: {@code {1} {2}}. */
    private static String numbered(String text, int sources) {
        if (sources == 0) {
            return text;
        }
        return OF_ALL_VALUES
                .matcher(text)
                .replaceAll(match -> IntStream.rangeClosed(1, sources)
                        .mapToObj(number -> "{" + number + match.group(1) + "}")
                        .collect(Collectors.joining(" ")));
    }

    private static Value flag(TaskField field, List<String> texts, int sources) {
        String name = "--" + field.key();
        List<Value> values =
                texts.stream().map(text -> text(name, numbered(text, sources))).toList();
        return isRepeatable(field) ? Value.list(Location.COMMAND_LINE, name, values) : values.get(0);
    }

    /** Where {@code work} is not given and a list of values names only files, work is their size in mebibytes. */
    private Variants withWork(Variants variants, List<Values> sources, Map<TaskField, Value> fields) {
        boolean asked = List.of("size").equals(flags.get(TaskField.WORK));
        if (!asked && flags.containsKey(TaskField.WORK)) {
            return variants;
        }
        Map<String, Long> sizes = new HashMap<>();
        List<IntFunction<String>> files = new ArrayList<>();
        for (int i = array == null ? 0 : 1; i < sources.size(); i++) {
            if (sources.get(i).list().stream().allMatch(value -> sizes.computeIfAbsent(value, this::size) >= 0)) {
                files.add(Objects.requireNonNull(variants.values().get(Integer.toString(i + 1))));
            }
        }
        if (files.isEmpty()) {
            if (asked) {
                throw new InputException(
                        Location.COMMAND_LINE, "--work size needs a list of values that are all files");
            }
            return variants;
        }
        Map<String, IntFunction<String>> values = new HashMap<>(variants.values());
        values.put(FILE_WORK, index -> {
            long bytes = files.stream()
                    .mapToLong(file -> sizes.getOrDefault(file.apply(index), 0L))
                    .sum();
            return Numbers.format(Math.max(1, bytes) / BYTES_PER_UNIT_OF_WORK);
        });
        fields.put(TaskField.WORK, text("--work", "{" + FILE_WORK + "}"));
        return new Variants(variants.count(), values, variants.swept());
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

    private static Value text(String name, String text) {
        return Value.scalar(Value.Form.TEXT, Location.COMMAND_LINE, name, text);
    }

    private static String withoutExtension(String path) {
        int dot = path.lastIndexOf('.');
        return dot > path.lastIndexOf('/') + 1 ? path.substring(0, dot) : path;
    }

    private static String folderName(String path) {
        int slash = path.lastIndexOf('/');
        return slash < 0 ? "." : path.substring(0, Math.max(1, slash));
    }
}
