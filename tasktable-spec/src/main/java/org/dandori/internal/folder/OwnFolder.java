package org.dandori.internal.folder;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.dandori.internal.paths.FilePaths;

/** Makes Dandori's own folder in a job's folder, which tells git to ignore all that is in it. */
public final class OwnFolder {
    private static final String IGNORE = ".gitignore";
    /** How far below it Dandori makes folders before anything else is there. */
    private static final int DEPTH = 3;

    private OwnFolder() {}

    /** Makes a folder and those on the way to it, of which Dandori's own may be one. */
    public static void make(Path folder) throws IOException {
        Files.createDirectories(folder);
        hide(folder);
    }

    /** For a folder that is Dandori's own, or lies in that; with any other, nothing happens. */
    public static void hide(Path folder) {
        Path own = folder;
        for (int level = 0; own != null && level < DEPTH; level++) {
            if (own.endsWith(FilePaths.OWN)) {
                ignoreAll(own.resolve(IGNORE));
                return;
            }
            own = own.getParent();
        }
    }

    private static void ignoreAll(Path file) {
        try {
            if (!file.toFile().exists()) {
                Files.writeString(file, "*\n", StandardOpenOption.CREATE_NEW);
            }
        } catch (IOException racedOrUnwritable) {
            // No task depends on it.
        }
    }
}
