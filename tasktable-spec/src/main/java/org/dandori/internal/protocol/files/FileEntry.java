package org.dandori.internal.protocol.files;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One file or folder of a job. There are no links: a link travels as what it points to.
 *
 * @param path relative to the job's folder; absolute only for a file that the table places {@code on} nodes
 * @param digest the SHA-256 of its content; empty for a folder, and for a file that nobody has had to read yet
 * @param mode its permissions, plus {@link #FOLDER} for a folder
 * @param holders the nodes that have the content, {@link #MANAGER} and {@link #HOME}; empty once it is deleted or lost
 * @param made only in the entry that lets a task be reused: the run whose outputs then stand
 */
public record FileEntry(
        String path,
        String digest,
        long size,
        int mode,
        List<String> holders,
        @Nullable Making made) {
    /** No node can have this name. */
    public static final String MANAGER = "@manager";

    /** Stands for the job's own folder, and so for every node that shares it. */
    public static final String HOME = "@home";

    public static final int FOLDER = 0x4000;

    /** In {@code mode}: it lies in an output folder, but the folder's task did not make it. */
    private static final int FOREIGN = 0x10000;

    public FileEntry {
        holders = List.copyOf(holders);
    }

    public FileEntry(String path, String digest, long size, int mode, List<String> holders) {
        this(path, digest, size, mode, holders, null);
    }

    public boolean isFolder() {
        return (mode & FOLDER) != 0;
    }

    public boolean isForeign() {
        return (mode & FOREIGN) != 0;
    }

    public FileEntry asForeign() {
        return new FileEntry(path, digest, size, mode | FOREIGN, holders);
    }

    public boolean isHome() {
        return holders.contains(HOME);
    }

    /** Whether it is a file whose checksum is still to be taken. */
    public boolean lacksDigest() {
        return digest.isEmpty() && !isFolder();
    }

    public FileEntry withPath(String other) {
        return new FileEntry(other, digest, size, mode, holders);
    }

    public FileEntry withDigest(String other) {
        return new FileEntry(path, other, size, mode, holders);
    }

    public FileEntry withHolders(List<String> others) {
        return new FileEntry(path, digest, size, mode, others);
    }

    public FileEntry alsoAt(String holder) {
        return holders.contains(holder)
                ? this
                : withHolders(Stream.concat(holders.stream(), Stream.of(holder)).toList());
    }
}
