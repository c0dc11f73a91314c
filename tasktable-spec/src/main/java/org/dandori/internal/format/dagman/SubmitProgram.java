package org.dandori.internal.format.dagman;

import static org.dandori.internal.format.dagman.AttemptText.word;
import static org.dandori.internal.format.dagman.SubmitPaths.local;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.dandori.internal.command.TaskVariables;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.text.Printable;
import org.dandori.table.Command;
import org.dandori.table.FolderUse;
import org.dandori.table.Requirements;
import org.dandori.table.Task;

/** How one HTCondor process is run, and what it reads and writes. */
final class SubmitProgram {
    private final SubmitMacros macros;
    private final SubmitPaths paths;
    private final FileTransfer transfer;
    private final String start;
    private final String executable;
    private final List<String> arguments;
    private final Optional<String> input;
    private final Optional<String> output;
    private final Optional<String> error;
    private final boolean copiesExecutable;

    /** @param transfers whether its universe has file transfer */
    SubmitProgram(SubmitMacros macros, SubmitPaths paths, String typedExecutable, boolean transfers) {
        this.macros = macros;
        this.paths = paths;
        start = macros.text("initialdir").or(() -> macros.text("initial_dir")).orElse("");
        transfer = FileTransfer.read(macros, paths, start, transfers);
        executable = paths.inTask("", typedExecutable);
        arguments = macros.read("arguments", CondorLines::arguments).orElse(List.of());
        input = stream("input");
        output = stream("output");
        error = stream("error");

        Path file = paths.onDisk(executable);
        boolean lacksMode = Files.isRegularFile(file) && !Files.isExecutable(file);
        copiesExecutable = macros.flag("transfer_executable", true)
                && !transfer.forbidden()
                && (lacksMode || (transfer.wanted() && !executable.startsWith("/") && !isInAnEnvironment(file)));
        if (lacksMode && !copiesExecutable) {
            macros.warn("executable", "names a file that may not be executed; chmod +x it");
        }
    }

    /** The interpreter of a virtual environment finds its packages by where it lies. */
    private static boolean isInAnEnvironment(Path program) {
        Path environment = program.resolveSibling("..");
        return program.resolveSibling("").endsWith("bin")
                && (Files.exists(environment.resolve("pyvenv.cfg")) || Files.exists(environment.resolve("conda-meta")));
    }

    private Optional<String> stream(String key) {
        return macros.text(key).filter(file -> !file.equals("/dev/null")).map(file -> paths.inTask(start, file));
    }

    /** The files of its output and its errors, as the table names them. */
    List<String> streams() {
        return inTable(written());
    }

    private Stream<String> written() {
        return Stream.concat(output.stream(), error.stream()).distinct();
    }

    Task.Builder task(String id) {
        Task.Builder task = Task.builder(id, transfer.wanted() ? inScratchFolder() : inPlace())
                .dir(paths.nodeFolder().toString())
                .kind(AttemptText.atFirstAttempt(FilePaths.nameOf(executable)))
                .folder(transfer.wanted() && canLeave() ? FolderUse.ANY : FolderUse.SHARED)
                .inputs(inTable(read().filter(file -> !AttemptText.varies(file))))
                .outputs(declaresOutputs() ? inTable(results()) : List.of());
        if (transfer.wanted() && !declaresOutputs()) {
            task.env(Map.of(TaskVariables.UNDECLARED, "1"));
        }
        if (transfer.wanted() && executable.startsWith("/") && !AttemptText.varies(executable)) {
            task.requires(new Requirements(List.of(), List.of(), List.of(), List.of(), List.of(), List.of(executable)));
        }
        return task;
    }

    private Stream<String> read() {
        Stream<String> brought =
                transfer.wanted() ? transfer.brought().stream().map(FileTransfer.Copy::from) : Stream.of();
        boolean readsProgram = !executable.startsWith("/") && !isBrought();
        return Stream.of(brought, input.stream(), readsProgram ? Stream.of(executable) : Stream.<String>of())
                .flatMap(files -> files);
    }

