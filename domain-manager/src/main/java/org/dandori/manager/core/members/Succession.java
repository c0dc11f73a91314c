package org.dandori.manager.core.members;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.text.Durations;
import org.dandori.internal.wire.ManagerTerm;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.core.placement.Capacity;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.SuccessionEntry;
import org.dandori.manager.core.state.World;
import org.jspecify.annotations.Nullable;

/**
 * Keeps two managers of one domain from both starting tasks.
 *
 * <ul>
 *   <li>A manager that learns of a later one never starts a task again.
 *   <li>One that may have been replaced without hearing of it is <em>in doubt</em>. It registers no agent, and so
 *       starts and thaws nothing, until a node has reached it and a successor has had time to do so too.
 *   <li>A restored one starts nothing until the tasks of the one before are ended or frozen.
 * </ul>
 */
public final class Succession {
    /** A successor calls its predecessors this often. */
    public static final double CALL_SECONDS = 2;

    private static final double LISTENING_SECONDS = 3 * CALL_SECONDS;
    private static final int MOST_DEFERRED = 10_000;
    private static final String REMEDY = "; if the domain has no other manager, 'dandori domain resume' ends the wait";

    private final World world;
    private final SuccessionEntry entry;
    private final AgentSessions agents;
    private final Capacity capacity;

    /** By session. */
    private final Map<Long, List<FromAgent>> deferred = new LinkedHashMap<>();

    /** The nodes that may still be running the earlier manager's tasks. */
    private final Set<NodeEntry> awaited = new LinkedHashSet<>();

    private boolean inDoubt;
    private boolean moving;
    private boolean wasDeferring;
    private boolean rivalSeen;
    private double doubtEnds = Double.POSITIVE_INFINITY;
    private double leasesEnd;

    /** When a successor could last be ruled out. */
    private double sureAt;

    /** Whether anything has come over the network since the last check. */
    private boolean reached;

    public Succession(World world, AgentSessions agents, Capacity capacity) {
        this.world = world;
        this.agents = agents;
        this.capacity = capacity;
        entry = world.succession;
        agents.registered.listen(this::registered);
    }

    /** The manager has just started, and has its nodes. */
    public void recover(Stored.SuccessionRow row) {
        entry.restore(row);
        entry.storeThrough(world.out, false);
        sureAt = world.now;
        if (row.restored()) {
            awaited.addAll(world.nodes.values());
            awaitLeases();
        }
        if (row.backedUp()) {
            checkRegularly();
            if (!row.handedOver()) {
                doubt();
            }
        }
        entry.handedOver.set(false);
        review();
    }

    public void handle(Event.AboutSuccession event) {
        if (event instanceof Event.OtherManager seen) {
            met(seen.own(), seen.other());
        } else if (event instanceof Event.Moving move) {
            moving = move.underWay();
            if (moving) {
                agents.closeAll("the domain is moving");
            }
        } else if (event instanceof Event.OnlyManager) {
            inDoubt = false;
            entry.witnessed.set(false);
            entry.restored.set(false);
        } else if (!entry.backedUp.get()) {
            entry.backedUp.set(true);
            entry.witnessed.set(hasWitnesses());
            sureAt = world.now;
            checkRegularly();
        }
        review();
    }

    private void met(ManagerTerm own, ManagerTerm other) {
        if (other.follows(own) && other.follows(entry.successor.get().orElse(null))) {
            entry.successor.set(Optional.of(other));
            dismissAgents("another manager has taken over");
        } else if (own.follows(other) && entry.restored.get()) {
            // It may have had nodes that the backup knows nothing of.
            rivalSeen = true;
            awaitLeases();
        }
    }

    /** Passes an agent's message on, or keeps it until this manager may give leases. */
    public void heard(long session, FromAgent message) {
        if (!defers()) {
            if (entry.backedUp.get() && (registersRemotely(message) || isRemote(agents.nodeOf(session)))) {
                reached = true;
                sureAt = world.now;
            }
            agents.heard(session, message);
            return;
        }
        List<FromAgent> kept = deferred.computeIfAbsent(session, key -> new ArrayList<>());
        kept.add(message);
        if (kept.size() > MOST_DEFERRED) {
            deferred.remove(session);
            agents.disconnected(session);
            world.out.add(new Effect.Close(session, entry.held));
        } else if (inDoubt && doubtEnds == Double.POSITIVE_INFINITY && registersRemotely(message)) {
            listen();
            review();
        }
    }

    /** Call it before the agent's session is forgotten. */
    public void disconnected(long session) {
        deferred.remove(session);
        NodeEntry node = agents.nodeOf(session);
        // An agent that hangs up shows that the network works. A tunnel that times out does not.
        if (node != null && isRemote(node) && world.now - node.lastHeard <= checkSeconds()) {
            reached = true;
        }
    }

