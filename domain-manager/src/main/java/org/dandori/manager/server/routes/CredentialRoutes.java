package org.dandori.manager.server.routes;

import java.io.IOException;
import java.util.function.Supplier;
import org.dandori.dashboard.LoginBook;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.admin.ManagerRequest.Invited;
import org.dandori.internal.protocol.admin.ManagerRequest.Revoked;
import org.dandori.internal.wire.Secrets;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.server.access.Authenticator;
import org.dandori.manager.server.access.PlainNames;
import org.dandori.manager.server.loop.SteadyClock;
import org.dandori.manager.server.service.Access;
import org.dandori.manager.server.service.Call;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.server.transport.Connections;
import org.dandori.manager.server.transport.Listeners;
import org.dandori.manager.store.Keys;

/** Serves invites and revocations. */
public final class CredentialRoutes {

    private final Authenticator authenticator;
    private final Keys keys;
    private final LoginBook logins;
    private final Listeners listeners;
    private final Connections connections;
    private final Supplier<String> founderToken;

    public CredentialRoutes(
            Authenticator authenticator,
            Keys keys,
            LoginBook logins,
            Listeners listeners,
            Connections connections,
            Supplier<String> founderToken) {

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
                (call, request) ->
                        invite(call, Keys.Kind.USER, invitee(call, request.user()), request.seconds(), request.uses()));
        routes.add(
                ManagerRequest.RevokeUser.class,
                Access.USERS,
                (call, request) -> revoke(call.requireOwnOrAdmin(request.user())));
        routes.add(
                ManagerRequest.RevokeInvites.class,
                Access.ADMINS,
                (call, request) -> new Revoked(0, keys.revokeInvites(SteadyClock.wallSeconds())));
    }

    private static String invitee(Call call, String user) {
        if (call.name().equals(user)) {
            call.permit().requireLasting();
        }
        return call.requireOwnOrAdmin(user);
    }

    private Invited invite(Call call, Keys.Kind kind, String name, double seconds, int uses) throws IOException {
        return authenticator.invite(kind, name, call.name(), seconds, uses, listeners.forInvites(), listeners.remote());
    }

    private Revoked revoke(String user) throws IOException {
        String spared = Secrets.hash(founderToken.get());
        logins.revoke(user);
        Revoked revoked = keys.revokeUser(user, spared);
        connections.cut(admitted -> admitted.caller().equals(new Caller.OfUser(user))
                && !admitted.permit().hash().equals(spared));
        return revoked;
    }
}
