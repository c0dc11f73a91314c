package org.dandori.manager.server.backup;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.text.InputException;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.input.StoredDomain;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.server.disk.ManagerDisk;
import org.dandori.manager.server.disk.ManagerFolder;
import org.dandori.manager.server.loop.SteadyClock;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.server.transport.Listeners;
import org.dandori.manager.store.DomainIdentity;
import org.dandori.manager.store.Store;
import org.dandori.manager.store.StoreException;
import org.jspecify.annotations.Nullable;

/** A backup is a zip archive of a consistent copy of the store, and of the services' files. */
public final class Backups {
    /** More than any manager starts, so that a restored one never uses a run's number again. */
    private static final long RUNS_PER_SECOND = 100_000;
    /** Skipped when the lost store cannot say how far it had counted. */
    private static final long UNKNOWN_JOBS = 10_000;

    /** The services' folders whose files are large or many, and harmless if one is left over. */
    private static final List<String> BULK = List.of("files", "logs");

    private final ManagerContext manager;
    private final Store store;
    private final ManagerDisk disk;
    private final Listeners listeners;
    private final Predicate<Path> dispensable;

    /** Only in a backup's store: when it was made, and by the manager at which addresses. */
    public record Taken(double time, String host, List<String> addresses) {}

    /** A file as it was when it was written to an archive. */
    public record Version(Path file, long size, FileTime changed) {}

    public Backups(
            ManagerContext manager, Store store, ManagerDisk disk, Listeners listeners, Predicate<Path> dispensable) {
        this.manager = manager;
        this.store = store;
        this.disk = disk;
        this.listeners = listeners;
        this.dispensable = dispensable;
    }

    Path folder() {
        return disk.folder();
    }

    public void requireRoom() {
        disk.requireRoom(disk.storeBytes());
    }

    /** Call it before a backup, from which on this manager must reckon with another. */
    public void prepare() {
        requireRoom();
        if (!listeners.address().isEmpty()
                || !manager.query(domain -> domain.files().alone())) {
            manager.tell(new Event.BackingUp());
        }
    }

    public void write(OutputStream out) throws IOException {
        write(new HashSet<>(), out);
    }

    /** @param sent files to leave out, unless they have changed */
    public void write(Set<Version> sent, OutputStream out) throws IOException {
        // This also makes the key of a private domain, which a restored manager needs to prove itself to this one.
        List<String> addresses = listeners.forInvites().remote().addresses();
        Taken stamp = new Taken(SteadyClock.wallSeconds(), manager.home().host(), addresses);
        write(store, stamp, folder(), file -> isWanted(file, sent), out);
    }

    /** An archive of just the logs and the files, which are added to {@code sent}. */
    public void writeBulk(Set<Version> sent, OutputStream out) throws IOException {
        ZipOutputStream zip = zipTo(out);
        for (String service : BULK) {
            addAll(zip, folder(), store.folderOf(service), file -> isWanted(file, sent));
        }
        zip.finish();
    }

    private boolean isWanted(Path file, Set<Version> sent) throws IOException {
        return !dispensable.test(file)
                && sent.add(new Version(file, Files.size(file), Files.getLastModifiedTime(file)));
    }

    private interface Choice {
        boolean includes(Path file) throws IOException;
    }

    private static void write(Store store, Taken stamp, Path folder, Choice choice, OutputStream out)
            throws IOException {
        Path scratch = scratchIn(folder);
        try {
            Path copy = scratch.resolve(Store.FILE);
            store.copyTo(copy);
            try (Store stamped = Store.open(copy)) {
                stamped.set(stamp);
            }
            ZipOutputStream zip = zipTo(out);
            add(zip, Store.FILE, copy);
            addAll(zip, folder, folder.resolve(ManagerFolder.DATA), choice);
            zip.finish();
        } finally {
            Disk.deleteTree(scratch);
        }
    }

    private static Path scratchIn(Path folder) throws IOException {
        return Files.createTempDirectory(PrivateFiles.folder(folder.resolve(ManagerFolder.SCRATCH)), "backup");
    }

    private static ZipOutputStream zipTo(OutputStream out) {
        ZipOutputStream zip = new ZipOutputStream(out);
        zip.setLevel(Deflater.BEST_SPEED);
        return zip;
    }

