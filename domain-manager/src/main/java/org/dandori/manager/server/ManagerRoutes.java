package org.dandori.manager.server;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.admin.ManagerRequest.Info;
import org.dandori.internal.protocol.admin.ManagerRequest.Invited;
import org.dandori.internal.protocol.admin.ManagerRequest.Revoked;
import org.dandori.internal.text.Printable;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Secrets;
import org.dandori.internal.wire.Versions;
import org.dandori.manager.core.Caller;
import org.dandori.manager.store.Keys;
import org.dandori.manager.store.Store;

/** Serves each {@link ManagerRequest}. */
final class ManagerRoutes {
    /** Long enough for the reply to leave. */
    private static final long STOP_MILLIS = 100;

    private final Server server;
    private final double started = SteadyClock.wallSeconds();

    ManagerRoutes(Server server) {
        this.server = server;
    }

    void install(Routes routes) {
        routes.add(
                ManagerRequest.InviteNode.class,
                Access.ADMINS,
                (call, request) -> invite(
                        call,
                        Keys.Kind.NODE,
                        request.node().isEmpty() ? "" : Names.require(request.node()),
                        request.seconds(),
                        request.uses()));
        routes.add(
                ManagerRequest.InviteUser.class,
                Access.USERS,
                (call, request) -> invite(
                        call,
                        Keys.Kind.USER,
                        requireOwnOrAdmin(call, request.user()),
                        request.seconds(),
                        request.uses()));
        routes.add(
                ManagerRequest.RevokeUser.class,
                Access.USERS,
                (call, request) -> revoke(requireOwnOrAdmin(call, request.user())));
        routes.add(
                ManagerRequest.RevokeInvites.class,
                Access.ADMINS,
                (call, request) -> new Revoked(0, server.store.keys().revokeInvites(SteadyClock.wallSeconds())));
        routes.add(ManagerRequest.Listen.class, Access.ADMINS, (call, request) -> listen(request.address()));
        routes.add(ManagerRequest.GetInfo.class, Access.USERS, (call, request) -> info());
        routes.add(ManagerRequest.StopManager.class, Access.ADMINS, (call, request) -> stop());
        routes.download(ManagerRequest.Backup.class, Access.ADMINS, (call, request) -> {
            server.requireRoom(storeBytes());
            return new Routes.Streamed<>(
                    new Done(), out -> Backups.write(server.store, server.folder, server::isDispensable, out));
        });
    }

    private String requireOwnOrAdmin(Call call, String user) {
        if (!call.name().equals(user) && !call.admin()) {
            throw new RefusedException(Code.FORBIDDEN, "only admins may do that for another user");
        }
        if (server.query(domain -> domain.user(user)).isEmpty()) {
            throw new RefusedException(Code.NOT_FOUND, "there is no user " + Printable.quote(user));
        }
        return user;
    }

    private Invited invite(Call call, Keys.Kind kind, String name, double seconds, int uses) throws IOException {
        return server.gate.invite(
                kind, name, call.name(), seconds, uses, server.listeners.forInvites(), server.listeners.remote());
    }

    private Revoked revoke(String user) throws IOException {
        String spared = Secrets.hash(server.founderToken);
        server.browsers.book.revoke(user);
        Revoked revoked = server.store.keys().revokeUser(user, spared);
        server.connections.cut(admitted -> admitted.caller().equals(new Caller.OfUser(user))
                && !admitted.hash().equals(spared));
        return revoked;
    }

    private Info listen(String address) throws IOException {
        server.listeners.listen(address);
        server.notice("listen", "");
        server.record();
        return info();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It is the future that the manager's owner waits on.
    private Done stop() {
        server.stopWanted.completeOnTimeout("", STOP_MILLIS, TimeUnit.MILLISECONDS);
        return new Done();
    }

    private Info info() throws IOException {
        Endpoint endpoint = server.listeners.forOwner().remote();
        return new Info(
                server.identity.domain(),
                server.identity.epoch(),
                server.identity.founder(),
                server.home().host(),
                ProcessHandle.current().pid(),
                Versions.PRODUCT,
                started,
                server.listeners.address(),
                endpoint.addresses(),
                endpoint.pin(),
                server.folder.toString(),
                storeBytes(),
                server.disk.freeBytes(),
                server.connections.count());
    }

    private long storeBytes() {
        return server.folder.resolve(Store.FILE).toFile().length()
                + server.folder.resolve(Store.FILE + "-wal").toFile().length();
    }
}
