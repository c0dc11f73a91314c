package org.dandori.internal.folder;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.dandori.internal.command.ProcessSettings;
import org.dandori.internal.paths.FileNames;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.GlobCache;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.paths.ignore.GitIgnore;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.ProjectBounds;
import org.dandori.internal.text.Printable;
import org.jspecify.annotations.Nullable;

/** A job's folder, or a private one that stands for it: what lies there, and its checksums. Any thread may use it. */
public final class Folder {
    /** The most files and folders that one declared name may stand for. */
    public static final int MOST_FILES = 200_000;

    /** Smaller files are read each time, which also keeps a quick edit from hiding within one tick of the clock. */
    private static final long REMEMBERED_BYTES = 1 << 20;

    /** Tasks that start together wait for one of them to read a large input, instead of each reading it. */
    private static final Object[] READING =
            Stream.generate(Object::new).limit(256).toArray();

    private static final int SET_GROUP_ID = 02000;

    private final Path root;
    private final Rights rights;
    private final Path sums;
    private final int umask;
    private final @Nullable GlobCache globs;

    public Folder(Path root, Rights rights) {
        this(root, rights, root.resolve(FilePaths.OWN).resolve("sums"));
    }

    /** @param sums where the checksums of large files are remembered */
    public Folder(Path root, Rights rights, Path sums) {
        this(root, rights, sums, ProcessSettings.NO_UMASK);
    }

    private Folder(Path root, Rights rights, Path sums, int umask) {
        this.umask = umask;
        this.root = root;
        this.rights = rights;
        this.sums = sums;
        globs = null;
    }

    private Folder(Folder live) {
        root = live.root;
        rights = live.rights;
        sums = live.sums;
        umask = live.umask;
        globs = new GlobCache(root);
    }

    /** For one pass over many names: what patterns match is taken from the first listing of each folder. */
    public Folder cached() {
        return new Folder(this);
    }

    /** The same folder, in which {@link #makeFolders} follows the submitter's umask and not this process's. */
    public Folder withUmask(int submitters) {
        return new Folder(root, rights, sums, submitters);
    }

    /** Makes a folder and those on the way to it. The caller must be acting with this folder's {@link #rights}. */
    public void makeFolders(Path place) throws IOException {
        Path parent = place.getParent();
        if (Files.isDirectory(place) || parent == null) {
            return;
        }
        makeFolders(parent);
        try {
            Files.createDirectory(place);
        } catch (FileAlreadyExistsException raced) {
            if (Files.isDirectory(place)) {
                return;
            }
            throw raced;
        }
        if (umask != ProcessSettings.NO_UMASK) {
            // The set-group-id bit that a shared folder hands down must stay.
            int inherited = (Integer) Files.getAttribute(place, "unix:mode") & SET_GROUP_ID;
            try {
                Files.setAttribute(place, "unix:mode", inherited | (Disk.PERMISSIONS & ~umask));
            } catch (FileSystemException withoutModes) {
                // Some file systems have no modes to set.
            }
        }
    }

    public Path root() {
        return root;
    }

    public Rights rights() {
        return rights;
    }

    /** What a declared file, folder or glob stands for, without checksums. Links are followed. The folder itself stands for what git would not ignore. */
    public List<FileEntry> list(String declared) throws IOException {
        return rights.call(() -> {
            List<FileEntry> found = new ArrayList<>();
            add(declared, found, new ArrayDeque<>(), declared.equals(ProjectBounds.NAME) ? new GitIgnore(root) : null);
            if (found.isEmpty() && Globs.isGlob(declared)) {
                for (String match : globs == null ? Globs.expand(root, declared) : globs.expand(declared)) {
                    if (!FilePaths.isOwn(match)) {
                        add(match, found, new ArrayDeque<>(), null);
                    }
                }
            }
            return found;
        });
    }

    /** As {@link #list(String)} for several, each file once and in order of path. */
    public List<FileEntry> list(Collection<String> declared) throws IOException {
        Map<String, FileEntry> found = new TreeMap<>();
        for (String each : declared) {
            list(each).forEach(file -> found.put(file.path(), file));
        }
        return List.copyOf(found.values());
    }

    private void add(String path, List<FileEntry> found, Deque<Object> above, @Nullable GitIgnore ignore)
            throws IOException {
        try {
            addExisting(path, found, above, ignore);
        } catch (NoSuchFileException absent) {
            // Or deleted meanwhile, as when a newer value of an output folder arrives.
        } catch (IOException e) {
            if (Files.exists(root.resolve(path))) {
                throw e;
            }
        }
    }

