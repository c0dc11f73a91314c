package org.dandori.internal.folder.outputs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;

/** The outputs of a task's children that have been brought into its private folder. They are not its own doing. */
public final class ReceivedOutputs {
    private final Folder folder;

    public ReceivedOutputs(Folder folder) {
        this.folder = folder;
    }

    public void note(FileRequest.Left child) throws IOException {
        for (FileEntry file : child.files()) {
            Files.createDirectories(markOf(""));
            Files.write(markOf(asReceived(child.task(), file)), new byte[0]);
            Files.write(markOf(asItLies(file.path())), new byte[0]);
        }
    }

    /** Whether this output of this child has been brought before. */
    public boolean has(String child, FileEntry file) {
        return Files.exists(markOf(asReceived(child, file)));
    }

    /** Whether a file was brought, and has not been written since. */
    public boolean isUntouched(String path) {
        return Files.exists(markOf(asItLies(path)));
    }

    private static String asReceived(String child, FileEntry file) {
        return Digests.of(child + "\0" + file.path() + "\0" + file.digest());
    }

    private String asItLies(String path) {
        return Digests.of(path + "\0" + folder.stamp(path));
    }

    private Path markOf(String name) {
        return folder.root().resolve(FilePaths.OWN).resolve("children").resolve(name);
    }
}
