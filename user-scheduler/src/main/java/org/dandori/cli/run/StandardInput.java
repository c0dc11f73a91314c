package org.dandori.cli.run;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.dandori.cli.Context;
import org.dandori.internal.command.TaskVariables;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.Rights;
import org.dandori.internal.format.table.LoadedTable;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.ShellWords;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;
import org.jspecify.annotations.Nullable;

/**
 * Standard input for one command. It is saved as a file in the job's folder, named by its checksum, from which the
 * command is redirected. So it reaches any node as other inputs do, each attempt reads all of it, and other content
 * makes another command.
 */
final class StandardInput {
    private static final String PREFIX = FilePaths.SAVED_INPUT;

    /** How long what a failed or detached job has left is there for {@code retry}. */
    private static final Duration KEPT = Duration.ofDays(14);

    private static final int FILE_TYPE = 0170000;
    private static final int PIPE = 0010000;

    private final Folder folder;
    private final String name;

    /** Null where the file was there already, so that another job may be waiting to read it. */
    private final @Nullable String stamp;

    private StandardInput(Folder folder, String name, boolean created) {
        this.folder = folder;
        this.name = name;
        stamp = created ? folder.stamp(name) : null;
    }

    static void noteIfPipe(Context context, boolean sweep) {
        if (isPipe(context)) {
            context.say("Standard input is a pipe, and is not read; "
                    + (sweep ? "':::: -' takes values from it." : "--stdin passes it to the command."));
        }
    }

    /** Asked without reading, which would take lines from a loop around this command. */
    private static boolean isPipe(Context context) {
        try {
            return context.in().equals(System.in)
                    && ((Integer) Files.getAttribute(Path.of("/dev/stdin"), "unix:mode") & FILE_TYPE) == PIPE;
        } catch (IOException closed) {
            return false;
        }
    }

    /** Reads it to its end. */
    static StandardInput save(Context context) {
        if (context.terminal().feedsIn()) {
            context.say("Reading standard input; end it with Ctrl-D.");
        }
        Path root = context.folder();
        Path draft = Disk.beside(root.resolve(PREFIX));
        draft.toFile().deleteOnExit();
        try {
            deleteOld(root);
            Files.copy(context.in(), draft);
            Folder folder = new Folder(root, Rights.OWN);
            String name;
            try (InputStream in = Files.newInputStream(draft)) {
                name = PREFIX + Digests.copy(in, OutputStream.nullOutputStream(), Files.size(draft));
            }
            boolean created = Files.notExists(root.resolve(name));
            Files.move(draft, root.resolve(name), StandardCopyOption.ATOMIC_MOVE);
            return new StandardInput(folder, name, created);
        } catch (IOException e) {
            throw new InputException("--stdin cannot save the input in this folder: " + Disk.explain(e), e);
        }
    }

    private static void deleteOld(Path root) throws IOException {
        long oldest = System.currentTimeMillis() - KEPT.toMillis();
        try (DirectoryStream<Path> saved = Files.newDirectoryStream(root, PREFIX + "*")) {
            for (Path path : saved) {
                File file = path.toFile();
                if (file.lastModified() < oldest) {
                    file.delete();
                }
            }
        }
    }

    /** The table of one command, which now reads this input. */
    LoadedTable feed(LoadedTable loaded) {
        TaskTable table = loaded.table();
        Task task = table.tasks().get(0);
        String from =
                task.dir().isEmpty() && task.setup().isEmpty() ? name : "\"$" + TaskVariables.FOLDER + "\"/" + name;
        String text = task.run() instanceof Command.Argv exact
                ? "exec " + ShellWords.join(exact.words()) + " <" + from
                : "exec <" + from + " || exit; " + ((Command.Shell) task.run()).text();
        Task fed = task.toBuilder()
                .run(new Command.Shell(text))
                .inputs(withName(task.inputs()))
                .found(withName(task.found()))
                .build();
        return new LoadedTable(
                new TaskTable(table.name(), table.policy(), List.of(fed), table.files()),
                loaded.folder(),
                loaded.warnings(),
                loaded.locations());
    }

    private List<String> withName(List<String> paths) {
        return Stream.concat(paths.stream(), Stream.of(name)).toList();
    }

    /** Deletes the file, unless another command has saved the same input before or since. */
    void discard() throws IOException {
        if (folder.stamp(name).equals(stamp)) {
            Files.deleteIfExists(folder.root().resolve(name));
        }
    }
}
