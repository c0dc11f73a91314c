package org.dandori.manager.server.routes;

import java.io.IOException;
import java.util.List;
import org.dandori.internal.json.Ability;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.RotationRequest;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.wire.Role;
import org.dandori.internal.wire.Secrets;
import org.dandori.manager.server.access.FounderCredential;
import org.dandori.manager.server.loop.BackgroundThread;
import org.dandori.manager.server.service.Access;
import org.dandori.manager.server.service.Call;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.server.transport.Connections;
import org.dandori.manager.server.transport.Listeners;
import org.dandori.manager.store.Keys;
import org.dandori.manager.store.Store;

/** Replaces the manager's key and the founder's credential. */
public final class RotationRoutes {
    private final ManagerContext manager;
    private final Store store;
    private final Listeners listeners;
    private final Connections connections;
    private final FounderCredential founder;
    private final BackgroundThread.Step changed;

    /** @param changed brings the founder's home, and whatever else repeats either secret, up to date */
    public RotationRoutes(
            ManagerContext manager,
            Store store,
            Listeners listeners,
            Connections connections,
            FounderCredential founder,
            BackgroundThread.Step changed) {
        this.manager = manager;
        this.store = store;
        this.listeners = listeners;
        this.connections = connections;
        this.founder = founder;
        this.changed = changed;
    }

    public void install(Routes routes) {
        routes.add(RotationRequest.RotateKey.class, Access.ADMINS, this::rotateKey);
        routes.add(RotationRequest.RotateFounder.class, Access.ADMINS, this::rotateFounder);
    }

    private synchronized RotationRequest.NewKey rotateKey(Call call, RotationRequest.RotateKey request)
            throws IOException {
        List<NodeStatus> nodes = call.ask(new DomainRequest.ListNodes()).nodes().stream()
                .filter(node -> !node.inventory().local())
                .toList();
        List<String> tooOld = nodes.stream()
                .filter(node -> !node.inventory().can(Ability.ROTATION))
                .map(NodeStatus::name)
                .toList();
        if (!tooOld.isEmpty() && !request.force()) {
            throw new RefusedException(
                    Code.CONFLICT,
                    "the agents of these nodes are too old to follow a new key: " + String.join(", ", tooOld)
                            + ". Upgrade them first. With --force they are shut out until they are upgraded, and"
                            + " their tasks run elsewhere");
        }
        String pin = listeners.rotateKey();
        changed.run();
        // They learn the new key when they come back, and from then on refuse the old one.
        connections.hangUp(peer -> peer.role() != Role.CLIENT && !peer.unix());
        return new RotationRequest.NewKey(
                pin,
                nodes.stream()
                        .filter(node -> !node.up() && node.inventory().can(Ability.ROTATION))
                        .map(NodeStatus::name)
                        .toList(),
                tooOld);
    }

    private synchronized RotationRequest.NewFounder rotateFounder(Call call, RotationRequest.RotateFounder request)
            throws IOException {
        String name = manager.founder().name();
        String old = Secrets.hash(founder.token());
        int others = store.tokens().ofUser(name).size() - 1;
        store.audit().commitPending();
        founder.replace();
        // The machine that a domain has left keeps the founder's token as its login.
        String login = request.needsLogin() && call.permit().hash().equals(old) ? Secrets.fresh() : "";
        if (!login.isEmpty()) {
            store.keys().add(new Keys.Key(Secrets.hash(login), Keys.Kind.USER, name, name));
        }
        try {
            changed.run();
        } finally {
            founder.voidEarlier();
            connections.hangUp(peer -> peer.admitted().permit().hash().equals(old));
        }
        return new RotationRequest.NewFounder(name, login, others);
    }
}
