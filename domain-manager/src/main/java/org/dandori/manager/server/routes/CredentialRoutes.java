package org.dandori.manager.server.routes;

import java.io.IOException;
import org.dandori.dashboard.LoginBook;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.admin.ManagerRequest.Invited;
import org.dandori.internal.protocol.admin.ManagerRequest.Revoked;
import org.dandori.internal.text.Printable;
import org.dandori.internal.wire.Secrets;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.server.access.Authenticator;
import org.dandori.manager.server.access.PlainNames;
import org.dandori.manager.server.loop.SteadyClock;
import org.dandori.manager.server.service.Access;
import org.dandori.manager.server.service.Call;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.server.transport.Connections;
import org.dandori.manager.server.transport.Listeners;
import org.dandori.manager.store.Keys;

/** Serves invites and revocations. */
public final class CredentialRoutes {
    private final ManagerContext manager;
    private final Authenticator authenticator;
    private final Keys keys;
    private final LoginBook logins;
    private final Listeners listeners;
    private final Connections connections;
    private final String founderToken;

    public CredentialRoutes(
            ManagerContext manager,
            Authenticator authenticator,
            Keys keys,
            LoginBook logins,
            Listeners listeners,
            Connections connections,
            String founderToken) {
        this.manager = manager;
        this.authenticator = authenticator;
        this.keys = keys;
        this.logins = logins;
        this.listeners = listeners;
        this.connections = connections;
        this.founderToken = founderToken;
    }

    public void install(Routes routes) {
        routes.add(
                ManagerRequest.InviteNode.class,
                Access.ADMINS,
                (call, request) -> invite(
                        call,
                        Keys.Kind.NODE,
                        request.node().isEmpty() ? "" : PlainNames.require(request.node()),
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
                (call, request) -> new Revoked(0, keys.revokeInvites(SteadyClock.wallSeconds())));
    }

    private String requireOwnOrAdmin(Call call, String user) {
        if (!call.name().equals(user) && !call.admin()) {
            throw new RefusedException(Code.FORBIDDEN, "only admins may do that for another user");
        }
        if (manager.query(domain -> domain.user(user)).isEmpty()) {
            throw new RefusedException(Code.NOT_FOUND, "there is no user " + Printable.quote(user));
        }
        return user;
    }

    private Invited invite(Call call, Keys.Kind kind, String name, double seconds, int uses) throws IOException {
        return authenticator.invite(kind, name, call.name(), seconds, uses, listeners.forInvites(), listeners.remote());
    }

    private Revoked revoke(String user) throws IOException {
        String spared = Secrets.hash(founderToken);
        logins.revoke(user);
        Revoked revoked = keys.revokeUser(user, spared);
        connections.cut(admitted -> admitted.caller().equals(new Caller.OfUser(user))
                && !admitted.hash().equals(spared));
        return revoked;
    }
}
