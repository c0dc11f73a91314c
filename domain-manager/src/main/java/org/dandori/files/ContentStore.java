package org.dandori.files;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Sizes;

/**
 * Contents on disk, by user and checksum. Within its limit it is a cache; beyond it, it keeps only what is pinned. Any
 * thread may use it. The folder is first read when it is first needed.
 */
public final class ContentStore {
    /** The variable that sets the limit, in the agent's or the manager's environment. */
    public static final String LIMIT_VARIABLE = "DANDORI_CACHE";

    private static final long USUAL_LIMIT = 50L << 30;
    private static final int USUAL_SHARE_OF_DISK = 10;

    private final Path folder;
    private final long wantedLimit;
    private final Map<String, Path> shelves = new ConcurrentHashMap<>();
    /** Least recently used first. */
    private final Map<Path, Long> sizes = new LinkedHashMap<>(16, 0.75f, true);

    private final Map<Path, Integer> pinCounts = new HashMap<>();
    /** When each was last written, as of its last check. One from an earlier life has had none: power may have failed. */
    private final Map<Path, Long> checked = new HashMap<>();

    /** Changed without the store's lock, which is held while files are deleted. */
    private volatile Set<Path> pinned = ConcurrentHashMap.newKeySet();

    private volatile boolean evicting = true;
    private long limit = -1;
    private long used;

    /** By the folder of a user's contents, with those that are arriving. */
    private final Map<Path, Long> usedByShelf = new HashMap<>();

    /** @param limit bytes; negative for a tenth of the disk, up to 50G */
    public ContentStore(Path folder, long limit) {
        this.folder = folder;
        wantedLimit = limit;
    }

    /** The limit that this process's environment sets, for the constructor. */
    public static long configuredLimit() {
        String text = System.getenv().getOrDefault(LIMIT_VARIABLE, "");
        try {
            return text.isEmpty() ? -1 : Sizes.parse(text);
        } catch (InputException e) {
            throw new InputException(LIMIT_VARIABLE + ": " + e.getMessage(), e);
        }
    }

    /** Keeps contents from eviction, whether they are here yet or not, until it is closed. */
    public final class Pin implements AutoCloseable {
        final String user;
        private final Set<Path> places = new HashSet<>();

        private boolean closed;

        private Pin(String user) {
            this.user = user;
        }

        public void add(String digest) {
            Path place = place(user, digest);
            synchronized (ContentStore.this) {
                if (!closed && places.add(place)) {
                    pinCounts.merge(place, 1, Integer::sum);
                }
            }
        }

        public void addAll(List<FileEntry> files) {
            files.stream().filter(file -> !file.digest().isEmpty()).forEach(file -> add(file.digest()));
        }

        @Override
        public void close() {
            synchronized (ContentStore.this) {
                places.forEach(
                        place -> pinCounts.computeIfPresent(place, (unused, count) -> count == 1 ? null : count - 1));
                places.clear();
                closed = true;
                evict(limit);
            }
        }
    }

    public Pin pin(String user) {
        return new Pin(user);
    }

    /** Keeps a content as a {@link Pin} does, but without counting. It never blocks. */
    public void pin(String user, String digest) {
        pinned.add(place(user, digest));
    }

    /** The content stays until the next {@link #trim}, or the next arrival. */
    public void unpin(String user, String digest) {
        pinned.remove(place(user, digest));
    }

    /** Replaces all pins in one step. */
    public void pinOnly(Map<String, List<String>> digestsByUser) {
        Set<Path> places = ConcurrentHashMap.newKeySet();
        digestsByUser.forEach((user, digests) -> digests.forEach(digest -> places.add(place(user, digest))));
        pinned = places;
    }

    /** Evicts nothing until {@link #resumeEviction}. After a restart, any content may turn out to be the only copy. */
    public void suspendEviction() {
        evicting = false;
    }

    public void resumeEviction() {
        evicting = true;
    }

    /** Evicts down to the limit. The first use of the store also deletes what an earlier life left half written. */
    public synchronized void trim() throws IOException {
        load();
        evict(limit);
    }

    private boolean isSpare(Path place) {
        return evicting && !pinCounts.containsKey(place) && !pinned.contains(place);
    }

    /** Whether the file is one of this store's that nothing pins. */
    public synchronized boolean isEvictable(Path file) {
        return file.startsWith(folder) && isSpare(file);
    }

