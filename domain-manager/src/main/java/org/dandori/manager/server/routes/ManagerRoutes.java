package org.dandori.manager.server.routes;

import java.io.IOException;
import org.dandori.internal.home.Home;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.admin.Audit;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.admin.ManagerRequest.Info;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Versions;
import org.dandori.manager.server.backup.Backups;
import org.dandori.manager.server.disk.ManagerDisk;
import org.dandori.manager.server.loop.BackgroundThread;
import org.dandori.manager.server.loop.SteadyClock;
import org.dandori.manager.server.service.Access;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.server.transport.Connections;
import org.dandori.manager.server.transport.Listeners;
import org.dandori.manager.store.DomainIdentity;
import org.dandori.manager.store.Store;

/** Serves what is asked of the manager as a process: where it listens, its figures, a backup and its stop. */
public final class ManagerRoutes {

    private final Control control;
    private final DomainIdentity identity;
    private final Store store;
    private final ManagerDisk disk;
    private final Backups backups;
    private final Listeners listeners;
    private final Connections connections;
    private final double started = SteadyClock.wallSeconds();

    public interface Control {
        Home home();

        void listen(String address) throws IOException;

        /** Waits long enough for the reply to leave. */
        Done stopSoon();
    }

    public ManagerRoutes(
            Control control,
            DomainIdentity identity,
            Store store,
            ManagerDisk disk,
            Backups backups,
            Listeners listeners,
            Connections connections) {
        this.control = control;
        this.identity = identity;
        this.store = store;
        this.disk = disk;
        this.backups = backups;
        this.listeners = listeners;
        this.connections = connections;
    }

    public void install(Routes routes) {
        routes.add(ManagerRequest.Listen.class, Access.ADMINS, (call, request) -> listen(request.address()));
        routes.add(ManagerRequest.GetInfo.class, Access.USERS, (call, request) -> info());
        routes.add(
                Audit.ListAudit.class,
                Access.ADMINS,
                (call, request) -> store.audit().page(request));
        routes.add(ManagerRequest.StopManager.class, Access.ADMINS, (call, request) -> {
            // A manager whose disk is full must still be able to stop.
            BackgroundThread.attempt(store.audit()::commitPending);
            return control.stopSoon();
        });
        routes.download(ManagerRequest.Backup.class, Access.ADMINS, (call, request) -> {
            backups.prepare();
            return new Routes.Streamed<>(new Done(), backups::write);
        });
    }

    private Info listen(String address) throws IOException {
        control.listen(address);
        return info();
    }

    private Info info() throws IOException {
        Endpoint endpoint = listeners.forOwner().remote();
        return new Info(
                identity.domain(),
                identity.epoch(),
                identity.founder(),
                control.home().host(),
                ProcessHandle.current().pid(),
                Versions.PRODUCT,
                started,
                listeners.address(),
                endpoint.addresses(),
                endpoint.pin(),
                disk.folder().toString(),
                disk.storeBytes(),
                disk.freeBytes(),
                connections.count());
    }
}
