package org.dandori.manager.server;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.dandori.internal.protocol.Charts;
import org.dandori.internal.protocol.DomainRequest;
import org.dandori.internal.protocol.JobRequest;
import org.dandori.internal.protocol.Logs;
import org.dandori.internal.wire.BrowserDoor;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Request;
import org.dandori.internal.wire.Secrets;
import org.dandori.manager.core.Caller;
import org.jspecify.annotations.Nullable;

/** The tokens in dashboard links. A link ends up in a browser's history, so it expires and can make no other. */
final class BrowserLogins {
    private static final double SECONDS = 12 * 3600;
    private static final int MOST_PER_USER = 20;

    private static final Set<Class<?>> ALLOWED = Set.of(
            DomainRequest.GetOverview.class,
            DomainRequest.ListNodes.class,
            DomainRequest.ListUsers.class,
            DomainRequest.ListJobs.class,
            DomainRequest.DrainNode.class,
            DomainRequest.ResumeNode.class,
            DomainRequest.SetUser.class,
            JobRequest.GetStatus.class,
            JobRequest.Why.class,
            JobRequest.Cancel.class,
            Logs.ReadLog.class,
            Charts.GetChart.class);

    private final Server server;
    private final Map<String, Login> byHash = new LinkedHashMap<>();
    private @Nullable BrowserDoor door;

    private record Login(String user, double expires) {}

    BrowserLogins(Server server) {
        this.server = server;
    }

    static boolean allows(Request<?> request) {
        boolean grantsRights = request instanceof DomainRequest.SetUser set
                && (set.create() || set.admin() != null || set.account() != null);
        return ALLOWED.contains(request.getClass()) && !grantsRights;
    }

    synchronized Charts.Login open(Call call, Charts.OpenDashboard request) throws IOException {
        List<String> theirs = byHash.keySet().stream()
                .filter(hash -> Objects.requireNonNull(byHash.get(hash)).user().equals(call.name()))
                .toList();
        if (theirs.size() >= MOST_PER_USER) {
            byHash.remove(theirs.get(0));
        }
        String token = Secrets.fresh();
        byHash.put(Secrets.hash(token), new Login(call.name(), SteadyClock.wallSeconds() + SECONDS));
        if (!request.door() || !call.local()) {
            return new Charts.Login(token, SECONDS, 0);
        }
        if (door == null) {
            door = new BrowserDoor(Endpoint.unix(server.home().socket(Manager.FOLDER)), 0);
        }
        return new Charts.Login(token, SECONDS, door.port());
    }

    synchronized Optional<Caller> identify(String token) {
        return Optional.ofNullable(byHash.get(Secrets.hash(token)))
                .filter(login -> login.expires() > SteadyClock.wallSeconds())
                .map(login -> new Caller.OfUser(login.user()));
    }

    synchronized void revoke(String user) {
        byHash.values().removeIf(login -> login.user().equals(user));
    }

    synchronized void close() throws IOException {
        if (door != null) {
            door.close();
        }
    }
}