    public boolean has(String user, FileRequest.Content content) throws IOException {
        Path place = place(user, content.digest());
        synchronized (this) {
            load();
            if (!Objects.equals(sizes.get(place), content.size())) {
                return false;
            }
            if (Objects.equals(checked.get(place), writtenAt(place))) {
                return true;
            }
        }
        try (InputStream in = Files.newInputStream(place)) {
            Digests.copy(in, OutputStream.nullOutputStream(), content);
        } catch (Digests.MismatchException | EOFException | NoSuchFileException damaged) {
            remove(place);
            return false;
        }
        synchronized (this) {
            checked.put(place, writtenAt(place));
        }
        return true;
    }

    /** Has the content read again before it is next trusted. */
    public synchronized void doubt(String user, String digest) {
        checked.remove(place(user, digest));
    }

    /** What is open stays readable even if it is evicted. */
    public FileChannel open(String user, String digest) throws IOException {
        return FileChannel.open(place(user, digest));
    }

    public Intake intake() {
        return new Intake(this);
    }

    /** Gives a content away by renaming it, unless it has more than the caller's one pin. Says whether it did. */
    public synchronized boolean moveOut(String user, String digest, Path to) throws IOException {
        Path place = place(user, digest);
        if (pinCounts.getOrDefault(place, 0) != 1
                || !evicting
                || !Files.getAttribute(place, "unix:nlink").equals(1)) {
            return false;
        }
        try {
            Files.move(place, to, StandardCopyOption.ATOMIC_MOVE);
        } catch (AtomicMoveNotSupportedException otherDisk) {
            return false;
        }
        remove(place);
        return true;
    }

    /** Takes a file by renaming it, unless the content is here already. It is read before it is trusted. */
    public synchronized void moveIn(String user, String digest, Path file) throws IOException {
        if (!holds(user, digest) && Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
            Disk.setMode(file, 0600);
            enter(user, Map.of(file, new FileRequest.Content(digest, Files.size(file))), false);
        }
    }

    /** Whether any of the user's contents has that size. */
    public synchronized boolean holdsSize(String user, long size) throws IOException {
        load();
        Path shelf = shelf(user);
        return sizes.entrySet().stream()
                .anyMatch(each -> each.getValue() == size && each.getKey().startsWith(shelf));
    }

    /** Deletes a content now, unless it is pinned. */
    public synchronized void discard(String user, String digest) throws IOException {
        load();
        Path place = place(user, digest);
        if (isSpare(place)) {
            remove(place);
        }
    }

    /** Whether the content is here, unchecked. */
    public synchronized boolean holds(String user, String digest) throws IOException {
        load();
        return sizes.containsKey(place(user, digest));
    }

    /** Deletes a user's contents, less those that are pinned or spared, and says how large they are. */
    public synchronized long clear(String user, Set<String> spared, boolean dryRun) throws IOException {
        load();
        Path shelf = shelf(user);
        long bytes = 0;
        for (Map.Entry<Path, Long> each : List.copyOf(sizes.entrySet())) {
            Path place = each.getKey();
            if (place.startsWith(shelf) && isSpare(place) && !spared.contains(String.valueOf(place.getFileName()))) {
                bytes += each.getValue();
                if (!dryRun) {
                    remove(place);
                }
            }
        }
        return bytes;
    }

    /** Evicts until the disk has that much free, or nothing is left to evict. Says whether it has. */
    public synchronized boolean makeRoom(long bytes) throws IOException {
        load();
        long lacking = bytes - free();
        if (lacking > 0) {
            evict(Math.max(0, used - lacking));
        }
        return lacking <= 0 || bytes <= free();
    }

    /** Bytes that the disk has left. */
    public long free() {
        return folder.toFile().getUsableSpace();
    }

    public long capacity() {
        return folder.toFile().getTotalSpace();
    }

    public synchronized long limit() throws IOException {
        load();
        return limit;
    }

    public synchronized long used() throws IOException {
        load();
        return used;
    }

    public synchronized long bytesOf(String user) throws IOException {
        load();
        return usedByShelf.getOrDefault(shelf(user), 0L);
    }

    synchronized void countArriving(String user, long bytes) {
        usedByShelf.merge(shelf(user), bytes, Long::sum);
    }

    private void count(Path place, long bytes) {
        used += bytes;
        usedByShelf.merge(place.resolveSibling(""), bytes, Long::sum);
    }

