package org.dandori.manager.server;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.ProcessLock;
import org.dandori.internal.home.RecordedDomain;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Endpoint;
import org.dandori.manager.core.Domain;
import org.dandori.manager.server.access.PlainNames;
import org.dandori.manager.server.disk.ManagerDisk;
import org.dandori.manager.server.disk.ManagerFolder;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.server.succession.Forwarding;
import org.dandori.manager.store.DomainIdentity;
import org.dandori.manager.store.Keys;
import org.dandori.manager.store.NativeLibrary;
import org.dandori.manager.store.Store;
import org.dandori.manager.store.StoreException;

/** A running domain manager. Its threads keep no process alive, so wait with {@link #awaitStop}. */
public final class Manager implements Closeable {

    private final Home home;
    private final ProcessLock lock;
    private final Store store;
    private final Server server;
    private boolean closed;

    private Manager(Home home, ProcessLock lock, Store store, Server server) {
        this.home = home;
        this.lock = lock;
        this.store = store;
        this.server = server;
    }

    /**
     * Opens the home's domain, or founds one, and returns once it takes connections. The home records the domain,
     * unless it is logged in to another.
     *
     * @throws RefusedException if the home's manager is running, or belongs on another host, or an option is bad
     * @throws IOException also for a store that is damaged or too new
     */
    public static Manager start(ManagerOptions options) throws IOException {
        Home home = options.home();
        Optional<RecordedDomain> recorded = home.domain();
        if (recorded.isPresent()
                && !recorded.get().host().isEmpty()
                && !recorded.get().runsAt(home)) {
            throw new RefusedException(
                    Code.CONFLICT,
                    "this account's domain is on the host " + recorded.get().host() + ", as " + home.domainFile()
                            + " records. Start it there; or delete that file, or set " + Home.VARIABLE
                            + ", to have a separate one here");
        }
        ProcessLock lock = ManagerFolder.lock(home);
        Store store = null;
        Server server = null;
        try {
            NativeLibrary.keepIn(home.local("cache"));
            Path folder = home.local(ManagerFolder.NAME);
            Disk.deleteTree(folder.resolve(ManagerFolder.SCRATCH));
            new ManagerDisk(folder).makeRoomToOpen();
            store = Store.open(folder.resolve(Store.FILE));
            server = new Server(
                    options,
                    store,
                    identity(store, options),
                    ManagerFolder.ownToken(folder, ManagerFolder.FOUNDER_TOKEN));
            server.start();
            return new Manager(home, lock, store, server);
        } catch (IOException | RuntimeException e) {
            try (lock) {
                if (server != null) {
                    server.close();
                }
                if (store != null) {
                    store.close();
                }
            }
            if (e instanceof StoreException) {
                throw new IOException(e.getMessage(), e);
            }
            throw e;
        }
    }

    private static DomainIdentity identity(Store store, ManagerOptions options) {
        return store.setting(DomainIdentity.class).orElseGet(() -> {
            DomainIdentity fresh = new DomainIdentity(UUID.randomUUID().toString(), 1, options.founder());
            store.set(fresh);
            return fresh;
        });
    }

    /** The founder's. */
    public Credential credential() throws IOException {
        return recorded().credential();
    }

    /** What the home records of this domain. */
    public RecordedDomain recorded() throws IOException {
        return server.recorded();
    }

    /** The credential of the node in the manager's own process, which needs no invite. */
    public Credential localNode(String name) throws IOException {
        String token = ManagerFolder.ownToken(
                home.local(ManagerFolder.NAME), ManagerFolder.nodeToken(PlainNames.require(name)));
        server.authenticator.enrol(token, Keys.Kind.NODE, name);
        return new Credential(
                Endpoint.unix(home.socket(ManagerFolder.NAME)),
                server.identity.domain(),
                token,
                "",
                name,
                server.others.announced());
    }

    /** Present once another manager has taken over. This one has then stopped serving, and is to be closed. */
    public Optional<Forwarding> forwarding() {
        return server.others.forwarding();
    }

    /** Why it starts no task; empty if it does. */
    public String whyHeld() {
        return server.query(Domain::whyHeld);
    }

    public ManagerContext context() {
        return server;
    }

    public Routes routes() {
        return server.routes;
    }

    /**
     * Returns when an admin has asked the manager to stop, or it was closed. The caller then closes it.
     *
     * @throws IOException if the manager has failed
     */
    public void awaitStop() throws IOException {
        String fault = server.stopWanted.join();
        if (!fault.isEmpty()) {
            throw new IOException(fault);
        }
    }

    @Override
    public synchronized void close() throws IOException {
        if (!closed) {
            closed = true;
            try (lock;
                    store) {
                server.close();
            }
        }
    }
}
