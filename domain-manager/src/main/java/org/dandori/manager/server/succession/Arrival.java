package org.dandori.manager.server.succession;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.home.ProcessLock;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.ManagerTerm;
import org.dandori.manager.server.backup.Backups;
import org.dandori.manager.server.disk.ManagerFolder;
import org.dandori.manager.server.transport.Listeners;
import org.dandori.manager.store.AuditLog;
import org.dandori.manager.store.DomainIdentity;
import org.dandori.manager.store.NativeLibrary;
import org.dandori.manager.store.Store;
import org.dandori.manager.store.StoreException;
import org.slf4j.LoggerFactory;

/**
 * A domain that has been copied to this home by a move, and may start once the old manager has given way. Stored beside
 * the copy, so add fields and rename none.
 *
 * @param origin the old manager
 */
public record Arrival(String domain, Placement placement, String ticketHash, ManagerTerm origin) {
    /** In the log, once its port is open. */
    public static final String WAITING = "Waiting for the old manager to hand over";

    private static final String FILE = "arrival.json";
    private static final String RELEASED = "released";
    private static final Duration POLL = Duration.ofMillis(20);
    private static final Duration ASK_ORIGIN = Duration.ofSeconds(2);

    private static Path folder(Home home) {
        return home.local().resolve(ManagerFolder.NAME + ".arriving");
    }

    public static boolean isPending(Home home) {
        return Files.exists(folder(home).resolve(FILE));
    }

    public static void discard(Home home) throws IOException {
        Files.deleteIfExists(folder(home).resolve(FILE));
        Disk.deleteTree(folder(home));
    }

    /** Unpacks the first stream of a move. */
    public static void receiveBulk(Home home, InputStream in) throws IOException {
        discard(home);
        unpack(home, in);
    }

    /**
     * Unpacks and checks the second stream, and returns the addresses that the manager will have.
     *
     * @param who is moving it
     */
    public static List<String> receiveRest(
            Home home, InputStream in, Placement.Wishes wishes, String ticketHash, String who) throws IOException {
        unpack(home, in);
        NativeLibrary.keepIn(home.local("cache"));
        try (Store store = Store.open(folder(home).resolve(Store.FILE))) {
            store.verify();
            DomainIdentity identity = store.setting(DomainIdentity.class).orElseThrow();
            ManagerTerm origin = Placement.originOf(store, identity);
            Placement placement = Placement.settle(home, folder(home), store, wishes.open(), true);
            store.set(
                    new DomainIdentity(identity.domain(), identity.epoch(), identity.founder(), identity.moves() + 1));
            Placement.leaveLocalNodeBehind(store);
            store.audit()
                    .with(
                            AuditLog.entry(who, "move", "", Map.of("from", origin.host(), "to", home.host())),
                            () -> store.set(store.load().succession().afterMove()));
            PrivateFiles.write(
                    folder(home).resolve(FILE), new Arrival(identity.domain(), placement, ticketHash, origin));
            return Terms.forOthers(
                            origin.endpoint().withAddresses(Listeners.addressesOf(placement.listen(), home.host())))
                    .addresses();
        } catch (StoreException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private static void unpack(Home home, InputStream in) throws IOException {
        Path archive = PrivateFiles.folder(folder(home)).resolve("stream.zip");
        try {
            Files.copy(in, archive, StandardCopyOption.REPLACE_EXISTING);
            Backups.unpack(archive, folder(home));
        } finally {
            Files.deleteIfExists(archive);
        }
    }

    /** Waits for the move to be decided. Returns true if the domain is now this home's, and false if it stayed. */
    public static boolean await(Home home, Placement.Keeper keeper) throws IOException, InterruptedException {
        Path folder = folder(home);
        Arrival arrival = PrivateFiles.read(folder.resolve(FILE), Arrival.class).orElseThrow();
        Path released = folder.resolve(RELEASED);
        if (!Files.exists(released)) {
            String token = ManagerFolder.ownToken(folder, ManagerFolder.FOUNDER_TOKEN);
            Thread asking = Threads.start("arrival", () -> arrival.awaitGivingUp(token));
            try (ArrivalPort port = new ArrivalPort(
                    arrival.placement.listen(), arrival.ticketHash, () -> PrivateFiles.write(released, new byte[0]))) {
                LoggerFactory.getLogger(Arrival.class).info(WAITING);
                while (asking.isAlive() && !Files.exists(released)) {
                    Thread.sleep(POLL.toMillis());
                }
            } finally {
                asking.interrupt();
            }
        }
        if (!Files.exists(released)) {
            discard(home);
            return false;
        }
        try (ProcessLock lock = ManagerFolder.lock(home)) {
            arrival.placement.install(home, folder, arrival.domain, keeper);
        }
        Files.delete(home.local(ManagerFolder.NAME).resolve(FILE));
        Files.delete(home.local(ManagerFolder.NAME).resolve(RELEASED));
        return true;
    }

    /** The old manager serves nobody while it could still commit this move, so a welcome from it means that it will not. */
    private void awaitGivingUp(String token) {
        try {
            while (!isWelcomed(token)) {
                Thread.sleep(ASK_ORIGIN.toMillis());
            }
        } catch (InterruptedException decided) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean isWelcomed(String token) {
        try (Client client = Client.connect(new Credential(origin.endpoint(), domain, token, "", ""))) {
            return client.isOpen();
        } catch (IOException | RefusedException undecided) {
            return false;
        }
    }
}