    /** Makes room for so many bytes, and gives a name to write them under. */
    synchronized Path draft(long size) throws IOException {
        load();
        evict(Math.max(0, limit - size));
        if (size > 0 && !makeRoom(size)) {
            throw new FileSystemException(
                    null,
                    null,
                    "no room for " + Sizes.format(size) + ": the disk has " + Sizes.format(free()) + " free");
        }
        return folder.resolve("incoming").resolve(UUID.randomUUID().toString());
    }

    /** @param read their checksums have just been taken */
    synchronized void enter(String user, Map<Path, FileRequest.Content> drafts, boolean read) throws IOException {
        madeShelf(user);
        for (Map.Entry<Path, FileRequest.Content> draft : drafts.entrySet()) {
            Path place = place(user, draft.getValue().digest());
            Files.move(draft.getKey(), place, StandardCopyOption.ATOMIC_MOVE);
            register(place, draft.getValue().size(), read);
        }
        evict(limit);
    }

    /** Gives a file that has just been read a second name, in the store. */
    synchronized void link(String user, Path file, FileRequest.Content content) throws IOException {
        load();
        madeShelf(user);
        Path place = place(user, content.digest());
        try {
            Files.createLink(place, file);
            register(place, content.size(), true);
        } catch (FileAlreadyExistsException perhapsDamaged) {
            enter(user, Map.of(Files.createLink(draft(0), file), content), true);
        }
    }

    private void register(Path place, long size, boolean read) throws IOException {
        count(place, size - Objects.requireNonNullElse(sizes.put(place, size), 0L));
        if (read) {
            checked.put(place, writtenAt(place));
        }
    }

    Path madeShelf(String user) throws IOException {
        Path shelf = shelf(user);
        return Files.isDirectory(shelf) ? shelf : Files.createDirectories(shelf);
    }

    private synchronized void remove(Path place) throws IOException {
        Files.deleteIfExists(place);
        count(place, -Objects.requireNonNullElse(sizes.remove(place), 0L));
        checked.remove(place);
    }

    private void evict(long target) {
        Iterator<Map.Entry<Path, Long>> oldest = sizes.entrySet().iterator();
        while (used > target && oldest.hasNext()) {
            Map.Entry<Path, Long> each = oldest.next();
            if (isSpare(each.getKey()) && (each.getKey().toFile().delete() || !Files.exists(each.getKey()))) {
                count(each.getKey(), -each.getValue());
                checked.remove(each.getKey());
                oldest.remove();
            }
        }
    }

    private void load() throws IOException {
        if (limit >= 0) {
            return;
        }
        Disk.setMode(Files.createDirectories(folder), 0700);
        Disk.deleteTree(folder.resolve("incoming"));
        Map<Path, BasicFileAttributes> found = new HashMap<>();
        for (Path shelf : Disk.children(folder)) {
            for (Path file : Disk.children(shelf)) {
                found.put(file, Files.readAttributes(file, BasicFileAttributes.class));
            }
        }
        Files.createDirectory(folder.resolve("incoming"));
        found.entrySet().stream()
                .sorted(Comparator.comparing(each -> each.getValue().lastModifiedTime()))
                .forEach(each -> sizes.put(each.getKey(), each.getValue().size()));

        sizes.forEach(this::count);
        limit = limitFor(folder, wantedLimit);
    }

    /** @param wanted as for the constructor */
    public static long limitFor(Path folder, long wanted) {
        return wanted >= 0 ? wanted : Math.min(USUAL_LIMIT, folder.toFile().getTotalSpace() / USUAL_SHARE_OF_DISK);
    }

    /** Where a content lies, if it is here. Only the store may write there. */
    public Path place(String user, String digest) {
        if (!Digests.isDigest(digest)) {
            throw new RefusedException(Refusal.Code.BAD_INPUT, Printable.quote(digest) + " is not a checksum");
        }
        return shelf(user).resolve(digest);
    }

    private static long writtenAt(Path place) throws IOException {
        try {
            return Files.getLastModifiedTime(place).to(TimeUnit.NANOSECONDS);
        } catch (NoSuchFileException gone) {
            return -1;
        }
    }

    private Path shelf(String user) {
        return shelves.computeIfAbsent(
                user, name -> folder.resolve("of-" + HexFormat.of().formatHex(name.getBytes(StandardCharsets.UTF_8))));
    }
}
