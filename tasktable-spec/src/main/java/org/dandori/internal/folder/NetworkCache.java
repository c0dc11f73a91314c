package org.dandori.internal.folder;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.dandori.internal.paths.FilePaths;

/**
 * An NFS client remembers for up to a minute which names a folder has and lacks, and each file's size and times,
 * whatever other machines do there. Opening the folder or the file makes it ask the server again. The caller sees to the user's rights.
 */
public final class NetworkCache {
    private NetworkCache() {}

    /** Brings these files and folders up to date, and every folder on the way to them or to these globs. */
    public static void refresh(Path root, Stream<String> paths) {
        // Sorted, so that a folder comes before those in it.
        Set<String> places = new TreeSet<>(Set.of(""));
        paths.forEach(path -> {
            for (String place = path; places.add(place); ) {
                place = FilePaths.parent(place);
            }
        });
        places.forEach(place -> open(root.resolve(place)));
    }

    /** As {@link #refresh}, and Dandori's own records there too. */
    public static void refreshWithRecords(Path root, Stream<String> paths) {
        refresh(root, paths);
        Path own = root.resolve(FilePaths.OWN);
        try {
            Disk.children(own).forEach(NetworkCache::open);
        } catch (IOException none) {
            // Nothing has been recorded there yet.
        }
    }

    private static void open(Path place) {
        try {
            BasicFileAttributes facts = Files.readAttributes(place, BasicFileAttributes.class);
            // Opening a pipe would wait for ever.
            if (facts.isDirectory() || facts.isRegularFile()) {
                FileChannel.open(place).close();
            }
        } catch (IOException absentOrUnreadable) {
            // Whoever needs what lies there says so.
        }
    }
}
