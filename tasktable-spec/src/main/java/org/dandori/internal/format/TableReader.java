package org.dandori.internal.format;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.dandori.internal.format.csv.CsvHeader;
import org.dandori.internal.format.csv.CsvTable;
import org.dandori.internal.format.dagman.DagGraph;
import org.dandori.internal.format.dagman.DagTable;
import org.dandori.internal.format.document.DocumentTable;
import org.dandori.internal.format.sweep.CommandList;
import org.dandori.internal.format.sweep.Sweep;
import org.dandori.internal.format.table.LoadedTable;
import org.dandori.internal.format.table.TableDraft;
import org.dandori.internal.format.value.Source;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.ShellWords;

/** Reads a task table in any of its forms. Every fault in one is an {@link InputException}. */
public final class TableReader {
    private static final Set<String> EXTENSIONS = Set.of("yaml", "yml", "json", "csv", "tsv", "dag");
    private static final Pattern YAML_LINE =
            Pattern.compile("\\s*+(---|-\\s|[\\[{]|(?i:" + String.join("|", DocumentTable.KEYS) + ")\\s*:(\\s|$))");
    private static final int SNIFFED_BYTES = 4096;

    private enum Format {
        DOCUMENT,
        SHEET,
        DAG,
        UNKNOWN
    }

    private final Path workingFolder;
    private final Map<String, String> environment;
    private Map<String, String> settings = Map.of();
    private Function<Source, LoadedTable> commandLists = this::commands;

    /**
     * A reader for one submitter.
     *
     * @param workingFolder what relative paths start from, and the folder of a table that has none
     * @param environment gives the values of the variables that a table only names
     */
    public TableReader(Path workingFolder, Map<String, String> environment) {
        this.workingFolder = workingFolder.toAbsolutePath().normalize();
        this.environment = environment;
    }

    /** Gives values to the parameters of what is read. */
    public TableReader settings(Map<String, String> values) {
        settings = values;
        return this;
    }

    /** For a caller that has options for a file which turns out to be a list of commands. */
    public TableReader commandLists(Function<Source, LoadedTable> reader) {
        commandLists = reader;
        return this;
    }

    private LoadedTable commands(Source source) {
        return new Sweep(workingFolder, environment).settings(settings).commands(source);
    }

    /** A reader with this process's folder and environment. */
    public static TableReader here() {
        return new TableReader(Path.of(""), System.getenv());
    }

    /** A table, a DAGMan file, or a program that carries a table. */
    public LoadedTable read(Path file) {
        return find(file)
                .orElseThrow(() -> new InputException(
                        Location.of(file.toString()),
                        "this is not a table (YAML, JSON, CSV, TSV or DAGMan), and carries none between BEGIN TASKTABLE"
                                + " and END TASKTABLE; if each line is a command, type: dandori run :::: "
                                + Printable.line(ShellWords.quote(file.toString()))));
    }

    /** As {@link #read(Path)}, but empty for a program that carries no table. */
    public Optional<LoadedTable> find(Path typed) {
        Path file = workingFolder.resolve(typed);
        String shown = typed.toString();
        if (!Files.isRegularFile(file) || file.startsWith("/dev/stdin") || file.startsWith("/dev/fd")) {
            return Optional.of(loadOrList(Source.of(file, shown), "stdin", workingFolder));
        }
        String name = String.valueOf(file.getFileName()).replaceFirst("(?<=.)\\.[^.]*$", "");
        try {
            Path folder = Objects.requireNonNull(file.getParent());
            folder = shown.contains("..") ? folder.toRealPath() : folder.normalize();
            if (name.matches("table|tasks|tasktable") && folder.getFileName() != null) {
                name = folder.getFileName().toString();
            }
            if (!EXTENSIONS.contains(Source.extension(shown))) {
                Optional<Source> carried = CarriedTable.in(file, shown);
                if (carried.isPresent()) {
                    return Optional.of(load(carried.get(), name, folder));
                }
                if (isProgram(file)) {
                    return Optional.empty();
                }
                Source text = Source.of(file, shown);
                if (format(text) != Format.UNKNOWN) {
                    return Optional.of(loadOrList(text, name, folder));
                }
                return isCommandList(text) ? Optional.of(commandLists.apply(text)) : Optional.empty();
            }
            return Optional.of(load(Source.of(file, shown), name, folder));
        } catch (IOException e) {
            throw Source.unreadable(shown, e);
        }
    }

    /** A table on standard input, in any form. The stream is left open. */
    public LoadedTable read(InputStream input) {
        try {
            return loadOrList(Source.of(input, "standard input"), "stdin", workingFolder);
        } catch (IOException e) {
            throw Source.unreadable("standard input", e);
        }
    }

    /** A table given as text, read as a file of that name in the working folder would be. */
    public LoadedTable parse(String text, String fileName) {
        return load(Source.of(text, fileName), fileName.replaceFirst("(?<=.)\\.[^.]*$", ""), workingFolder);
    }

    /** A line such as {@code [ -f a ] || make a} looks like the start of a table until it is read as one. */
    private LoadedTable loadOrList(Source source, String name, Path folder) {
        try {
            return load(source, name, folder);
        } catch (InputException notATable) {
            if (!isCommandList(source)) {
                throw notATable;
            }
            return commandLists.apply(source);
        }
    }

    private boolean isCommandList(Source source) {
        return CommandList.isOne(source, workingFolder, environment);
    }

    private LoadedTable load(Source source, String name, Path folder) {
        Supplier<TableDraft> blank = () -> new TableDraft(source.name(), name, folder, settings);
        try {
            TableDraft draft = switch (format(source)) {
                case SHEET -> CsvTable.read(source, blank.get(), environment);
                case DAG -> DagTable.read(source, blank.get(), environment);
                case DOCUMENT, UNKNOWN -> DocumentTable.read(source, blank, environment);
            };
            return draft.finish();
        } catch (InvalidPathException e) {
            throw new InputException(source.at(0), Printable.quote(e.getInput()) + " cannot be a path here");
        }
    }

    private static Format format(Source source) {
        return switch (Source.extension(source.name())) {
            case "yaml", "yml", "json" -> Format.DOCUMENT;
            case "csv", "tsv" -> Format.SHEET;
            case "dag" -> Format.DAG;
            default -> sniff(source.head());
        };
    }

    /** Whichever comes first decides: a line that only YAML or JSON would have, or a row of column names. */
    private static Format sniff(String head) {
        Optional<CsvHeader> header = CsvHeader.find(head).filter(CsvHeader::hasRun);
        long linesAbove = header.map(found -> found.linesAbove() + 1).orElse(Integer.MAX_VALUE);
        if (head.lines()
                .limit(linesAbove)
                .anyMatch(line -> YAML_LINE.matcher(line).lookingAt())) {
            return Format.DOCUMENT;
        }
        if (header.isPresent()) {
            return Format.SHEET;
        }
        return head.lines().anyMatch(DagGraph::declaresNode) ? Format.DAG : Format.UNKNOWN;
    }

    private static boolean isProgram(Path file) throws IOException {
        if (Files.isExecutable(file)) {
            return true;
        }
        try (InputStream in = Files.newInputStream(file)) {
            String start = new String(in.readNBytes(SNIFFED_BYTES), StandardCharsets.ISO_8859_1);
            return start.startsWith("#!") || start.contains("\0\0\0");
        }
    }
}
