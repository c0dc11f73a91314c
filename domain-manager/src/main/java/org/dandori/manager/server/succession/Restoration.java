package org.dandori.manager.server.succession;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.home.ProcessLock;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.text.InputException;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Dialer;
import org.dandori.internal.wire.ManagerTerm;
import org.dandori.manager.core.input.StoredDomain;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.server.backup.BackupFolder;
import org.dandori.manager.server.backup.Backups;
import org.dandori.manager.server.disk.ManagerFolder;
import org.dandori.manager.server.loop.SteadyClock;
import org.dandori.manager.store.AuditLog;
import org.dandori.manager.store.DomainIdentity;
import org.dandori.manager.store.NativeLibrary;
import org.dandori.manager.store.Store;
import org.dandori.manager.store.StoreException;
import org.jspecify.annotations.Nullable;

/** Makes a backup a home's domain, in a new epoch. */
public final class Restoration {
    private final Home home;
    private final Path incoming;
    private final Placement.Wishes wishes;
    private final List<String> passedOver = new ArrayList<>();

    /**
     * @param taken seconds since 1970
     * @param sought it has nodes or users elsewhere, who know another address
     * @param passedOver why newer backups of the folder were not used
     * @param previous where the state that was replaced now lies
     */
    public record Restored(
            Path archive,
            double taken,
            int jobs,
            int nodes,
            int users,
            boolean sought,
            List<String> passedOver,
            Optional<Path> previous) {}

    private Restoration(Home home, Placement.Wishes wishes) {
        this.home = home;
        this.wishes = wishes;
        incoming = home.local().resolve(ManagerFolder.NAME + ".restoring");
    }

    /**
     * No manager may be running. The backup is checked whole before anything is touched, and what it replaces is kept.
     *
     * @param source a backup, a folder of scheduled ones, or a manager's folder that was set aside
     * @throws InputException if that is no sound backup
     * @throws RefusedException if another manager of the domain answers
     */
    public static Restored restore(Home home, Path source, Placement.Wishes wishes, Placement.Keeper keeper)
            throws IOException {
        Restoration restoration = new Restoration(home, wishes);
        try (ProcessLock lock = ManagerFolder.lock(home)) {
            try {
                NativeLibrary.keepIn(home.local("cache"));
                return restoration.install(restoration.unpackBest(source.toAbsolutePath()), keeper);
            } finally {
                Disk.deleteTree(restoration.incoming);
            }
        }
    }

    private Path unpackBest(Path source) throws IOException {
        List<Path> candidates = List.of(source);
        if (Files.isDirectory(source) && !Files.exists(source.resolve(Store.FILE))) {
            List<BackupFolder.Entry> entries = new BackupFolder(source).list();
            if (entries.stream().map(BackupFolder.Entry::domain).distinct().count() != 1) {
                throw new InputException(source
                        + (entries.isEmpty() ? " has no scheduled backup" : " has the backups of several domains")
                        + "; name the file to restore");
            }
            candidates = entries.stream().map(BackupFolder.Entry::file).toList();
        }
        for (Path candidate : candidates) {
            Disk.deleteTree(incoming);
            try {
                Backups.unpackWhole(candidate, PrivateFiles.folder(incoming));
                return candidate;
            } catch (InputException unsound) {
                passedOver.add(String.valueOf(unsound.getMessage()));
            }
        }
        throw new InputException(String.join("\n", passedOver));
    }

