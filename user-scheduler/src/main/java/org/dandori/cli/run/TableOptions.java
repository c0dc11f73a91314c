package org.dandori.cli.run;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.dandori.cli.Context;
import org.dandori.cli.ParameterOptions;
import org.dandori.internal.command.Shells;
import org.dandori.internal.format.TableReader;
import org.dandori.internal.format.sweep.Sweep;
import org.dandori.internal.format.table.LoadedTable;
import org.dandori.internal.format.table.TaskField;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.ShellWords;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** How a command line names tasks: a table, a program, standard input, or a command with fields and values. */
public final class TableOptions {
    /** More than the manager keeps of a command. */
    private static final int MOST_WORDS_SHOWN = 200;

    @Parameters(
            paramLabel = "TABLE",
            hideParamSyntax = true,
            description = "A table (YAML, JSON, CSV, TSV, DAGMan), a program, or - for standard input. Or, after --, a"
                    + " command and any values.")
    List<String> words = new ArrayList<>();

    @Option(
            names = "--array",
            order = 100,
            paramLabel = "RANGE",
            description = "Run the command for each number, which is {}: 1-100.")
    @Nullable
    String array;

    @Option(names = "--stdin", order = 100, description = "Pass standard input to the one command.")
    boolean stdin;

    @Option(
            names = {"-C", "--colsep"},
            order = 100,
            paramLabel = "REGEX",
            description = "Split each value into the columns {1}, {2} and so on.")
    @Nullable
    String columnSeparator;

    @Option(
            names = "--header",
            order = 100,
            arity = "0..1",
            fallbackValue = ":",
            paramLabel = ":",
            description = "The first value of each list names it, or its columns: {NAME}.")
    @Nullable
    String header;

    @Mixin
    ParameterOptions parameters = new ParameterOptions();

    private boolean isCommandList;
    private @Nullable StandardInput input;
    private final Map<TaskField, OptionSpec> fields = new LinkedHashMap<>();
    private @Nullable CommandSpec spec;
    private boolean plainCommand;

    /** Gives the command an option for each task field. */
    public void extend(CommandSpec command) {
        spec = command;
        for (TaskField field : TaskField.values()) {
            if (field != TaskField.RUN && field != TaskField.EACH) {
                OptionSpec option = FieldOptions.of(field);
                fields.put(field, option);
                command.addOption(option);
            }
        }
    }

    /** Takes a lone table, or {@code -- COMMAND}, in place of the parser. */
    public boolean takePlain(List<String> arguments) {
        boolean command = arguments.size() > 1 && arguments.get(0).equals("--");
        if (!command && (arguments.size() != 1 || arguments.get(0).startsWith("-"))) {
            return false;
        }
        words = arguments.subList(command ? 1 : 0, arguments.size());
        plainCommand = command;
        return true;
    }

    /**
     * @param typed they came from a command typed here, whose output belongs on the terminal
     * @param command the table's name or the command, for lists of jobs; empty where there is neither
     */
    public record Tasks(LoadedTable loaded, boolean typed, String command) {
        public Tasks(LoadedTable loaded, boolean typed) {
            this(loaded, typed, "");
        }

        boolean isOneTerminal() {
            return loaded.table().tasks().size() == 1
                    && loaded.table().tasks().get(0).tty();
        }
    }

    /** Jobs that must be done first: {@code --after} means this, since a command's tasks have no others to follow. */
    public List<String> afterJobs() {
        return idsOf(TaskField.AFTER);
    }

    /** Jobs that must have ended first, however they did. */
    public List<String> afterAnyJobs() {
        return idsOf(TaskField.AFTER_ANY);
    }

    private static boolean namesJobs(TaskField field) {
        return field == TaskField.AFTER || field == TaskField.AFTER_ANY;
    }

    private List<String> idsOf(TaskField field) {
        return valuesOf(field).stream()
                .flatMap(ids -> Stream.of(ids.split(",", -1)))
                .toList();
    }

    /** Whether neither tasks nor fields were given. */
    boolean isEmpty() {
        return words.isEmpty()
                && array == null
                && !stdin
                && fields.keySet().stream().allMatch(field -> valuesOf(field).isEmpty());
    }

    public Tasks read(Context context) {
        if (header != null && !header.equals(":")) {
            throw new InputException("--header takes nothing but an optional ':', so put -- before the command");
        }
        if (words.isEmpty()) {
            throw new InputException("name a table, or give a command after --\nSee '" + commandName() + " --help'.");
        }
        if (stdin && (array != null || Sweep.hasValues(words))) {
            throw new InputException(
                    "--stdin is for one command; to make a task of each line, type: -- COMMAND :::: -");
        }
        Tasks tasks = isCommand() ? new Tasks(sweep(context, words), true) : readFile(context, words.get(0));
        tasks.loaded().warnings().forEach(context::warn);
        String command = words.size() == 1
                ? words.get(0)
                : ShellWords.join(words.subList(0, Math.min(words.size(), MOST_WORDS_SHOWN)));
        return new Tasks(tasks.loaded(), tasks.typed(), command.equals("-") ? "" : command);
    }

