package org.dandori.internal.home;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.Set;
import org.dandori.internal.json.Json;
import org.dandori.internal.json.MalformedException;

/** Folders and small files that only this account can read, and that a crash leaves old or new but never half. */
public final class PrivateFiles {
    private static final Set<PosixFilePermission> OWNER_ONLY = PosixFilePermissions.fromString("rwx------");

    private PrivateFiles() {}

    /** Makes the folder and its missing parents. */
    public static Path folder(Path folder) {
        try {
            if (!Files.isDirectory(folder)) {
                Files.createDirectories(folder, PosixFilePermissions.asFileAttribute(OWNER_ONLY));
            }
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException("cannot make the folder " + folder + " (" + e + ")", e);
        }
    }

    /** This account's folder in a place like /tmp, where someone else could have made it first. */
    static Path folderAmongOthers(Path parent) throws IOException {
        Path probe = Files.createTempFile(parent, "dandori", null);
        Object uid = Files.getAttribute(probe, "unix:uid");
        Files.delete(probe);
        Path folder = folder(parent.resolve("dandori-" + uid));
        PosixFileAttributes found = Files.readAttributes(folder, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        if (!found.isDirectory()
                || !found.permissions().equals(OWNER_ONLY)
                || !uid.equals(Files.getAttribute(folder, "unix:uid", LinkOption.NOFOLLOW_LINKS))) {
            throw new IOException(folder + " is not a private folder of this account; remove it, or set "
                    + Home.VARIABLE + " to a short path on a local disk");
        }
        return folder;
    }

    /** A record as JSON. */
    public static void write(Path file, Record value) throws IOException {
        write(file, Json.bytes(value));
    }

    public static void write(Path file, byte[] bytes) throws IOException {
        Path folder = folder(file.toAbsolutePath().resolveSibling(""));
        replace(file, folder, draft -> Files.write(draft, bytes, StandardOpenOption.WRITE, StandardOpenOption.SYNC));
        try (FileChannel entries = FileChannel.open(folder)) {
            entries.force(true);
        }
    }

    public interface Filling<E extends Exception> {
        void fill(Path draft) throws IOException, E;
    }

    /** The file appears whole or not at all. Its draft lies in {@code drafts}, which must be on the same disk. */
    public static <E extends Exception> void replace(Path file, Path drafts, Filling<E> filling) throws IOException, E {
        Path draft = Files.createTempFile(drafts, ".draft", null);
        try {
            filling.fill(draft);
            LastingFiles.protect(draft);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** Empty if there is no such file. */
    public static <T> Optional<T> read(Path file, Class<T> type) throws IOException {
        try {
            // It may be an earlier release's.
            LastingFiles.protect(file);
            return Optional.of(Json.read(Files.readAllBytes(file), type));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (MalformedException e) {
            throw new IOException(file + " is damaged: " + e.getMessage(), e);
        }
    }
}
