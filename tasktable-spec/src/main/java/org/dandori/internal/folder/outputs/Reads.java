package org.dandori.internal.folder.outputs;

import java.io.IOException;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.NetworkCache;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.table.Task;

/** What a task reads, worked out in the same way by its submitter and by the node that is about to start it. */
public final class Reads {
    private static final int MOST_PROGRAMS_REMEMBERED = 1000;

    /** By path and stamp. */
    private static final Map<String, String> PROGRAM_SUMS = new ConcurrentHashMap<>();

    private Reads() {}

    /** Its inputs, and what else was found in its command at submission. */
    public static List<String> of(Task task) {
        return of(task, List.of());
    }

    /** @param named what its command names now */
    public static List<String> of(Task task, List<String> named) {
        return task.found().isEmpty() && named.isEmpty()
                ? task.inputs()
                : Stream.of(task.inputs(), task.found(), named)
                        .flatMap(List::stream)
                        .distinct()
                        .toList();
    }

    /** The inputs that must be there at its start. It may be the first to write a file that it updates. */
    public static List<String> required(Task task) {
        Set<String> optional = new HashSet<>(task.found());
        optional.addAll(task.outputs());
        return task.inputs().stream().filter(input -> !optional.contains(input)).toList();
    }

    public static boolean isDeclared(Task task, String path) {
        return FilePaths.anyCovers(required(task), path);
    }

    /**
     * Whether the task is meant to find this part of its outputs as it lies. A folder or glob among the inputs that
     * merely takes in an output does not make it an input: it would then differ from one run to the next.
     */
    public static boolean isUpdated(Task task, String path) {
        for (String output : task.outputs()) {
            if (FilePaths.covers(output, path)
                    && task.inputs().stream()
                            .anyMatch(input -> FilePaths.covers(output, input) && FilePaths.covers(input, path))) {
                return true;
            }
        }
        return false;
    }

    /** Whether one file, folder or glob takes in the other. */
    public static boolean overlap(String one, String other) {
        return FilePaths.covers(one, other) || FilePaths.covers(other, one);
    }

    /** Whether the task's result may depend on the file. */
    public static boolean counts(Task task, FileEntry file) {
        String path = file.path();
        if (file.isFolder() || isIgnored(path)) {
            return false;
        }
        // A folder that is updated as a whole is vouched for by the record's outputs.
        return !FilePaths.anyCovers(task.outputs(), path)
                || task.inputs().contains(path)
                || (isUpdated(task, path)
                        && task.inputs().stream()
                                .noneMatch(input -> task.outputs().contains(input) && FilePaths.covers(input, path)));
    }

    static boolean isIgnored(String path) {
        return FilePaths.isOwn(path) || path.contains("__pycache__/");
    }

    /**
     * Takes the checksum of a file that a name stands for. A folder outside the job's that the command merely names may
     * hold terabytes, so its files are told by their sizes and times instead.
     */
    public static FileEntry summed(Folder folder, Task task, String name, FileEntry file) throws IOException {
        if (file.isFolder()
                || !name.startsWith("/")
                || !file.path().startsWith(name + "/")
                || task.inputs().contains(name)) {
            return folder.summed(file);
        }
        return folder.rights().call(() -> {
            NetworkCache.refresh(folder.root(), Stream.of(file.path()));
            return file.withDigest(Digests.of(
                    file.size() + " " + Files.getLastModifiedTime(folder.root().resolve(file.path()))));
        });
    }

    /** The checksum of a program outside the folder. */
    public static String programSum(Folder folder, String program) {
        if (PROGRAM_SUMS.size() > MOST_PROGRAMS_REMEMBERED) {
            PROGRAM_SUMS.clear();
        }
        String stamp = folder.stamp(program);
        String sum = PROGRAM_SUMS.get(program + stamp);
        if (sum == null) {
            try {
                sum = folder.summed(new FileEntry(program, "", 0, 0, List.of())).digest();
            } catch (IOException executeOnly) {
                return Digests.of(stamp);
            }
            PROGRAM_SUMS.put(program + stamp, sum);
        }
        return sum;
    }
}