    /** The manager stood still, so it may have missed a successor's calls. */
    public void slept() {
        if (inDoubt || (entry.backedUp.get() && !defers() && isOverdue())) {
            doubt();
            review();
        }
    }

    private void checkRegularly() {
        world.after(checkSeconds(), () -> {
            if (!defers()) {
                check();
            }
            review();
            checkRegularly();
        });
    }

    private void check() {
        if (reached) {
            entry.witnessed.set(hasWitnesses());
            reached = false;
        }
        if (!entry.witnessed.get()) {
            sureAt = world.now;
        } else if (isOverdue()) {
            doubt();
        }
    }

    private double checkSeconds() {
        return world.lease.get() / 8;
    }

    /** Well before a successor, which waits for a whole lease, could start anything. */
    private boolean isOverdue() {
        return world.now - sureAt > world.lease.get() / 2;
    }

    /** Whether silence from all the nodes would mean that this machine is cut off. A lone one may just be asleep. */
    private boolean hasWitnesses() {
        List<NodeEntry> remote = world.nodes.values().stream()
                .filter(node -> node.up() && isRemote(node))
                .toList();
        return remote.size() > 1
                || remote.stream().anyMatch(node -> node.inventory().dedicated());
    }

    private static boolean isRemote(@Nullable NodeEntry node) {
        return node != null && !node.inventory().local();
    }

    private static boolean registersRemotely(FromAgent message) {
        return message instanceof FromAgent.Register register
                && !register.inventory().local();
    }

    private void doubt() {
        inDoubt = true;
        doubtEnds = Double.POSITIVE_INFINITY;
        dismissAgents("another manager may have taken over");
        if (!entry.witnessed.get()) {
            listen();
        }
    }

    private void listen() {
        double end = world.now + LISTENING_SECONDS;
        doubtEnds = end;
        world.timers.at(end, () -> {
            if (doubtEnds == end) {
                inDoubt = false;
                review();
            }
        });
    }

    /** An agent is told to thaw what is still wanted when it registers again. */
    private void dismissAgents(String reason) {
        for (NodeEntry node : world.nodes.values()) {
            node.runs.forEach(run -> world.out.tell(node, new ToAgent.Freeze(run.number)));
        }
        agents.closeAll(reason);
    }

    private void awaitLeases() {
        leasesEnd = world.now + world.lease.get() + world.margin();
        world.timers.at(leasesEnd, this::review);
    }

    /** An agent ends the earlier epoch's runs before it registers. */
    private void registered(NodeEntry node) {
        node.held = entry.held;
        if (awaited.remove(node)) {
            world.after(0, this::review);
        }
    }

    private boolean defers() {
        return inDoubt || moving || entry.successor.get().isPresent();
    }

    private void review() {
        awaited.removeIf(node -> node.removed);
        if (entry.restored.get() && !defers() && (world.now >= leasesEnd || (awaited.isEmpty() && !rivalSeen))) {
            entry.restored.set(false);
        }
        String held = whyHeld();
        if (defers() || wasDeferring) {
            // The nodes' silence is this manager's doing.
            sureAt = world.now;
            agents.renewAll();
        }
        wasDeferring = defers();
        if (!held.equals(entry.held)) {
            entry.held = held;
            for (NodeEntry node : world.nodes.values()) {
                node.held = defers() || node.up() ? held : "";
                capacity.changed(node);
            }
        }
        if (!defers() && !deferred.isEmpty()) {
            Map<Long, List<FromAgent>> kept = new LinkedHashMap<>(deferred);
            deferred.clear();
            kept.forEach((session, messages) -> messages.forEach(message -> heard(session, message)));
        }
    }

    private String whyHeld() {
        Optional<ManagerTerm> successor = entry.successor.get();
        if (successor.isPresent()) {
            return "the domain's manager is now on " + successor.get().place();
        } else if (moving) {
            return "the domain is moving to another machine";
        } else if (inDoubt && doubtEnds == Double.POSITIVE_INFINITY) {
            return (entry.restored.get()
                            ? "no node has followed the restored manager yet"
                            : "no node has reached this manager since it was away, and a backup may have been restored elsewhere")
                    + REMEDY;
        } else if (inDoubt) {
            return "the manager is listening for a few seconds, in case a backup was restored elsewhere";
        } else if (entry.restored.get()) {
            List<String> names = awaited.stream().map(node -> node.name).toList();
            return "the domain was restored, and the earlier manager's tasks may run on "
                    + (names.isEmpty() || rivalSeen
                            ? "its nodes"
                            : names.get(0) + (names.size() > 1 ? " and " + (names.size() - 1) + " more" : ""))
                    + " for up to " + Durations.format(Math.ceil(leasesEnd - world.now)) + REMEDY;
        }
        return "";
    }
}
