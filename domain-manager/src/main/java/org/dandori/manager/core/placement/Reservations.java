package org.dandori.manager.core.placement;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.dandori.manager.core.lifecycle.Attempts;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.state.Amount;
import org.dandori.manager.core.state.GpuRoom;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.Reservation;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;

/** Keeps room for moves, for preemptions and for large tasks, and starts each when its room is there. */
public final class Reservations {
    private static final int PASSES_ALLOWED = 2;
    private static final double CHECK_EVERY = 2;

    private final World world;
    private final Attempts attempts;
    private final Capacity capacity;
    private final ClaimQueues queues;
    private final TreeSet<Reservation> all = new TreeSet<>(Reservation.ORDER);
    private long serial;

    public Reservations(World world, Hooks hooks, Attempts attempts, Capacity capacity, ClaimQueues queues) {
        this.world = world;
        this.attempts = attempts;
        this.capacity = capacity;
        this.queues = queues;
        hooks.taskEnded.listen(task -> Optional.ofNullable(task.reservation).ifPresent(this::release));
    }

    void place(Reservation.Kind kind, TaskEntry task, List<NodeEntry> nodes) {
        Map<NodeEntry, Integer> ranks = new LinkedHashMap<>();
        nodes.forEach(node -> ranks.merge(node, 1, Integer::sum));
        Reservation reservation = new Reservation(kind, task, serial++, ranks);
        task.reservation = reservation;
        all.add(reservation);
        task.job.reservations.add(reservation);
        for (NodeEntry node : ranks.keySet()) {
            node.reservations.add(reservation);
            node.reservations.sort(Reservation.orderOn(node));
        }
        countReserved(task.job.user);
        queues.update(task);
        world.requestGrants();
        world.after(CHECK_EVERY, () -> check(reservation));
    }

    void release(Reservation reservation) {
        if (!all.remove(reservation)) {
            return;
        }
        reservation.task.reservation = null;
        reservation.task.job.reservations.remove(reservation);
        countReserved(reservation.task.job.user);
        for (NodeEntry node : reservation.ranks.keySet()) {
            node.reservations.remove(reservation);
            capacity.changed(node);
        }
        queues.update(reservation.task);
    }

    public void releaseAll(Collection<Reservation> reservations) {
        List.copyOf(reservations).forEach(this::release);
    }

    /** Starts the tasks whose room has come, and gives up the reservations that have lost their point. */
    public void serve() {
        if (!all.isEmpty()) {
            List.copyOf(all).forEach(this::serve);
        }
    }

    /** Notes that room on these nodes went to others after the set had found too little. */
    void passed(ClaimSet set, List<NodeEntry> taken) {
        if (set.entries.isEmpty()
                || set.head().job.reservations.stream()
                        .anyMatch(reservation -> reservation.kind == Reservation.Kind.TURN)) {
            return;
        }
        TaskEntry task = set.head();
        List<NodeEntry> wanted = taken.stream()
                .filter(node -> set.shape.targets(node) && set.shape.allows(task, node))
                .toList();
        if (wanted.isEmpty() || ++set.passed < PASSES_ALLOWED) {
            return;
        }
        int ranks = task.like().ranks();
        if (ranks > 1
                && all.stream()
                        .anyMatch(reservation -> reservation.kind == Reservation.Kind.TURN
                                && reservation.task.like().ranks() > 1)) {
            return;
        }
        Set<NodeEntry> candidates = new LinkedHashSet<>(wanted);
        candidates.addAll(capacity.eligibleNodes(task, set.shape));
        List<NodeEntry> nodes = new ArrayList<>();
        for (NodeEntry node : candidates) {
            if (ranks > 1 || node.reservations.isEmpty()) {
                int fit =
                        Math.min(task.mostRanksOnANode(), attainable(node, task).count(node.demand(task.spec())));
                nodes.addAll(Collections.nCopies(Math.min(fit, ranks - nodes.size()), node));
            }
        }
        if (nodes.size() == ranks) {
            set.passed = 0;
            place(Reservation.Kind.TURN, task, nodes);
        }
    }

    private void serve(Reservation reservation) {
        JobEntry job = reservation.task.job;
        TaskEntry task = reservation.task;
        if (!all.contains(reservation)) {
            return;
        }
        boolean moving = reservation.kind == Reservation.Kind.MOVE;
        if (task.state().ended()
                || !job.mayStart()
                || reservation.ranks.keySet().stream().anyMatch(node -> !node.open())) {
            release(reservation);
            return;
        }
        if (moving && !task.live().isEmpty()) {
            return;
        }
        StandingClaim claim = task.ready() ? queues.of(job).grantable(task) : null;
        if (claim == null || world.resources.lackedBy(task) != null) {
            release(reservation);
            return;
        }
        ClaimSet.Shape shape = queues.of(job).shape(claim);
        // A new plan may name other nodes, but room that cost someone their work is used.
        if (reservation.ranks.keySet().stream()
                .anyMatch(node -> !shape.allows(task, node)
                        || (reservation.kind == Reservation.Kind.TURN && !shape.targets(node)))) {
            release(reservation);
            return;
        }
        List<NodeEntry> nodes = capacity.find(task, shape, reservation.target());
        if (nodes.isEmpty() && reservation.kind == Reservation.Kind.TURN) {
            nodes = capacity.find(task, shape, shape.target());
        }
        if (!nodes.isEmpty() || moving) {
            release(reservation);
        }
        if (!nodes.isEmpty() && !job.atLimit() && job.user.quotaLeft().covers(Capacity.total(task.spec(), nodes))) {
            attempts.start(task, nodes, null);
        }
    }

    private void check(Reservation reservation) {
        if (!all.contains(reservation)) {
            return;
        }
        boolean inReach = reservation.ranks.keySet().stream().allMatch(node -> switch (reservation.kind) {
            case MOVE -> true;
            case PREEMPTION -> freeSoon(node, reservation).covers(reservation.on(node));
            case TURN -> attainable(node, reservation.task).covers(reservation.on(node));
        });
        if (inReach) {
            world.after(CHECK_EVERY, () -> check(reservation));
        } else {
            release(reservation);
        }
    }

    /** What the node will have once its running tasks end. Frozen and waiting ones may keep theirs for ever. */
    private static Amount attainable(NodeEntry node, TaskEntry task) {
        Predicate<LiveRun> stays = run -> run.attempt.frozen() || run.attempt.awaiting.get();
        Amount left = node.capacity();
        for (LiveRun run : node.runs) {
            if (stays.test(run)) {
                left = left.minus(run.charged);
            }
        }
        return node.gpus.roomBeside(stays).limit(left, task);
    }

    private static void countReserved(UserEntry user) {
        Amount reserved = Amount.NONE;
        for (JobEntry job : user.jobs) {
            for (Reservation reservation : job.reservations) {
                if (reservation.kind == Reservation.Kind.PREEMPTION) {
                    for (NodeEntry node : reservation.ranks.keySet()) {
                        reserved = reserved.plus(reservation.on(node));
                    }
                }
            }
        }
        user.reserved = reserved;
    }

    /** What the node has for a reservation once the runs that are already on their way out have gone. */
    private static Amount freeSoon(NodeEntry node, Reservation own) {
        Amount left = node.freeSoon();
        GpuRoom gpus = node.gpus.roomBeside(run -> run.departing().gpus() == 0);
        for (Reservation other : node.reservations) {
            if (other.equals(own)) {
                break;
            }
            left = left.minus(other.on(node));
            gpus.reserve(other, node);
        }
        return gpus.limit(left, own.task);
    }
}
