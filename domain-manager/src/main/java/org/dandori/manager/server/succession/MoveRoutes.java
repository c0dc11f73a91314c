package org.dandori.manager.server.succession;

import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import org.dandori.internal.json.WireName;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.SuccessionRequest;
import org.dandori.internal.protocol.admin.SuccessionRequest.MoveStep;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.ManagerTerm;
import org.dandori.manager.core.Domain;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.server.backup.Backups;
import org.dandori.manager.server.service.Access;
import org.dandori.manager.server.service.Call;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.server.transport.Connections;
import org.dandori.manager.store.Store;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The old manager's part in a move. One commit decides it: before that the domain is here, whatever is killed, and
 * after it the new manager is the only one that may start.
 */
public final class MoveRoutes {
    private static final Logger LOG = LoggerFactory.getLogger(MoveRoutes.class);
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    private final ManagerContext manager;
    private final Store store;
    private final Backups backups;
    private final Connections connections;
    private final OtherManagers others;
    private final Semaphore oneAtATime = new Semaphore(1);

    /** Stored before the move is committed, and shown to nobody until then. */
    @WireName("moveTicket")
    record Ticket(String secret) {}

    public MoveRoutes(
            ManagerContext manager, Store store, Backups backups, Connections connections, OtherManagers others) {
        this.manager = manager;
        this.store = store;
        this.backups = backups;
        this.connections = connections;
        this.others = others;
    }

    public void install(Routes routes) {
        routes.add(SuccessionRequest.MoveDomain.class, Access.ADMINS, (call, request) -> {
            String held = manager.query(Domain::whyHeld);
            if (!held.isEmpty()) {
                throw new RefusedException(Refusal.Code.CONFLICT, "the domain cannot move just now: " + held);
            }
            backups.requireRoom();
            if (!oneAtATime.tryAcquire()) {
                throw new RefusedException(Refusal.Code.CONFLICT, "the domain is being moved already");
            }
            call.scoped(Call.Scoped.class, () -> oneAtATime::release);
            call.handOver(this::move);
            return new Done();
        });
    }

    private void move(Link link) throws IOException {
        link.readTimeout(PATIENCE);
        ManagerTerm own = others.own();
        Set<Backups.Version> sent = new HashSet<>();
        link.sendBytes(out -> backups.writeBulk(sent, out));
        link.receive(MoveStep.Pause.class);
        try {
            // From here on nobody is told of anything, so nothing that was promised can be missing from the copy.
            connections.serveOnly(link, "the domain is moving to another machine");
            manager.tell(new Event.Moving(true));
            link.sendBytes(out -> backups.write(sent, out));
            MoveStep.HandOver handOver = link.receive(MoveStep.HandOver.class);
            List<String> reachable = ArrivalPort.waitingFor(handOver.ticket(), handOver.addresses());
            if (reachable.isEmpty()) {
                throw new RefusedException(
                        Refusal.Code.BAD_INPUT,
                        manager.home().host() + " cannot reach the new manager at "
                                + String.join(" or ", handOver.addresses())
                                + "; open that port, or choose another with --listen");
            }
            store.set(new Ticket(handOver.ticket()));
            try {
                manager.tell(new Event.OtherManager(
                        own,
                        others.terms().afterMove(handOver.host(), own.endpoint().withAddresses(reachable))));
                LOG.info("The domain has moved to {}", handOver.host());
                link.reply(new Done(), Done.class);
            } finally {
                others.noteSuccessor();
            }
        } finally {
            if (others.forwarding().isEmpty()) {
                connections.serveAll();
                manager.tell(new Event.Moving(false));
            }
        }
    }
}
