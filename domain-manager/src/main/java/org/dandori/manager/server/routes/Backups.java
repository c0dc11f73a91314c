package org.dandori.manager.server.routes;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.home.ProcessLock;
import org.dandori.internal.home.RecordedDomain;
import org.dandori.internal.text.InputException;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Endpoint;
import org.dandori.manager.core.input.StoredDomain;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.server.disk.ManagerDisk;
import org.dandori.manager.server.disk.ManagerFolder;
import org.dandori.manager.server.loop.SteadyClock;
import org.dandori.manager.store.AuditLog;
import org.dandori.manager.store.DomainIdentity;
import org.dandori.manager.store.NativeLibrary;
import org.dandori.manager.store.Store;
import org.dandori.manager.store.StoreException;

/** A backup is a zip archive of a consistent copy of the store, and of the services' files. */
public final class Backups {
    /** More than any manager starts, so that a restored one never uses a run's number again. */
    private static final long RUNS_PER_SECOND = 100_000;
    /** Skipped when the lost store cannot say how far it had counted. */
    private static final long UNKNOWN_JOBS = 10_000;

    private Backups() {}

    /** Only in a backup's store: when it was made. */
    record Taken(double time) {}

    /**
     * @param previous where the state that was replaced now lies
     * @param taken seconds since 1970
     */
    public record Restored(String domain, double taken, int jobs, int nodes, int users, Optional<Path> previous) {}

    static void write(Store store, Path folder, Predicate<Path> dispensable, OutputStream out) throws IOException {
        Path scratch = Files.createTempDirectory(PrivateFiles.folder(folder.resolve(ManagerFolder.SCRATCH)), "backup");
        try {
            Path copy = scratch.resolve(Store.FILE);
            store.copyTo(copy);
            try (Store stamped = Store.open(copy)) {
                stamped.set(new Taken(SteadyClock.wallSeconds()));
            }
            ZipOutputStream zip = new ZipOutputStream(out);
            zip.setLevel(Deflater.BEST_SPEED);
            add(zip, Store.FILE, copy);
            addAll(zip, folder, folder.resolve(ManagerFolder.DATA), dispensable);
            zip.finish();
        } finally {
            Disk.deleteTree(scratch);
        }
    }

    private static void addAll(ZipOutputStream zip, Path root, Path path, Predicate<Path> dispensable)
            throws IOException {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            try {
                for (Path child : Disk.children(path)) {
                    addAll(zip, root, child, dispensable);
                }
            } catch (NoSuchFileException prunedMeanwhile) {
                // As for a file.
            }
        } else if (!dispensable.test(path)) {
            add(zip, root.relativize(path).toString(), path);
        }
    }

    private static void add(ZipOutputStream zip, String name, Path file) throws IOException {
        if (Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
            try (InputStream in = Files.newInputStream(file)) {
                zip.putNextEntry(new ZipEntry(name));
                in.transferTo(zip);
            } catch (NoSuchFileException prunedMeanwhile) {
                // Its job has ended or left the history since the store was copied.
            }
        }
    }

    /**
     * Makes the backup this home's domain, in a new epoch. No manager may be running. The archive is checked whole
     * before anything is touched, and what it replaces is kept.
     *
     * @throws InputException if the file is no sound backup
     */
    public static Restored restore(Home home, Path archive) throws IOException {
        ProcessLock lock = ManagerFolder.lock(home);
        Path folder = home.local().resolve(ManagerFolder.NAME);
        Path incoming = folder.resolveSibling(ManagerFolder.NAME + ".restoring");
        try (lock) {
            NativeLibrary.keepIn(home.local("cache"));
            Disk.deleteTree(incoming);
            unpack(archive, PrivateFiles.folder(incoming));
            Optional<Path> previous = Files.exists(folder)
                    ? Optional.of(folder.resolveSibling(ManagerFolder.NAME + ".before-" + System.currentTimeMillis()))
                    : Optional.empty();
            Restored restored;
            try (Store store = Store.open(incoming.resolve(Store.FILE))) {
                store.verify();
                restored = renew(store, folder.resolve(Store.FILE), previous);
            } catch (StoreException e) {
                throw new InputException(archive + " cannot be restored: " + e.getMessage(), e);
            }
            if (previous.isPresent()) {
                Files.move(folder, previous.get());
            }
            Files.move(incoming, folder);
            home.record(new RecordedDomain(
                    home.host(),
                    new Credential(
                            Endpoint.unix(home.socket(ManagerFolder.NAME)),
                            restored.domain(),
                            ManagerFolder.ownToken(folder, ManagerFolder.FOUNDER_TOKEN),
                            "",
                            "")));
            return restored;
        } finally {
            Disk.deleteTree(incoming);
        }
    }

    private static void unpack(Path archive, Path into) throws IOException {
        if (!Files.isRegularFile(archive)) {
            throw new InputException("there is no file " + archive);
        }
        try (ZipFile zip = new ZipFile(archive.toFile())) {
            if (zip.getEntry(Store.FILE) == null) {
                throw new ZipException("it has no " + Store.FILE);
            }
            long size = zip.stream().mapToLong(ZipEntry::getSize).sum();
            new ManagerDisk(into).requireRoom(size);
            for (ZipEntry entry : Collections.list(zip.entries())) {
                Path file = into.resolve(entry.getName()).normalize();
                if (!file.equals(into.resolve(Store.FILE)) && !file.startsWith(into.resolve(ManagerFolder.DATA))) {
                    throw new ZipException("it holds a file that no backup does");
                }
                if (!entry.isDirectory()) {
                    extract(zip, entry, file);
                }
            }
        } catch (ZipException | EOFException e) {
            throw new InputException(archive + " is not a whole Dandori backup (" + e.getMessage() + ")", e);
        }
    }

    private static void extract(ZipFile zip, ZipEntry entry, Path file) throws IOException {
        PrivateFiles.folder(file.resolveSibling(""));
        try (CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
            Files.copy(in, file);
            if (in.getChecksum().getValue() != entry.getCrc()) {
                throw new ZipException("a checksum is wrong");
            }
        }
        try (FileChannel written = FileChannel.open(file)) {
            written.force(true);
        }
    }

    private static Restored renew(Store store, Path lost, Optional<Path> previous) {
        DomainIdentity identity = store.setting(DomainIdentity.class)
                .orElseThrow(() -> new InputException("that backup holds no domain"));
        double now = SteadyClock.wallSeconds();
        double taken = store.setting(Taken.class).map(Taken::time).orElse(now);
        StoredDomain stored = store.load();
        store.commit(List.of(new Change.AddAudit(AuditLog.entry(
                identity.founder(),
                "restore",
                "",
                Map.of("taken", Instant.ofEpochSecond((long) taken).toString())))));
        // By the clock, so that restoring one backup twice gives two epochs.
        store.set(new DomainIdentity(
                identity.domain(), Math.max(identity.epoch() + 1, (long) (now * 1000)), identity.founder()));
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
        int users =
                (int) stored.users().stream().filter(user -> !user.removed()).count();
        return new Restored(
                identity.domain(),
                taken,
                stored.ended().size() + stored.active().size(),
                stored.nodes().size(),
                users,
                previous);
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
