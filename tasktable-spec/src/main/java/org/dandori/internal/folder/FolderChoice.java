package org.dandori.internal.folder;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.RequiredPaths;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.table.FolderUse;
import org.dandori.table.Task;

/**
 * Puts a task's {@code folder} into the terms that nodes act on. Both {@code shared} and {@code any} come down to
 * whether the task is kept there by its {@link RequiredPaths}, which agents of every release honour.
 */
public final class FolderChoice {
    /** Like every cause, it reads on from "the task". */
    private static final String CHOSEN = "must run there (folder: shared)";

    private FolderChoice() {}

    /**
     * The task with its own choice put before any guess from its command.
     *
     * @param folder the job's
     * @throws InputException if the rest of the task contradicts its choice
     */
    public static Task applied(String folder, Task task) {
        return switch (task.folder()) {
            case AUTO -> task;
            case SHARED -> {
                if (task.repeatable()) {
                    throw contradiction(task, "shared", "is repeatable, and each copy of it runs in a private folder");
                }
                yield kept(task.toBuilder().folder(FolderUse.AUTO).build(), CHOSEN);
            }
            case PRIVATE -> {
                Optional<String> cause = reachOutside(folder, task);
                if (cause.isPresent()) {
                    throw contradiction(task, "private", cause.get());
                }
                yield kept(task, "");
            }
            case ANY ->
                kept(
                        task.toBuilder().folder(FolderUse.AUTO).build(),
                        task.dir().startsWith("/") && hasNoFiles(task)
                                ? ""
                                : reachOutside(folder, task).orElse(""));
        };
    }

    /** @throws InputException if one of the tasks contradicts its choice */
    public static void requireConsistent(String folder, List<Task> tasks) {
        tasks.forEach(task -> applied(folder, task));
    }

    /** The task, kept to nodes that see the job's folder. An earlier cause is replaced; an empty one frees it. */
    public static Task kept(Task task, String cause) {
        Task free = RequiredPaths.notStaying(task);
        return cause.isEmpty() ? free : RequiredPaths.staying(free, cause);
    }

    /** Why the task runs only on nodes that see the job's folder; empty if it may go elsewhere. */
    public static String causeOfStaying(Task task) {
        return RequiredPaths.causeOfStaying(task).orElse(task.folder() == FolderUse.SHARED ? CHOSEN : "");
    }

    public static boolean hasNoFiles(Task task) {
        return task.inputs().isEmpty() && task.outputs().isEmpty();
    }

    /** A private folder has no surroundings. An absolute input is read where it lies, on any node that has it. */
    private static Optional<String> reachOutside(String folder, Task task) {
        if (!FilePaths.isInside(normalize(folder, task.dir()))) {
            return Optional.of("runs in " + Printable.quote(task.dir()) + ", outside the job's folder");
        }
        Stream<String> inputs = task.inputs().stream()
                .filter(path -> !task.found().contains(path))
                .map(path -> normalize(folder, path))
                .filter(path -> !path.startsWith("/") && !FilePaths.isInside(path));
        Stream<String> outputs = task.outputs().stream()
                .map(path -> normalize(folder, path))
                .filter(path -> !FilePaths.isInside(path) || path.equals("."));
        return Stream.concat(inputs, outputs)
                .findFirst()
                .map(path -> "declares " + Printable.quote(path) + ", which does not lie inside the job's folder");
    }

    private static String normalize(String folder, String path) {
        return path.indexOf('\0') >= 0 ? path : FilePaths.normalize(folder, path);
    }

    private static InputException contradiction(Task task, String choice, String cause) {
        return new InputException("task " + Printable.quote(task.id()) + " has folder: " + choice + ", but " + cause);
    }
}
