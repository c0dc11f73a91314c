package org.dandori.internal.folder;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.dandori.internal.paths.FilePaths;

/** Small steps on a file system. */
public final class Disk {
    /** Permissions alone: no set-user-id bit travels. */
    public static final int PERMISSIONS = 0777;

    private Disk() {}

    /** A name beside the path that nothing else uses. */
    public static Path beside(Path path) {
        return path.resolveSibling(FilePaths.OWN + "-" + UUID.randomUUID());
    }

    public static void setMode(Path path, int mode) throws IOException {
        Files.setAttribute(path, "unix:mode", mode & PERMISSIONS);
    }

    /** Replaces a small file whole. */
    public static void replace(Path file, byte[] content) throws IOException {
        try (Draft draft = Drafts.begin(file.resolveSibling(Drafts.BESIDE_RECORDS))) {
            draft.append(content);
            Files.move(draft.path(), file, StandardCopyOption.ATOMIC_MOVE);
        }
    }

    public static List<Path> children(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
        } catch (UncheckedIOException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    /** Deletes a file, or a folder with all in it, read-only or not. No link is followed. */
    public static void deleteTree(Path path) throws IOException {
        try {
            Files.deleteIfExists(path);
        } catch (DirectoryNotEmptyException full) {
            setMode(path, 0700);
            empty(path);
            Files.deleteIfExists(path);
        }
    }

    public static void empty(Path folder) throws IOException {
        for (Path child : children(folder)) {
            deleteTree(child);
        }
    }

    /**
     * Starts one of the system's tools. The stream gets a byte if it succeeds: an exit status would not do, as an agent
     * collects those of stray children.
     */
    public static InputStream start(String... command) throws IOException {
        List<String> words = new ArrayList<>(List.of("/bin/sh", "-c", "\"$@\" > /dev/null 2>&1 && echo", "sh"));
        words.addAll(List.of(command));
        return new ProcessBuilder(words).start().getInputStream();
    }

    /** The fault in words; the file system's own exceptions often give the path alone. */
    public static String explain(IOException e) {
        if (e instanceof NoSuchFileException missing) {
            return missing.getFile() + " does not exist";
        }
        if (e instanceof AccessDeniedException denied) {
            return denied.getFile() + ": permission denied";
        }
        if (e instanceof FileAlreadyExistsException inTheWay) {
            return inTheWay.getFile() + " is in the way";
        }
        return String.valueOf(e.getMessage());
    }
}
