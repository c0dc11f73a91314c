package org.dandori.manager.server.routes;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.dandori.internal.json.Json;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.server.service.Access;
import org.dandori.manager.server.service.Call;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.store.Keys;

/** The requests that the core answers. It checks whose job or node it is; the table keeps out the wrong kind of caller. */
public final class CoreRoutes {
    /** Any other request about the domain is for admins. */
    private static final Map<Class<?>, Access> OPEN = Map.of(
            DomainRequest.ListJobs.class, Access.USERS,
            DomainRequest.ListNodes.class, Access.USERS,
            DomainRequest.ListUsers.class, Access.USERS,
            DomainRequest.ListTeams.class, Access.USERS,
            DomainRequest.GetUsage.class, Access.USERS,
            DomainRequest.GetOverview.class, Access.USERS,
            DomainRequest.PauseNode.class, Access.ADMINS_AND_NODES,
            DomainRequest.ResumeNode.class, Access.ADMINS_AND_NODES,
            DomainRequest.RemoveNode.class, Access.ADMINS_AND_NODES);

    private final ManagerContext manager;
    private final Keys keys;
    private final UnaryOperator<DomainRequest.Overview> withNotices;

    public CoreRoutes(ManagerContext manager, Keys keys, UnaryOperator<DomainRequest.Overview> withNotices) {
        this.manager = manager;
        this.keys = keys;
        this.withNotices = withNotices;
    }

    public void install(Routes routes) {
        for (Class<?> type : JobRequest.class.getPermittedSubclasses()) {
            routes.forward(type, Access.USERS_AND_TASKS, this::ask);
        }
        for (Class<?> type : DomainRequest.class.getPermittedSubclasses()) {
            routes.forward(
                    type,
                    OPEN.getOrDefault(type, Access.ADMINS),
                    (call, request) -> request instanceof DomainRequest.RemoveNode remove
                            ? removeNode(routes, call, remove)
                            : ask(call, request));
        }
    }

    private Object ask(Call call, Request<?> request) throws IOException {
        if (request instanceof JobRequest.Retry) {
            manager.requireRoom(0);
        } else if (request instanceof JobRequest.Spawn spawn) {
            long bytes = 2L * Json.bytes(spawn).length;
            manager.requireRoom(bytes);
            Optional<String> owner = call.caller() instanceof Caller.OfTask task
                    ? manager.query(domain -> domain.ownerOf(task.job()))
                    : Optional.of(call.name());
            manager.diskQuotas().require(owner.orElse(""), bytes);
        } else if (request instanceof DomainRequest.RemoveUser remove) {
            spareFounder(remove.name());
        } else if (request instanceof DomainRequest.DisableUser disable) {
            spareFounder(disable.name());
        } else if (request instanceof DomainRequest.SetUser set && Boolean.FALSE.equals(set.admin())) {
            spareFounder(set.name());
        }
        Object reply = call.ask(request);
        if (reply instanceof DomainRequest.Users listed) {
            Map<String, Long> disk = new TreeMap<>();
            for (DomainRequest.UserStatus user : listed.users()) {
                disk.put(
                        user.profile().name(),
                        manager.diskQuotas().bytesOf(user.profile().name()));
            }
            return new DomainRequest.Users(listed.users(), disk);
        }
        return reply instanceof DomainRequest.Overview overview && call.admin() ? withNotices.apply(overview) : reply;
    }

    private void spareFounder(String user) {
        if (user.equals(manager.founder().name())) {
            throw new RefusedException(
                    Code.CONFLICT, user + " runs the manager and holds its files, so stays an admin");
        }
    }

    /** A node that took its name but never registered is unknown to the core. */
    private Done removeNode(Routes routes, Call call, DomainRequest.RemoveNode remove) throws IOException {
        try {
            return call.ask(remove);
        } catch (RefusedException e) {
            boolean allowed = call.isUser() || call.name().equals(remove.node());
            if (e.code() == Code.NOT_FOUND
                    && allowed
                    && keys.ofNode(remove.node()).isPresent()) {
                routes.audited(call, remove, () -> keys.revokeNode(remove.node()));
                return new Done();
            }
            throw e;
        }
    }
}
