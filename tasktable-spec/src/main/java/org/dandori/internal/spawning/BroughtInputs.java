package org.dandori.internal.spawning;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.files.FileEntry;

/**
 * The files of the job's own folder that were copied into a private one. A parent that hands one on as it got it has not
 * made it, so its copy must never be written over the original, which the user may have edited since.
 */
public final class BroughtInputs {
    private static final String LIST = FilePaths.OWN + "/brought";

    private BroughtInputs() {}

    /** The caller sees to the user's rights. */
    public static void note(Path root, List<FileEntry> files, Map<String, String> stamps) throws IOException {
        if (!files.isEmpty()) {
            Files.createDirectories(root.resolve(FilePaths.OWN));
            Files.writeString(
                    root.resolve(LIST),
                    files.stream()
                            .map(file -> file.path() + stamps.get(file.path()) + file.digest())
                            .collect(Collectors.joining("\0")));
        }
    }

    /** Tells whether a file, with its checksum, is as it was brought. */
    static Predicate<FileEntry> untouchedIn(Folder folder) throws IOException {
        Path list = folder.root().resolve(LIST);
        Set<String> brought = new HashSet<>(
                Files.exists(list) ? List.of(Files.readString(list).split("\0", -1)) : List.of());
        return file -> {
            String lying = file.path() + folder.stamp(file.path());
            return brought.contains(lying) || brought.contains(lying + file.digest());
        };
    }
}
