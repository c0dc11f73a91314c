package org.dandori.manager.server.routes;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.Audit;
import org.dandori.internal.protocol.admin.TokenRequest;
import org.dandori.internal.protocol.admin.TokenRequest.Token;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.internal.wire.Secrets;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.server.loop.SteadyClock;
import org.dandori.manager.server.service.Access;
import org.dandori.manager.server.service.Call;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.server.transport.Connections;
import org.dandori.manager.store.ServerChange;
import org.dandori.manager.store.Store;
import org.dandori.manager.store.TokenTable;
import org.dandori.manager.store.TokenTable.Held;

/** Makes, lists and revokes single credentials of users. */
public final class TokenRoutes {
    private static final Pattern NUMBER = Pattern.compile("[0-9]{1,18}");
    private static final Pattern NAME = Pattern.compile("(?![0-9]+$)[\\p{L}\\p{N}_][\\p{L}\\p{N} ._@-]{0,63}");
    private static final double LONGEST = 100 * 366 * 86_400.0;

    private final ManagerContext manager;
    private final Store store;
    private final Connections connections;
    private final Supplier<String> founderToken;

    public TokenRoutes(ManagerContext manager, Store store, Connections connections, Supplier<String> founderToken) {
        this.manager = manager;
        this.store = store;
        this.connections = connections;
        this.founderToken = founderToken;
    }

    public void install(Routes routes) {
        routes.add(TokenRequest.MakeToken.class, Access.USERS, this::make);
        routes.add(TokenRequest.ListTokens.class, Access.USERS, this::list);
        routes.add(TokenRequest.RevokeToken.class, Access.USERS, this::revoke);
    }

    private TokenRequest.NewToken make(Call call, TokenRequest.MakeToken request) {
        call.permit().requireLasting();
        if (!request.name().isEmpty() && !NAME.matcher(request.name()).matches()) {
            throw new InputException("a token's name is up to 64 letters, digits, spaces and . _ @ -, and no mere"
                    + " number; not " + Printable.quote(request.name()));
        }
        if (!(request.seconds() >= 0 && request.seconds() <= LONGEST)) {
            throw new InputException("a token expires within 100 years, or never");
        }
        String secret = Secrets.fresh();
        return store.keys().together(() -> {
            // In the transaction, so that a revocation cannot be overtaken by a request that was under way.
            if (store.tokens().byHash(call.permit().hash()).isEmpty()) {
                throw new RefusedException(Code.UNAUTHENTICATED, "this credential was revoked");
            }
            double now = SteadyClock.wallSeconds();
            requireFree(call.name(), request.name(), now);
            Token token = new Token(
                    store.tokens().nextNumber(),
                    call.name(),
                    request.name(),
                    false,
                    request.readOnly(),
                    now,
                    request.seconds() == 0 ? 0 : now + request.seconds(),
                    0);
            store.commit(List.of(
                    new ServerChange.AddToken(TokenTable.storedHash(Secrets.hash(secret), token), token),
                    entry(call, "make token", token)));
            return new TokenRequest.NewToken(token, secret);
        });
    }

    private void requireFree(String user, String name, double now) {
        for (Held other : name.isEmpty() ? List.<Held>of() : named(user, name)) {
            if (!other.token().hasExpired(now)) {
                throw new RefusedException(
                        Code.CONFLICT,
                        "your " + other.token().title() + " is named " + Printable.quote(name)
                                + " already; revoke it, or choose another name");
            }
        }
    }

    private List<Held> named(String user, String name) {
        return store.tokens().ofUser(user).stream()
                .filter(held -> held.token().name().equals(name))
                .toList();
    }

    private TokenRequest.TokenList list(Call call, TokenRequest.ListTokens request) {
        if (request.everyone() && !call.admin()) {
            throw new RefusedException(Code.FORBIDDEN, "only admins may list everyone's tokens");
        }
        List<Held> found =
                request.everyone() ? store.tokens().all() : store.tokens().ofUser(userOf(call, request.user()));
        return new TokenRequest.TokenList(
                found.stream().map(Held::token).toList(),
                store.tokens()
                        .byHash(call.permit().hash())
                        .map(held -> held.token().number())
                        .orElse(0L),
                SteadyClock.wallSeconds());
    }

    private String userOf(Call call, String asked) {
        return asked.isEmpty() ? call.name() : call.requireOwnOrAdmin(asked);
    }

    private Token revoke(Call call, TokenRequest.RevokeToken request) {
        Held held = find(call, request);
        if (held.hash().equals(Secrets.hash(founderToken.get()))) {
            throw new RefusedException(
                    Code.CONFLICT,
                    "that is the credential in the home of " + manager.founder().name()
                            + ", who runs the manager; 'dandori domain rotate --founder' replaces it");
        }
        store.commit(
                List.of(new ServerChange.DeleteCredential(held.hash()), entry(call, "revoke token", held.token())));
        connections.cut(admitted -> admitted.permit().hash().equals(held.hash()));
        return held.token();
    }

    /** Another's token is refused exactly as one that does not exist. */
    private Held find(Call call, TokenRequest.RevokeToken request) {
        String user = userOf(call, request.user());
        boolean anyones = request.user().isEmpty() && call.admin();
        List<Held> found = NUMBER.matcher(request.token()).matches()
                ? store.tokens().byNumber(Long.parseLong(request.token())).stream()
                        .filter(held -> anyones || held.token().user().equals(user))
                        .toList()
                : request.token().isEmpty() ? List.of() : named(user, request.token());
        if (found.isEmpty()) {
            // What was typed may be the secret itself, so it is not repeated.
            throw new RefusedException(
                    Code.NOT_FOUND,
                    (user.equals(call.name()) ? "you have" : user + " has") + " no token of that number or name;"
                            + " 'dandori tokens" + (call.admin() ? " --everyone" : "") + "' lists them");
        }
        // Any older one of the name has expired.
        return found.get(found.size() - 1);
    }

    private static Change entry(Call call, String action, Token token) {
        Map<String, String> details = new LinkedHashMap<>();
        details.put("number", Long.toString(token.number()));
        if (!token.name().isEmpty()) {
            details.put("name", token.name());
        }
        if (token.readOnly()) {
            details.put("readOnly", "yes");
        }
        if (token.expires() > 0) {
            details.put("expires", Instant.ofEpochSecond((long) token.expires()).toString());
        }
        return new Change.AddAudit(new Audit.Entry(
                0, SteadyClock.wallSeconds(), call.name(), call.permit().title(), action, token.user(), details));
    }
}
