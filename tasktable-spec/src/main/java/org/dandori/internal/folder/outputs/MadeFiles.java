package org.dandori.internal.folder.outputs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.json.Json;
import org.dandori.internal.paths.FilePaths;

/** Tells what Dandori has made in a job's folder from what its user put there, without knowing any table. */
public final class MadeFiles {
    private MadeFiles() {}

    /** Every path that a list of an output's contents, or a record, names. */
    public static Set<String> in(Path root) throws IOException {
        Set<String> made = new HashSet<>();
        for (Path list : filesIn(root, OutputTree.LISTS)) {
            read(list, OutputTree.OutputContents.class).ifPresent(contents -> made.addAll(contents.paths()));
        }
        for (String records : List.of(FilePaths.MADE, FilePaths.ORIGINS)) {
            for (Path file : filesIn(root, records)) {
                read(file, OutputRecord.class)
                        .ifPresent(record -> record.outputs().forEach(output -> made.add(output.path())));
            }
        }
        return made;
    }

    private static List<Path> filesIn(Path root, String folder) throws IOException {
        return Files.isDirectory(root.resolve(folder)) ? Disk.children(root.resolve(folder)) : List.of();
    }

    private static <T> Optional<T> read(Path file, Class<T> type) {
        try {
            return Optional.of(Json.read(Files.readAllBytes(file), type));
        } catch (IOException goneOrDamaged) {
            return Optional.empty();
        }
    }
}
