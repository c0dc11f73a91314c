package org.dandori.internal.folder.outputs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.folder.OwnFolder;
import org.dandori.internal.json.Json;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.files.Making;
import org.dandori.table.Task;

/** The tasks that one attempt has added, noted in its folder so that they can go into its record. */
public final class SpawnNotes {
    /** The tasks of one request, as the parent described them. */
    record SpawnNote(List<Task> tasks) {}

    private static final String FIRST_RANK = "ranks/first";

    private final Path folder;

    /** @param root the folder that stands for the job's where the attempt runs */
    public SpawnNotes(Path root, String job, String task, String attempt) {
        folder = root.resolve(FilePaths.OWN)
                .resolve("spawned")
                .resolve(OutputRecord.keyOf(List.of(job + "/" + attempt + "/" + task)));
    }

    /** Only an attempt that will leave a record asks for notes. */
    public void expect() throws IOException {
        OwnFolder.make(folder);
    }

    public void add(String fingerprint, List<Task> tasks) throws IOException {
        if (Files.isDirectory(folder)) {
            Disk.replace(
                    folder.resolve(String.format(
                            Locale.ROOT, "%09d-%s", Disk.children(folder).size(), fingerprint)),
                    Json.bytes(new SpawnNote(tasks)));
        }
    }

    /** In the order added. */
    public List<Task> read() throws IOException {
        List<Task> tasks = new ArrayList<>();
        for (Path note : Disk.children(folder)) {
            if (Files.isRegularFile(note)) {
                tasks.addAll(
                        Json.read(Files.readAllBytes(note), SpawnNote.class).tasks());
            }
        }
        return tasks;
    }

    /** The first rank speaks for an attempt, but the last to end writes its record. */
    public void leave(Making making) throws IOException {
        Disk.replace(folder.resolve(FIRST_RANK), Json.bytes(making));
    }

    public Optional<Making> leftByFirstRank() throws IOException {
        Path file = folder.resolve(FIRST_RANK);
        return Files.exists(file) ? Optional.of(Json.read(Files.readAllBytes(file), Making.class)) : Optional.empty();
    }

    public void clear() throws IOException {
        Disk.deleteTree(folder);
    }
}
