package org.dandori.files.node;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.dandori.internal.folder.Disk;

/**
 * Copies a large file at once and in no space, on a file system that can let two files share their blocks until one is
 * written. Java 17 has no call for that.
 */
final class Clones {
    /** A smaller file is copied sooner than a process starts. */
    private static final long WORTHWHILE_BYTES = 16 << 20;

    private static final Set<String> ABLE = Set.of("xfs", "btrfs");

    private Clones() {}

    /** Says whether it did. Both places must be this account's own, and nothing may lie at the second yet. */
    static boolean make(Path from, Path to, long size) throws IOException {
        if (size < WORTHWHILE_BYTES
                || !ABLE.contains(Files.getFileStore(to.resolveSibling("")).type())
                || !Files.isRegularFile(from)) {
            return false;
        }
        boolean made;
        try (InputStream success = Disk.start("/bin/cp", "--reflink=always", from.toString(), to.toString())) {
            made = success.read() >= 0 && Files.size(to) == size;
        }
        if (!made) {
            Files.deleteIfExists(to);
        }
        return made;
    }
}