    private static void addAll(ZipOutputStream zip, Path root, Path path, Choice choice) throws IOException {
        try {
            if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
                for (Path child : Disk.children(path)) {
                    addAll(zip, root, child, choice);
                }
            } else if (choice.includes(path)) {
                add(zip, root.relativize(path).toString(), path);
            }
        } catch (NoSuchFileException prunedMeanwhile) {
            // Its job has ended or left the history since the store was copied.
        }
    }

    private static void add(ZipOutputStream zip, String name, Path file) throws IOException {
        if (Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
            try (InputStream in = Files.newInputStream(file)) {
                zip.putNextEntry(new ZipEntry(name));
                in.transferTo(zip);
            }
        }
    }

    /** Reads a backup whole, as a restore would, but keeps only its store on the disk meanwhile. */
    void verify(Path archive) throws IOException {
        Path scratch = scratchIn(folder());
        try {
            unpack(archive, scratch, Store.FILE::equals);
            check(archive, scratch);
        } catch (InputException e) {
            throw new IOException(e.getMessage(), e);
        } finally {
            Disk.deleteTree(scratch);
        }
    }

    /**
     * @param source a backup, or the folder of a manager that is not running
     * @throws InputException if it is not sound
     */
    public static void unpackWhole(Path source, Path into) throws IOException {
        if (Files.isDirectory(source)) {
            Path archive = into.resolve("kept.zip");
            double changed =
                    Files.getLastModifiedTime(source.resolve(Store.FILE)).toMillis() / 1e3;
            try (Store kept = Store.open(source.resolve(Store.FILE));
                    OutputStream out = Files.newOutputStream(archive)) {
                write(kept, new Taken(changed, "", List.of()), source, file -> true, out);
            } catch (StoreException e) {
                throw new InputException(source + " cannot be restored: " + e.getMessage(), e);
            }
            unpack(archive, into);
            Files.delete(archive);
        } else {
            unpack(source, into);
        }
        check(source, into);
    }

    private static void check(Path source, Path unpacked) {
        if (!Files.exists(unpacked.resolve(Store.FILE))) {
            throw new InputException(source + " is not a whole Dandori backup (it has no " + Store.FILE + ")");
        }
        try (Store store = Store.open(unpacked.resolve(Store.FILE))) {
            store.verify();
            store.load();
        } catch (StoreException e) {
            throw new InputException(source + " cannot be restored: " + e.getMessage(), e);
        }
    }

    /** Its files replace those that are there. */
    public static void unpack(Path archive, Path into) throws IOException {
        unpack(archive, into, name -> true);
    }

    /** @param kept the other entries are read only for their checksums */
    private static void unpack(Path archive, Path into, Predicate<String> kept) throws IOException {
        if (!Files.isRegularFile(archive)) {
            throw new InputException("there is no file " + archive);
        }
        try (ZipFile zip = new ZipFile(archive.toFile())) {
            long size = zip.stream()
                    .filter(entry -> kept.test(entry.getName()))
                    .mapToLong(ZipEntry::getSize)
                    .sum();
            new ManagerDisk(into).requireRoom(size);
            for (ZipEntry entry : Collections.list(zip.entries())) {
                Path file = into.resolve(entry.getName()).normalize();
                if (!file.equals(into.resolve(Store.FILE)) && !file.startsWith(into.resolve(ManagerFolder.DATA))) {
                    throw new ZipException("it holds a file that no backup does");
                }
                if (!entry.isDirectory()) {
                    extract(zip, entry, kept.test(entry.getName()) ? file : null);
                }
            }
        } catch (ZipException | EOFException e) {
            throw new InputException(archive + " is not a whole Dandori backup (" + e.getMessage() + ")", e);
        }
    }

    private static void extract(ZipFile zip, ZipEntry entry, @Nullable Path file) throws IOException {
        try (CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
            if (file == null) {
                in.transferTo(OutputStream.nullOutputStream());
            } else {
                PrivateFiles.folder(file.resolveSibling(""));
                Files.copy(in, file, StandardCopyOption.REPLACE_EXISTING);
                try (FileChannel written = FileChannel.open(file)) {
                    written.force(true);
                }
            }
            if (in.getChecksum().getValue() != entry.getCrc()) {
                throw new ZipException("a checksum is wrong");
            }
        }
    }

    /**
     * Has a restored store go on past every job and run that the lost one may have had.
     *
     * @param lostFolder where that may still lie
     */
    public static void skipUsedNumbers(Store store, DomainIdentity identity, double taken, Path lostFolder) {
        Path lost = lostFolder.resolve(Store.FILE);
        double now = SteadyClock.wallSeconds();
        StoredDomain stored = store.load();
        Stored.DomainRow row = stored.domain();
        if (row != null) {
            long nextJob = Math.max(row.nextJob(), nextJobOf(lost, identity).orElse(row.nextJob() + UNKNOWN_JOBS));
            long nextRun = row.nextRun() + (long) ((Math.max(0, now - taken) + 10) * RUNS_PER_SECOND);
            store.set(new Stored.DomainRow(
                    nextJob,
                    nextRun,
                    row.lease(),
                    row.history(),
                    row.maxTime(),
                    row.groups(),
                    row.resources(),
                    row.teams(),
                    row.fairAfter()));
        }
    }

    private static Optional<Long> nextJobOf(Path lost, DomainIdentity identity) {
        if (!Files.exists(lost)) {
            return Optional.empty();
        }
        try (Store store = Store.open(lost)) {
            return store.setting(DomainIdentity.class)
                    .filter(other -> other.domain().equals(identity.domain()))
                    .flatMap(same -> store.setting(Stored.DomainRow.class))
                    .map(Stored.DomainRow::nextJob);
        } catch (StoreException damaged) {
            return Optional.empty();
        }
    }
}