    private Stream<String> results() {
        return Stream.concat(transfer.returned().stream().map(FileTransfer.Copy::to), written());
    }

    private boolean declaresOutputs() {
        return transfer.wanted()
                && transfer.listed()
                && !transfer.returned().isEmpty()
                && transfer.returned().stream().noneMatch(FileTransfer.Copy::contents)
                && results().noneMatch(file -> AttemptText.varies(file) || file.startsWith("/dev/"));
    }

    /** Whether a private folder can hold all that it needs, and pass on all that it makes. */
    private boolean canLeave() {
        String root = paths.root() + "/";
        return read().noneMatch(AttemptText::varies)
                && results().allMatch(paths::isInside)
                && (transfer.listed() || paths.isInside(start))
                && (copiesExecutable || executable.startsWith("/") || isBrought())
                && Stream.concat(arguments.stream(), macros.text("environment").stream())
                        .noneMatch(text -> text.contains(root));
    }

    /** An executable that is not transferred itself may arrive among the inputs. */
    private boolean isBrought() {
        return transfer.wanted()
                && !copiesExecutable
                && transfer.brought().stream().anyMatch(copy -> copy.to().equals(executable));
    }

    private List<String> inTable(Stream<String> files) {
        return files.map(paths::inTable).distinct().toList();
    }

    private Command inPlace() {
        boolean moves = !paths.inTask(start, "").equals(".");
        List<String> words = new ArrayList<>(List.of(local(executable)));
        words.addAll(arguments);
        if (!moves && !copiesExecutable) {
            return redirections().isEmpty() && words.stream().noneMatch(AttemptText::varies)
                    ? new Command.Argv(words)
                    : new Command.Shell(AttemptText.words(words) + redirections());
        }
        String find = copiesExecutable
                ? ScratchScript.MAKE_BOX + "\nprogram=$box/" + word(FilePaths.nameOf(executable)) + "\ncp "
                        + word(local(executable)) + " \"$program\" && chmod u+x \"$program\" || exit"
                : "program=" + absolute(executable);
        return new Command.Shell(find + "\n(cd " + word(local(paths.inTask(start, ""))) + " && exec \"$program\" "
                + AttemptText.words(arguments) + ")" + redirections());
    }

    private Command inScratchFolder() {
        String name = FilePaths.nameOf(executable);
        List<FileTransfer.Copy> runnable = new ArrayList<>();
        // Listings show a command's start, so that says what the rest is for.
        String prefix = "# "
                + Printable.line(AttemptText.atFirstAttempt(String.join(" ", executable, String.join(" ", arguments)))
                        .strip())
                + " (in a scratch folder)\n";
        String program = word(executable);
        if (copiesExecutable) {
            runnable.add(new FileTransfer.Copy(executable, name, false));
            program = ScratchScript.inScratch(name);
        } else if (isBrought()) {
            program = ScratchScript.inScratch(executable);
        } else if (!executable.startsWith("/")) {
            prefix += "program=" + absolute(executable) + "\n";
            program = "\"$program\"";
        }
        String script = prefix
                + ScratchScript.of(
                        input.map(transfer::alsoBringing).orElse(transfer),
                        paths.inTask(start, ""),
                        runnable,
                        (program + " " + AttemptText.words(arguments)).strip(),
                        redirections(),
                        written().toList());
        return new Command.Shell(script);
    }

    private static String absolute(String path) {
        return (path.startsWith("/") ? "" : "\"$PWD\"/") + word(path);
    }

    private String redirections() {
        return input.map(file -> " < " + word(file)).orElse("")
                + output.map(file -> " > " + word(file)).orElse("")
                + error.map(file -> error.equals(output) ? " 2>&1" : " 2> " + word(file))
                        .orElse("");
    }
}
