package org.dandori.internal.home;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;

/**
 * Keeps state in /var/tmp from being cleaned away. An account with a network home has no other local folder, and
 * systemd-tmpfiles deletes what has lain unused there, except for files with the sticky bit.
 */
public final class LastingFiles {
    private static final Path CLEANED = Path.of("/var/tmp");
    private static final int STICKY = 01000;

    private LastingFiles() {}

    public static boolean isAtRisk(Path path) {
        return path.startsWith(CLEANED);
    }

    /** Protects a file, or all that a folder holds now. */
    public static void protect(Path path) throws IOException {
        if (!isAtRisk(path)) {
            return;
        }
        Files.walkFileTree(path, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                if (attributes.isRegularFile()) {
                    makeSticky(file);
                }
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException gone) {
                return FileVisitResult.CONTINUE;
            }
        });
    }

    private static void makeSticky(Path file) {
        try {
            int mode = (Integer) Files.getAttribute(file, "unix:mode", LinkOption.NOFOLLOW_LINKS);
            if ((mode & STICKY) == 0) {
                // By its path: closing a descriptor of the store would release SQLite's locks.
                Files.setAttribute(file, "unix:mode", mode | STICKY);
            }
        } catch (IOException goneOrNotAllowed) {
            // Systems other than Linux keep the bit for root.
        }
    }
}
