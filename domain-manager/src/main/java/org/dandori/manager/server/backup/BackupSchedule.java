package org.dandori.manager.server.backup;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.Audit;
import org.dandori.internal.protocol.admin.SuccessionRequest;
import org.dandori.internal.protocol.admin.SuccessionRequest.BackupStatus;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.InputException;
import org.dandori.internal.threads.Threads;
import org.dandori.manager.core.Domain;
import org.dandori.manager.server.loop.BackgroundThread;
import org.dandori.manager.server.loop.SteadyClock;
import org.dandori.manager.server.service.Access;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.server.service.Service;
import org.dandori.manager.store.AuditLog;
import org.dandori.manager.store.Store;
import org.dandori.manager.store.StoreException;

/** Takes backups on a thread of its own, reads each back, prunes the old ones, and tells admins when that fails. */
public final class BackupSchedule implements Service {
    private static final double USUAL_SECONDS = 6 * 3600;
    private static final double LONGEST_RETRY_SECONDS = 300;

    /** A network folder whose server is gone does not fail: it hangs. */
    private static final double LONGEST_BACKUP_SECONDS = 1800;

    private final ManagerContext manager;
    private final Store store;
    private final String domain;
    private final Backups backups;
    private final ReentrantLock working = new ReentrantLock();
    private final BackgroundThread thread = new BackgroundThread();
    private volatile BackupStatus status;

    /** 0 between backups. */
    private volatile double began;

    private double tried;

    public BackupSchedule(ManagerContext manager, Store store, String domain, Backups backups) {
        this.manager = manager;
        this.store = store;
        this.domain = domain;
        this.backups = backups;
        status = store.setting(BackupStatus.class).orElse(BackupStatus.NONE);
    }

    @Override
    public void install(ManagerContext unused, Routes routes) {
        routes.add(SuccessionRequest.ScheduleBackups.class, Access.ADMINS, (call, request) -> set(request));
        routes.add(SuccessionRequest.GetBackups.class, Access.ADMINS, (call, request) -> status());
        report();
        thread.every(1, 1, List.of(this::takeIfDue));
    }

    /** Empty if there is no schedule. */
    public String folder() {
        return status.folder();
    }

    private BackupStatus status() {
        double since = began;
        double seconds = SteadyClock.wallSeconds() - since;
        return since > 0 && seconds > LONGEST_BACKUP_SECONDS
                ? status.failing("the last one has not ended after " + Durations.format(Math.rint(seconds)))
                : status;
    }

    /** Brings the admins' notice up to date. Call it now and then, from another thread. */
    public void report() {
        BackupStatus now = status();
        manager.notice(
                "backups",
                now.problem().isEmpty()
                        ? ""
                        : "backups to " + now.folder() + " are failing: " + now.problem()
                                + "; the last good one was taken at " + Instant.ofEpochSecond((long) now.taken()));
    }

    private BackupStatus set(SuccessionRequest.ScheduleBackups request) throws IOException {
        String folder = Objects.requireNonNullElse(request.folder(), status.folder());
        double every =
                Objects.requireNonNullElse(request.every(), status.folder().isEmpty() ? USUAL_SECONDS : status.every());
        if (folder.isEmpty() && request.every() != null) {
            throw new InputException("say where the backups are to go, with --backup-to FOLDER");
        } else if (!(every >= 1) || Double.isInfinite(every)) {
            throw new InputException("backups can be taken every second at the most");
        }
        try {
            if (!working.tryLock(1, TimeUnit.MINUTES)) {
                throw new RefusedException(
                        Refusal.Code.UNAVAILABLE,
                        "a backup to " + status.folder() + " is still being written; try again when it has ended");
            }
        } catch (InterruptedException e) {
            throw Threads.interrupted("the manager is stopping");
        }
        try {
            keep(folder.isEmpty() ? BackupStatus.NONE : first(folder, every));
            if (!folder.isEmpty()) {
                // That one only proved the folder. A restore from it would bring back the schedule from before.
                Files.delete(Path.of(status.newest()));
                keep(first(folder, every));
            }
            return status;
        } finally {
            working.unlock();
        }
    }

    private BackupStatus first(String folder, double every) {
        try {
            Path path = Path.of(folder).normalize();
            if (!path.isAbsolute() || path.startsWith(backups.folder())) {
                throw new InputException("the folder for backups must be an absolute path outside " + backups.folder());
            }
            // Never made later: an empty mount point must be a failure, and not a place for backups.
            return take(new BackupFolder(PrivateFiles.folder(path)), every);
        } catch (IOException | UncheckedIOException | StoreException | InvalidPathException e) {
            throw new InputException(
                    "cannot back up to " + folder + " on " + manager.home().host() + ": " + explain(e), e);
        }
    }

    private void takeIfDue() {
        working.lock();
        try {
            double now = SteadyClock.wallSeconds();
            boolean due = status.problem().isEmpty()
                    ? Math.abs(now - status.taken()) >= status.every()
                    : Math.abs(now - tried) >= Math.min(status.every(), LONGEST_RETRY_SECONDS);
            // A manager that has been replaced would bury its successor's backups under its own.
            if (status.folder().isEmpty()
                    || !due
                    || !manager.query(Domain::whyHeld).isEmpty()) {
                return;
            }
            tried = now;
            try {
                BackupStatus taken = take(new BackupFolder(Path.of(status.folder())), status.every());
                store.audit().with(entry("backup", Map.of("file", taken.newest())), () -> keep(taken));
            } catch (IOException | RuntimeException e) {
                fail(explain(e));
            }
        } finally {
            working.unlock();
        }
    }

    private void fail(String problem) {
        if (status.problem().isEmpty()) {
            store.audit().with(entry("backup failed", Map.of("problem", problem)), () -> keep(status.failing(problem)));
        } else {
            keep(status.failing(problem));
        }
    }

    private static Audit.Entry entry(String action, Map<String, String> details) {
        return AuditLog.entry(Audit.MANAGER, action, "", details);
    }

    private static String explain(Exception e) {
        return e instanceof IOException fault ? Disk.explain(fault) : String.valueOf(e.getMessage());
    }

    /** Shown even if it cannot be stored, as on a full disk. */
    private void keep(BackupStatus next) {
        status = next;
        report();
        store.set(next);
    }

    private BackupStatus take(BackupFolder folder, double every) throws IOException {
        Instant time = Instant.now();
        Path file = folder.fileFor(domain, time);
        Path draft = BackupFolder.draftOf(file);
        began = time.toEpochMilli() / 1e3;
        try {
            folder.discardDrafts(domain);
            backups.prepare();
            try (FileChannel channel = FileChannel.open(
                    draft,
                    Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))) {
                OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 16);
                backups.write(out);
                out.flush();
                channel.force(true);
            }
            backups.verify(draft);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            try (FileChannel entries = FileChannel.open(folder.path())) {
                entries.force(true);
            }
            folder.prune(domain, file);
            boolean sameDisk =
                    Files.getAttribute(file, "unix:dev").equals(Files.getAttribute(backups.folder(), "unix:dev"));
            return new BackupStatus(
                    folder.path().toString(), every, file.toString(), began, Files.size(file), "", sameDisk);
        } finally {
            began = 0;
            draft.toFile().delete();
        }
    }

    @Override
    public void close() {
        thread.close();
    }
}
