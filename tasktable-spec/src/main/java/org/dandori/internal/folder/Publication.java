package org.dandori.internal.folder;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.text.Printable;

/**
 * Files that appear in a folder whole or not at all. Each is first written under a hidden name, and
 * none is renamed until all are there. A new folder appears in one step; one that exists keeps what else is in it.
 */
public final class Publication implements Closeable {
    private static final int OWNER_WRITES = 0200;
    private static final int MOST_TRIES = 5;

    private final Folder folder;
    private final boolean durable;
    /** By path: the hidden names of files, and of new folders. What lies in a new folder needs none. */
    private final Map<String, Path> drafts = new LinkedHashMap<>();

    private final Map<String, Path> newFolders = new HashMap<>();
    private final Deque<FileEntry> folders = new ArrayDeque<>();
    private final Map<Path, FileEntry> files = new LinkedHashMap<>();
    private boolean finished;

    private final Drafts listed;

    /**
     * @param durable the folder lasts: the contents must be on the disk before they get their names, and drafts that a kill
     *     leaves must be found later
     */
    public Publication(Folder folder, boolean durable) {
        this.folder = folder;
        this.durable = durable;
        listed = new Drafts(folder.root());
    }

    /** Writes one file's bytes. */
    public interface Filler {
        void fill(FileChannel out) throws IOException;
    }

    /** A folder must be added before what lies in it. */
    public void add(FileEntry file, Filler filler) throws IOException {
        if (!FilePaths.isSafe(file.path())) {
            throw new IOException(Printable.quote(file.path()) + " does not lie in the job's folder");
        }
        if (file.isFolder()) {
            folder.rights().run(() -> addFolder(file));
            return;
        }
        Path draft = folder.rights().call(() -> draftForFile(file.path()));
        try (FileChannel out = folder.rights()
                .call(() -> FileChannel.open(
                        draft,
                        Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
                        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))))) {
            if (durable && file.size() >= Syncs.LARGE_BYTES) {
                Syncs.whileWriting(out, () -> {
                    filler.fill(out);
                    return file;
                });
            } else {
                filler.fill(out);
            }
        }
        files.put(draft, file);
    }

    private void addFolder(FileEntry entry) throws IOException {
        if (!Files.isDirectory(folder.root().resolve(entry.path()))) {
            newFolders.put(entry.path(), Files.createDirectory(draftFor(entry.path())));
            folders.push(entry);
        }
    }

    private Path draftForFile(String path) throws IOException {
        Path place = folder.root().resolve(path);
        if (!newFolders.containsKey(FilePaths.parent(path)) && Files.isDirectory(place, LinkOption.NOFOLLOW_LINKS)) {
            throw new FileSystemException(place.toString(), null, "a folder is in the way");
        }
        return draftFor(path);
    }

    /** Another process may be making the same folder at this moment. The two are merged at the commit. */
    private Path draftFor(String path) throws IOException {
        Path place = folder.root().resolve(path);
        Path newParent = newFolders.get(FilePaths.parent(path));
        if (newParent != null) {
            return newParent.resolve(String.valueOf(place.getFileName()));
        }
        folder.makeFolders(place.resolveSibling(""));
        if (FilePaths.isOwn(path)) {
            OwnFolder.hide(place.resolveSibling(""));
        }
        Path draft = durable ? listed.nameFor(path) : Disk.beside(place);
        drafts.put(path, draft);
        return draft;
    }

    /** Does all that takes time before the files can get their names. Nothing may be added afterwards. */
    public void finish() throws IOException {
        if (finished) {
            return;
        }
        if (durable) {
            // A record that a power cut damages only makes its task run again.
            Syncs.force(
                    files.entrySet().stream()
                            .filter(file -> !FilePaths.isOwn(file.getValue().path()))
                            .map(Map.Entry::getKey)
                            .toList(),
                    folder.rights());
        }
        for (Map.Entry<Path, FileEntry> file : files.entrySet()) {
            folder.rights()
                    .run(() -> Disk.setMode(file.getKey(), file.getValue().mode()));
        }
        finished = true;
    }

    public void commit() throws IOException {
        commit(path -> true);
    }

    /** @param wanted asked about each file just before it replaces what is there */
    public void commit(Predicate<String> wanted) throws IOException {
        finish();
        // Innermost first, as a folder may be read-only.
        for (FileEntry each : folders) {
            // One that moves to another parent must be writable until it has.
            int mode = drafts.containsKey(each.path()) ? each.mode() | OWNER_WRITES : each.mode();
            folder.rights().run(() -> Disk.setMode(Objects.requireNonNull(newFolders.get(each.path())), mode));
        }
        Set<String> passed = new HashSet<>();
        for (Map.Entry<String, Path> draft : drafts.entrySet()) {
            if (newFolders.containsKey(draft.getKey()) || wanted.test(draft.getKey())) {
                folder.rights()
                        .run(() -> giveName(draft.getValue(), folder.root().resolve(draft.getKey())));
            } else {
                passed.add(draft.getKey());
            }
        }
        for (FileEntry each : folders) {
            if (drafts.containsKey(each.path()) && (each.mode() & OWNER_WRITES) == 0) {
                folder.rights().run(() -> Disk.setMode(folder.root().resolve(each.path()), each.mode()));
            }
        }
        if (durable) {
            files.values().stream()
                    .filter(file -> !passed.contains(file.path()))
                    .forEach(folder::remember);
        }
    }

    /** The folder that was made for it has been empty since, so another process may have removed or replaced it. */
    private void giveName(Path draft, Path place) throws IOException {
        for (int tries = 1; ; tries++) {
            try {
                rename(draft, place);
                return;
            } catch (NoSuchFileException gone) {
                if (tries == MOST_TRIES || !Files.exists(draft)) {
                    throw gone;
                }
                folder.makeFolders(place.resolveSibling(""));
            }
        }
    }

    private static void rename(Path draft, Path place) throws IOException {
        try {
            Files.move(draft, place, StandardCopyOption.ATOMIC_MOVE);
        } catch (FileSystemException e) {
            // A folder that is mounted from the same disk looks like any other until now.
            if (e instanceof AtomicMoveNotSupportedException) {
                Path copy = Files.copy(draft, Disk.beside(place), StandardCopyOption.COPY_ATTRIBUTES);
                if (!Files.isDirectory(draft)) {
                    Files.move(copy, place, StandardCopyOption.ATOMIC_MOVE);
                    return;
                }
                rename(copy, place);
                Files.deleteIfExists(copy);
            }
            if (!Files.isDirectory(draft) || !Files.isDirectory(place)) {
                throw e;
            }
            // Someone else made the folder meanwhile.
            Disk.setMode(draft, 0700);
            for (Path child : Disk.children(draft)) {
                rename(child, place.resolve(String.valueOf(child.getFileName())));
            }
        }
    }

    /** Removes whatever was not committed. */
    @Override
    public void close() throws IOException {
        try {
            for (Path draft : drafts.values()) {
                folder.rights().run(() -> Disk.deleteTree(draft));
            }
        } finally {
            folder.rights().run(listed::close);
        }
    }
}
