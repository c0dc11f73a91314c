package org.dandori.agent.saving;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.paths.FileNames;

/** A folder as one stream: its folders, files (with their time, and whether they are executable) and links. */
public final class Archive {
    private static final String HEADER = "dandori saved state 1";
    private static final int END = 0;
    private static final int FOLDER = 1;
    private static final int FILE = 2;
    private static final int LINK = 3;
    private static final int BUFFER = 128 * 1024;

    private static final int OWNER_EXECUTES = 0100;

    /** Starts a name that is not UTF-8, and is therefore encoded. No path holds this character. */
    private static final String ENCODED = "\0";

    private Archive() {}

    public static void pack(Path folder, OutputStream target) throws IOException {
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(target, BUFFER));
        out.writeUTF(HEADER);
        byte[] buffer = new byte[BUFFER];
        for (Path path : walk(folder)) {
            BasicFileAttributes seen = Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            if (path.equals(folder) || seen.isOther()) {
                continue;
            }
            out.write(seen.isDirectory() ? FOLDER : seen.isSymbolicLink() ? LINK : FILE);
            out.writeUTF(text(folder.relativize(path)));
            if (seen.isSymbolicLink()) {
                out.writeUTF(text(Files.readSymbolicLink(path)));
            } else if (seen.isRegularFile()) {
                out.writeBoolean(Files.isExecutable(path));
                out.writeLong(seen.lastModifiedTime().toMillis());
                out.writeLong(seen.size());
                try (InputStream in = Files.newInputStream(path, LinkOption.NOFOLLOW_LINKS)) {
                    copy(in, out, seen.size(), buffer);
                }
            }
        }
        out.write(END);
        out.flush();
    }

    /** Fills an empty folder. An entry's parent must be a folder made here, so nothing can be written outside. */
    public static void unpack(InputStream source, Path folder) throws IOException {
        DataInputStream in = new DataInputStream(new BufferedInputStream(source, BUFFER));
        if (!in.readUTF().equals(HEADER)) {
            throw new IOException("the saved state is of an unknown format");
        }
        Set<Path> folders = new HashSet<>(Set.of(folder));
        byte[] buffer = new byte[BUFFER];
        for (int kind = in.readByte(); kind != END; kind = in.readByte()) {
            String name = in.readUTF();
            Path path = folder.resolve(path(name)).normalize();
            if (!folders.contains(path.getParent())) {
                throw new IOException("the saved state names a path outside its folder: " + name);
            }
            switch (kind) {
                case FOLDER -> folders.add(Files.createDirectory(path));
                case LINK -> Files.createSymbolicLink(path, path(in.readUTF()));
                case FILE -> {
                    boolean executable = in.readBoolean();
                    FileTime modified = FileTime.fromMillis(in.readLong());
                    try (OutputStream out = Files.newOutputStream(path, StandardOpenOption.CREATE_NEW)) {
                        copy(in, out, in.readLong(), buffer);
                    }
                    if (executable) {
                        Disk.setMode(path, (Integer) Files.getAttribute(path, "unix:mode") | OWNER_EXECUTES);
                    }
                    Files.setLastModifiedTime(path, modified);
                }
                default -> throw new IOException("the saved state is damaged");
            }
        }
    }

    /** Deletes a folder and all in it, following no link. */
    public static void delete(Path folder) throws IOException {
        empty(folder);
        Files.deleteIfExists(folder);
    }

    public static void empty(Path folder) throws IOException {
        if (Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)) {
            for (Path path : walk(folder).stream()
                    .skip(1)
                    .sorted(Comparator.reverseOrder())
                    .toList()) {
                Files.deleteIfExists(path);
            }
        }
    }

    private static List<Path> walk(Path folder) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.toList();
        } catch (UncheckedIOException unreadable) {
            throw unreadable.getCause();
        }
    }

    private static void copy(InputStream in, OutputStream out, long size, byte[] buffer) throws IOException {
        for (long left = size; left > 0; ) {
            int count = in.read(buffer, 0, (int) Math.min(buffer.length, left));
            if (count < 0) {
                throw new EOFException("a file of the saved state is cut short");
            }
            out.write(buffer, 0, count);
            left -= count;
        }
    }

    private static String text(Path path) {
        return FileNames.isUtf8(path) ? path.toString() : ENCODED + FileNames.encode(path);
    }

    private static Path path(String text) {
        return text.startsWith(ENCODED) ? FileNames.decode(text.substring(ENCODED.length())) : Path.of(text);
    }
}