    /** Says so if a typed command will not get what is piped to it. */
    void noteUnreadPipe(Context context, Tasks tasks) {
        boolean read = stdin
                || (isCommandList && words.contains("-"))
                || (Sweep.hasValues(words) && (words.contains("-") || words.contains("/dev/stdin")));
        if (tasks.typed() && !read && !tasks.isOneTerminal()) {
            StandardInput.noteIfPipe(context, array != null || Sweep.hasValues(words));
        }
    }

    /** For when no task will read the saved standard input any more. */
    void discardInput() throws IOException {
        if (input != null) {
            input.discard();
        }
    }

    private boolean isCommand() {
        if (spec == null) {
            return plainCommand;
        }
        List<String> typed = spec.commandLine().getParseResult().originalArgs();
        int dashes = typed.indexOf("--");
        if (Sweep.hasValues(words) || (dashes >= 0 && typed.size() - dashes - 1 == words.size())) {
            return true;
        }
        if (words.size() > 1) {
            throw new InputException(
                    "give one table, or put -- before a command: " + commandName() + " -- " + ShellWords.join(words));
        }
        return false;
    }

    private Tasks readFile(Context context, String name) {
        TableReader reader = parameters.reader(context).commandLists(list -> {
            isCommandList = true;
            return newSweep(context).commands(list);
        });
        if (name.equals("-")) {
            return ofFile(reader.read(context.in()));
        }
        Path file = context.resolve(name);
        if (!Files.exists(file) && !name.contains(".") && !name.contains("/")) {
            throw new InputException("there is no file " + Printable.quote(name) + " here; to run a command, type: "
                    + commandName() + " -- " + name);
        }
        Optional<LoadedTable> table = reader.find(Path.of(name));
        if (table.isEmpty() && Files.isExecutable(file)) {
            String program = name.contains("/") ? name : "./" + name;
            return new Tasks(sweep(context, List.of(ShellWords.quote(program))), true);
        }
        return ofFile(table.orElseGet(() -> reader.read(Path.of(name))));
    }

    /** A list of commands counts as typed: it takes options for its fields, and its output is shown. */
    private Tasks ofFile(LoadedTable loaded) {
        if (!isCommandList || stdin) {
            refuseFields();
        }
        return new Tasks(loaded, isCommandList);
    }

    private Sweep newSweep(Context context) {
        Sweep sweep = new Sweep(context.folder(), context.environment())
                .standardInput(context.in())
                .settings(parameters.settings());
        for (TaskField field : fields.keySet()) {
            if (!namesJobs(field)) {
                valuesOf(field).forEach(value -> sweep.field(field.key(), value));
            }
        }
        if (array != null) {
            sweep.array(array);
        }
        if (columnSeparator != null) {
            sweep.columnSeparator(columnSeparator);
        }
        return header == null ? sweep : sweep.header();
    }

    private LoadedTable sweep(Context context, List<String> command) {
        LoadedTable loaded = newSweep(context).build(command);
        if (!stdin) {
            return loaded;
        }
        if (!Shells.isPosix(loaded.table().tasks().get(0).shell())) {
            throw new InputException(
                    "--stdin needs a shell such as sh or bash; give the other program and its text as the command");
        }
        input = StandardInput.save(context);
        return input.feed(loaded);
    }

    private void refuseFields() {
        if (columnSeparator != null || header != null) {
            throw new InputException(
                    "--colsep and --header go with a command after --; in a table, write each: {s: {rows: FILE}}");
        }
        if (stdin) {
            throw new InputException("--stdin goes with one command after --; a table's task reads a file with <");
        }
        if (array != null) {
            throw new InputException(
                    "--array goes with a command after --; in a table, write each: {i: {range: " + array + "}}");
        }
        fields.forEach((field, option) -> {
            if (!namesJobs(field) && !valuesOf(field).isEmpty()) {
                throw new InputException(option.names()[0]
                        + " goes with a command after --; in a table, write defaults: {" + field.key() + ": ...}");
            }
        });
    }

    private List<String> valuesOf(TaskField field) {
        OptionSpec option = fields.get(field);
        if (spec == null
                || option == null
                || !spec.commandLine().getParseResult().hasMatchedOption(option)) {
            return List.of();
        }
        return field.shape() == TaskField.Shape.FLAG
                ? List.of(String.valueOf(option.<Object>getValue()))
                : option.originalStringValues();
    }

    private String commandName() {
        return spec == null ? "dandori run" : spec.name();
    }
}