    private void addExisting(String path, List<FileEntry> found, Deque<Object> above, @Nullable GitIgnore ignore)
            throws IOException {
        Path place = root.resolve(path);
        if (found.size() >= MOST_FILES) {
            throw new IOException("more than " + MOST_FILES + " files lie under one name, up to "
                    + Printable.quote(path) + "; pack them into an archive");
        }
        Map<String, Object> facts = Files.readAttributes(place, "unix:mode,size,fileKey,isDirectory,isRegularFile");
        int mode = (Integer) Objects.requireNonNull(facts.get("mode")) & Disk.PERMISSIONS;
        if (Boolean.TRUE.equals(facts.get("isRegularFile"))) {
            found.add(new FileEntry(path, "", (Long) Objects.requireNonNull(facts.get("size")), mode, List.of()));
        } else if (Boolean.TRUE.equals(facts.get("isDirectory")) && !above.contains(facts.get("fileKey"))) {
            List<Path> children = Disk.children(place);
            boolean top = path.equals(".");
            if (!top) {
                found.add(new FileEntry(path, "", 0, mode | FileEntry.FOLDER, List.of()));
            }
            above.push(Objects.requireNonNull(facts.get("fileKey")));
            for (Path child : children) {
                String name = FileNames.of(child);
                String below = top ? name : path + "/" + name;
                if (!name.equals(FilePaths.OWN)
                        && !name.startsWith(FilePaths.OWN + "-")
                        && (ignore == null || !ignore.ignores(below, Files.isDirectory(child)))) {
                    add(below, found, above, ignore);
                }
            }
            above.pop();
        }
    }

    public boolean exists(String path) throws IOException {
        return rights.call(() -> Files.exists(root.resolve(path)));
    }

    public FileChannel open(String path) throws IOException {
        return rights.call(() -> {
            Path file = root.resolve(path);
            // Opening a pipe would wait for ever.
            if (!Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
                throw new FileSystemException(file.toString(), null, "not a plain file");
            }
            return FileChannel.open(file);
        });
    }

    public List<FileEntry> summed(List<FileEntry> files) throws IOException {
        List<FileEntry> summed = new ArrayList<>(files.size());
        for (FileEntry file : files) {
            summed.add(summed(file));
        }
        return summed;
    }

    /** With the size and checksum that the file has now. */
    public FileEntry summed(FileEntry file) throws IOException {
        if (file.isFolder()) {
            return file;
        }
        try (FileChannel channel = open(file.path())) {
            long size = channel.size();
            String digest = size < REMEMBERED_BYTES ? read(channel, size) : recall(file.path(), channel, size);
            return new FileEntry(file.path(), digest, size, file.mode(), file.holders());
        }
    }

    /** Whether the folder has the file with that very content. */
    public boolean has(FileEntry file) {
        try {
            Path place = root.resolve(file.path());
            BasicFileAttributes facts = rights.call(() -> Files.readAttributes(place, BasicFileAttributes.class));
            return file.isFolder()
                    ? facts.isDirectory()
                    : facts.size() == file.size() && summed(file).digest().equals(file.digest());
        } catch (IOException missing) {
            return false;
        }
    }

    /** Differs once the file has been written to or replaced; empty if there is none. Never ordered, only compared. */
    public String stamp(String path) {
        try {
            return rights.call(() -> new TreeMap<>(
                            Files.readAttributes(root.resolve(path), "unix:ino,size,lastModifiedTime,ctime"))
                    .values()
                    .toString());
        } catch (IOException missing) {
            return "";
        }
    }

    /** Deletes those of the files that still have that content, and those of the folders that are then empty. */
    public void deleteUnchanged(List<FileEntry> files) throws IOException {
        rights.run(() ->
                NetworkCache.refresh(root, files.stream().map(FileEntry::path).filter(FilePaths::isSafe)));
        for (FileEntry file : files.stream()
                .sorted(Comparator.comparing(FileEntry::path).reversed())
                .toList()) {
            if (FilePaths.isSafe(file.path()) && has(file)) {
                rights.call(() -> root.resolve(file.path()).toFile().delete()
                        && note(file.path()).toFile().delete());
            }
        }
    }

    /** Saves reading a file again whose checksum is known. */
    public void remember(FileEntry file) {
        if (file.size() >= REMEMBERED_BYTES) {
            remember(file.path(), stamp(file.path()), file.digest());
        }
    }

    /** Whether the checksum of the file, as it is now, is known without reading it. */
    boolean remembers(String path) {
        return noted(path).startsWith(stamp(path));
    }

    void remember(String path, String stamp, String digest) {
        try {
            rights.run(() -> Disk.replace(note(path), (stamp + digest).getBytes(StandardCharsets.UTF_8)));
        } catch (IOException readOnly) {
            // The file is then read again next time.
        }
    }

    private String recall(String path, FileChannel channel, long size) throws IOException {
        synchronized (READING[Math.floorMod(path.hashCode(), READING.length)]) {
            String stamp = stamp(path);
            String noted = noted(path);
            if (noted.startsWith(stamp) && Digests.isDigest(noted.substring(stamp.length()))) {
                return noted.substring(stamp.length());
            }
            String digest = read(channel, size);
            remember(path, stamp, digest);
            return digest;
        }
    }

    private String noted(String path) {
        try {
            return rights.call(() -> Files.readString(note(path)));
        } catch (IOException none) {
            return "";
        }
    }

    private Path note(String path) {
        return sums.resolve(Digests.of(path).substring(0, 32));
    }

    private static String read(FileChannel channel, long size) throws IOException {
        return Digests.copy(Channels.newInputStream(channel), OutputStream.nullOutputStream(), size);
    }
}
