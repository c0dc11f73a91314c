package org.dandori.engine;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.dandori.estimates.Network;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.protocol.claims.ToScheduler;
import org.dandori.policy.Estimates;
import org.dandori.policy.JobView;
import org.dandori.policy.Node;

/**
 * One user's scheduler, for the length of one connection to the manager. It has no threads, clock or I/O: its driver
 * feeds it messages, runs the {@link Turn}s that are due, sends what they return and then {@link #seen}. One thread
 * owns the engine, and each turn may run on any thread. Times are the manager's.
 */
public final class Engine implements AutoCloseable {
    /** With more jobs than these, each hears less often of room that changed hands, so that the cost stays bounded. */
    private static final int FEW_JOBS = 8;

    private static final double PAUSE_PER_JOB = 0.002;

    private final Setup setup;
    private final NodeMirror nodes;
    private final Estimates stated;
    private final Map<String, Slot> jobs = new LinkedHashMap<>();
    private volatile List<JobScheduler> everyJob = List.of();
    private volatile Present present = new Present(0, List.of());
    private long unanswered = -1;
    private boolean partial;

    private record Present(double now, List<Node> nodes) {}

    private static final class Slot {
        final JobScheduler job;
        boolean busy;
        boolean asked;
        long nodeVersion = -1;
        long nodeShape = -1;
        double lastTurn;
        double wakeAt = Double.POSITIVE_INFINITY;

        Slot(JobScheduler job) {
            this.job = job;
        }
    }

    public Engine(Setup setup) {
        this.setup = setup;
        Network network = new Network();
        nodes = new NodeMirror(network);
        stated = Objects.requireNonNullElse(setup.stated(), network);
    }

    public void accept(ToScheduler message) {
        if (message instanceof ToScheduler.View view) {
            nodes.apply(view.nodes(), view.gone());
            view.jobs().forEach(delta -> accept(delta, view.now()));
            unanswered = view.version();
            partial = view.more();
        } else if (message instanceof ToScheduler.PlanRefused refused) {
            Slot slot = jobs.get(refused.job());
            if (slot != null) {
                slot.job.refused(refused.reason());
            }
        }
    }

    private void accept(ToScheduler.JobDelta delta, double now) {
        String id = delta.job();
        if (delta.spec() != null) {
            Slot old = jobs.put(
                    id, new Slot(new JobScheduler(delta, delta.spec(), now, setup, nodes, stated, () -> others(id))));
            if (old != null) {
                old.job.end();
            }
            listJobs();
        }
        Slot slot = jobs.get(id);
        if (slot != null) {
            slot.asked |= delta.asked();
            slot.job.offer(delta);
        }
    }

    private void listJobs() {
        everyJob = jobs.values().stream().map(slot -> slot.job).toList();
    }

    private List<JobView> others(String id) {
        Present moment = present;
        return everyJob.stream()
                .filter(job -> !job.id().equals(id) && !job.hasEnded())
                .map(job -> job.asOther(moment.now(), moment.nodes()))
                .toList();
    }

    /** The turns to run now, at most one for each job. A job gets no other until this one is {@link #finished}. */
    public List<Turn> due(double now) {
        List<Turn> turns = new ArrayList<>();
        if (partial) {
            return turns;
        }
        for (Slot slot : jobs.values()) {
            boolean nodesMoved = slot.nodeVersion != nodes.version();
            if (!slot.busy && (now >= dueAt(slot) || slot.job.hasNews())) {
                turns.add(new Turn(slot, now, nodes.moment(), nodesMoved));
                slot.busy = true;
                slot.asked = false;
                slot.nodeVersion = nodes.version();
                slot.nodeShape = nodes.shape();
                slot.lastTurn = now;
            }
        }
        if (!turns.isEmpty()) {
            present = new Present(now, nodes.moment().nodes());
        }
        return turns;
    }

    private double dueAt(Slot slot) {
        if (slot.nodeVersion == nodes.version()) {
            return slot.wakeAt;
        }
        double pause = slot.nodeShape != nodes.shape() ? 0 : PAUSE_PER_JOB * Math.max(0, jobs.size() - FEW_JOBS);
        return Math.min(slot.wakeAt, slot.lastTurn + pause);
    }

    /** Tells whether the turn's messages are still to be sent: not so if its job has begun afresh meanwhile. */
    public boolean finished(Turn turn) {
        Slot slot = turn.slot;
        slot.busy = false;
        slot.wakeAt = slot.job.wakeAt();
        boolean current = slot.equals(jobs.get(turn.job()));
        if (current && slot.job.hasEnded() && !slot.job.hasNews()) {
            jobs.remove(turn.job());
            listJobs();
        }
        return current;
    }

    /** The answer that is owed for the last view, once. */
    public Optional<FromScheduler> seen() {
        long version = unanswered;
        unanswered = -1;
        return version < 0 ? Optional.empty() : Optional.of(new FromScheduler.Seen(version));
    }

    /** When a turn is due even if no message comes. */
    public double wakeAt() {
        double soonest = Double.POSITIVE_INFINITY;
        for (Slot slot : jobs.values()) {
            soonest = slot.busy || partial ? soonest : Math.min(soonest, dueAt(slot));
        }
        return soonest;
    }

    public int jobCount() {
        return jobs.size();
    }

    /** Ends every policy's process. */
    @Override
    public void close() {
        jobs.values().forEach(slot -> slot.job.end());
    }

    /** One job's taking in its news, and its policy's answer. */
    public static final class Turn {
        private final Slot slot;
        private final double now;
        private final NodeMirror.Moment moment;
        private final boolean nodesMoved;
        private final boolean awaited;

        private Turn(Slot slot, double now, NodeMirror.Moment moment, boolean nodesMoved) {
            this.slot = slot;
            this.now = now;
            this.moment = moment;
            this.nodesMoved = nodesMoved;
            this.awaited = slot.asked;
        }

        public String job() {
            return slot.job.id();
        }

        /** Whether the manager is keeping room for the answer. */
        public boolean awaited() {
            return awaited;
        }

        /** Takes as long as the policy does. */
        public List<FromScheduler> run() {
            return slot.job.turn(now, moment, nodesMoved);
        }
    }
}