    private Restored install(Path archive, Placement.Keeper keeper) throws IOException {
        DomainIdentity identity;
        StoredDomain stored;
        Placement placement;
        double taken;
        boolean elsewhere;
        boolean shared;
        try (Store store = Store.open(incoming.resolve(Store.FILE))) {
            identity = store.setting(DomainIdentity.class)
                    .orElseThrow(() -> new InputException("that backup holds no domain"));
            String domain = identity.domain();
            String host = Placement.originOf(store, identity).host();
            elsewhere = !(host.isEmpty() || host.equals(home.host()))
                    || home.domain()
                            .filter(own -> own.runsAt(home)
                                    && own.credential().domain().equals(domain))
                            .isEmpty();
            stored = store.load();
            taken = store.setting(Backups.Taken.class).map(Backups.Taken::time).orElse(SteadyClock.wallSeconds());
            succeed(store, identity, archive.resolveSibling(""));
            Backups.skipUsedNumbers(store, identity, taken, home.local().resolve(ManagerFolder.NAME));
            placement = Placement.settle(home, incoming, store, wishes, elsewhere);
            boolean remoteNodes =
                    stored.nodes().stream().anyMatch(node -> !node.inventory().local());
            shared = remoteNodes || !placement.listen().isEmpty();
            if (shared && elsewhere) {
                Placement.leaveLocalNodeBehind(store);
            }
            Stored.SuccessionRow succession =
                    shared ? Stored.SuccessionRow.afterRestore(elsewhere && remoteNodes) : Stored.SuccessionRow.NONE;
            Map<String, String> details = Map.of(
                    "taken", Instant.ofEpochSecond((long) taken).toString(),
                    "file", archive.toString(),
                    "on", home.host());
            store.audit().with(AuditLog.entry(identity.founder(), "restore", "", details), () -> store.set(succession));
        } catch (StoreException e) {
            throw new InputException(archive + " cannot be restored: " + e.getMessage(), e);
        }
        return new Restored(
                archive,
                taken,
                stored.ended().size() + stored.active().size(),
                stored.nodes().size(),
                (int) stored.users().stream().filter(user -> !user.removed()).count(),
                shared && elsewhere,
                passedOver,
                placement.install(home, incoming, identity.domain(), keeper));
    }

    /** Puts the store after every manager that is known of, unless one of them is still running. */
    private void succeed(Store store, DomainIdentity identity, Path folder) throws IOException {
        ManagerTerm origin = Placement.originOf(store, identity);
        List<ManagerTerm> known = new ArrayList<>(List.of(origin));
        Stream.of(
                        mark(folder, identity),
                        store.load().succession().successor(),
                        Forwarding.read(home).map(Forwarding::successor).orElse(null),
                        home.domain().map(own -> own.credential().term()).orElse(null))
                .filter(Objects::nonNull)
                .filter(new Terms(store, identity)::isGenuine)
                .forEach(known::add);
        EarlierManagers earlier = new EarlierManagers(EarlierManagers.of(store).addresses(), folder.toString(), origin)
                .with(known.stream()
                        .flatMap(term -> term.endpoint().addresses().stream())
                        .toList());
        List<String> running = Threads.filter(
                earlier.addresses(), address -> Dialer.answers(origin.endpoint().withAddresses(List.of(address))));
        if (!running.isEmpty()) {
            throw new RefusedException(
                    Refusal.Code.CONFLICT,
                    "this domain's manager is running at " + running.get(0) + ", so nothing was restored. 'dandori"
                            + " domain move' moves it with nothing lost; to go back to the backup, stop it first");
        }
        store.set(earlier);
        store.set(new MoveRoutes.Ticket(""));
        long latest = known.stream().mapToLong(ManagerTerm::epoch).max().orElseThrow();
        // By the clock, so that restoring one backup twice gives two epochs.
        store.set(new DomainIdentity(
                identity.domain(), Math.max(latest + 1, System.currentTimeMillis()), identity.founder()));
    }

    private static @Nullable ManagerTerm mark(Path folder, DomainIdentity identity) {
        try {
            return PrivateFiles.read(EarlierManagers.markIn(folder, identity.domain()), ManagerTerm.class)
                    .orElse(null);
        } catch (IOException anothersOrDamaged) {
            // It must not stand in the way of a restore. The nodes tell of that manager too.
            return null;
        }
    }
}
