package org.dandori.manager.core;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import org.dandori.internal.protocol.agent.RingMessage;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.node.Admission;
import org.dandori.policy.Claim;
import org.dandori.policy.Target;
import org.jspecify.annotations.Nullable;

/**
 * The supervisor of the {@code ring} policy. It hands tokens to each group's master, checks and commits what members
 * take, and moves tokens between groups when a master reports. It chooses by no node's load.
 */
final class Rings {
    private static final double TIME_TO_TAKE = 0.2;
    private static final double BACKOFF = 2;
    private static final double AFTER_DENIAL = 0.5;

    private final World world;
    private final Map<String, Ring> rings = new LinkedHashMap<>();
    private final Map<NodeEntry, RingMessage.Member> listening = new LinkedHashMap<>();
    private final Map<Long, Ring.Ticket> tickets = new HashMap<>();
    private final Map<UserEntry, Double> lastWaited = new HashMap<>();
    private boolean active;
    private boolean reshuffled;
    private boolean due;

    Rings(World world) {
        this.world = world;
    }

    /** A ring claim has become ready. */
    void wanted() {
        due = true;
        if (!active) {
            active = true;
            world.nodes.values().forEach(this::enlist);
        }
    }

    void registered(NodeEntry node) {
        listening.remove(node);
        if (active) {
            enlist(node);
            reshuffled = true;
        }
    }

    /** A node's connection, admission or group may have changed. */
    void nodeChanged() {
        reshuffled |= active;
    }

    void heard(NodeEntry node, RingMessage message) {
        Ring ring = rings.get(node.group());
        if (message instanceof RingMessage.Listening word && active && word.port() > 0) {
            listening.put(node, new RingMessage.Member(node.name, word.addresses(), word.port(), word.key()));
            reshuffled = true;
        } else if (message instanceof RingMessage.Take take) {
            take(node, tickets.get(take.token()));
            tell(node, new RingMessage.Answered(take.token()));
        } else if (message instanceof RingMessage.Report report && ring != null && ring.members.indexOf(node) == 0) {
            ring.overloaded = report.overloaded();
            ring.overloadedAt = report.overloaded() ? world.now : ring.overloadedAt;
            due = true;
        } else if (message instanceof RingMessage.Relay relay && ring != null) {
            NodeEntry to = world.nodes.get(relay.to());
            // Anything else would let one node give another the manager's orders.
            boolean ofMembers =
                    relay.message() instanceof RingMessage.Lap || relay.message() instanceof RingMessage.Nudge;
            if (to != null && ofMembers && ring.members.contains(to)) {
                tell(to, relay.message());
            }
        }
    }

    void revoke(Ring.Ticket ticket) {
        Ring ring = ticket.ring();
        tickets.remove(ticket.number());
        ring.tickets.remove(ticket);
        ring.ticketCpus -= ticket.shape().cpus();
        if (!ring.issued.remove(ticket)) {
            ring.revoked.add(ticket.number());
        }
        ticket.task().ticket = null;
        count(ticket, -1);
        due = true;
    }

    /** It is the user's turn: tells whether to keep the room a moment, as a token needs time to come round. */
    boolean awaitsTaker(UserEntry user) {
        if (user.ticketCpus == 0) {
            return false;
        }
        double since = lastWaited.getOrDefault(user, Double.NEGATIVE_INFINITY);
        if (world.now >= since + BACKOFF) {
            lastWaited.put(user, world.now);
            world.after(TIME_TO_TAKE, world.granter::lookAgain);
            return true;
        }
        return world.now < since + TIME_TO_TAKE;
    }

    /** Runs after each pass of grants. */
    void supervise() {
        if (!active) {
            return;
        }
        if (world.active.isEmpty()) {
            disband();
            return;
        }
        if (reshuffled) {
            reshuffled = false;
            due = true;
            form();
        }
        if (due) {
            issue();
            relieve();
            // What a quota or -j held back may be due with any change at all.
            due = world.active.stream().anyMatch(job -> !job.queue.ringBuckets().isEmpty() && !mayIssue(job, 1));
        }
        for (Ring ring : rings.values()) {
            if (!ring.members.isEmpty() && !(ring.issued.isEmpty() && ring.revoked.isEmpty())) {
                tell(
                        ring.members.get(0),
                        new RingMessage.Issue(
                                ring.issued.stream().map(ring::token).toList(), List.copyOf(ring.revoked)));
            }
            ring.issued.clear();
            ring.revoked.clear();
        }
    }

    private void take(NodeEntry node, Ring.@Nullable Ticket ticket) {
        if (ticket == null) {
            return;
        }
        JobEntry job = ticket.job();
        TaskEntry task = ticket.task();
        boolean moves = ticket.shape().purpose() == Claim.Purpose.MOVE;
        boolean allowed = job.mayStart()
                && (moves || !job.atLimit())
                && job.user.quotaLeft().covers(moves ? Amount.NONE : node.demand(task.spec))
                && !job.bars.nodes(task).contains(node.name)
                && !world.room
                        .find(job, task, ticket.shape(), Target.node(node.name))
                        .isEmpty();
        if (!allowed) {
            world.after(AFTER_DENIAL, () -> {
                if (ticket.equals(task.ticket)) {
                    revoke(ticket);
                    job.queue.update(task);
                }
            });
            return;
        }
        revoke(ticket);
        lastWaited.remove(job.user);
        if (moves) {
            world.evictions.move(task.live.get(0), List.of(node));
        } else {
            world.attempts.start(job, task, List.of(node), null);
        }
    }

    private void form() {
        listening.keySet().removeIf(node -> !node.up());
        Map<String, List<NodeEntry>> groups = new LinkedHashMap<>();
        for (NodeEntry node : listening.keySet()) {
            if (node.admission == Admission.OPEN && node.leaving.isEmpty()) {
                groups.computeIfAbsent(node.group(), group -> new ArrayList<>()).add(node);
            }
        }
        groups.keySet().forEach(group -> rings.computeIfAbsent(group, Ring::new));
        List<Runnable> appointments = new ArrayList<>();
        for (Ring ring : rings.values()) {
            NodeEntry master = ring.members.isEmpty() ? null : ring.members.get(0);
            List<NodeEntry> members = new ArrayList<>(groups.getOrDefault(ring.group, List.of()));
            // A master stays one. The manager's own node listens on loopback only, so it is the last choice.
            members.sort(Comparator.comparing((NodeEntry node) -> !node.equals(master))
                    .thenComparing(node -> node.inventory.local())
                    .thenComparing(node -> node.name));
            boolean sameMaster = master != null && members.indexOf(master) == 0 && master.session == ring.masterSession;
            if (members.equals(ring.members) && (sameMaster || master == null)) {
                continue;
            }
            if (master != null && !sameMaster) {
                tell(master, new RingMessage.Form(List.of(), true));
            }
            ring.members = members;
            ring.cpus = members.stream().mapToInt(node -> node.inventory.cpus()).sum();
            ring.overloaded &= sameMaster;
            for (Ring.Ticket ticket : List.copyOf(ring.tickets)) {
                // Issued afresh, as who may take it has changed, or its keeper is gone.
                if (!sameMaster
                        || !ticket.shape().avoid().isEmpty()
                        || !ticket.shape().abilities().isEmpty()
                        || !ring.token(ticket).avoid().isEmpty()) {
                    revoke(ticket);
                    ticket.job().queue.update(ticket.task());
                }
            }
            if (!members.isEmpty()) {
                ring.masterSession = members.get(0).session;
                List<RingMessage.Member> route =
                        members.stream().map(listening::get).toList();
                appointments.add(() -> tell(members.get(0), new RingMessage.Form(route, !sameMaster)));
            }
        }
        // Last, so that a master that has changed groups is not deposed from its new one.
        appointments.forEach(Runnable::run);
    }

    /** Users take turns by priority and share, with the tokens that they have out counted as use. */
    private void issue() {
        PriorityQueue<Turn> turns = new PriorityQueue<>(
                Comparator.comparingInt((Turn turn) -> -turn.user().priority())
                        .thenComparingDouble(Turn::standing)
                        .thenComparing(turn -> turn.user().name()));
        for (UserEntry user : world.users.values()) {
            ArrayDeque<Bucket> buckets = new ArrayDeque<>();
            for (JobEntry job : user.jobs) {
                job.queue.ringBuckets().stream()
                        .filter(bucket -> !isFull(bucket))
                        .forEach(buckets::add);
            }
            if (!buckets.isEmpty()) {
                turns.add(new Turn(user, standing(user), buckets));
            }
        }
        while (!turns.isEmpty()) {
            Turn turn = turns.remove();
            Bucket bucket = turn.buckets().remove();
            if (issueFrom(bucket)) {
                turn.buckets().add(bucket);
            }
            if (!turn.buckets().isEmpty()) {
                turns.add(new Turn(turn.user(), standing(turn.user()), turn.buckets()));
            }
        }
    }

    private record Turn(UserEntry user, double standing, ArrayDeque<Bucket> buckets) {}

    private double standing(UserEntry user) {
        return world.shares.standingWith(user, user.ticketCpus);
    }

    private boolean isFull(Bucket bucket) {
        Ring ring = rings.get(((Target.Ring) bucket.shape.target()).group());
        return ring != null && !ring.members.isEmpty() && ring.full() && bucket.shape.purpose() == Claim.Purpose.START;
    }

    private boolean issueFrom(Bucket bucket) {
        JobEntry job = bucket.job;
        if (bucket.tasks.isEmpty() || isFull(bucket)) {
            return false;
        }
        if (!job.queue.confirm(bucket)) {
            world.after(0, this::wanted);
            return true;
        }
        TaskEntry task = bucket.head();
        boolean starts = bucket.shape.purpose() == Claim.Purpose.START;
        if (starts && world.verdicts.failIfUnfitEverywhere(job, task)) {
            return true;
        }
        if (starts ? !mayIssue(job, task.spec.cpus()) : !job.mayStart()) {
            return false;
        }
        Ring ring = rings.get(((Target.Ring) bucket.shape.target()).group());
        if (ring == null || !ring.couldRun(job, task, bucket.shape)) {
            ring = rings.values().stream()
                    .filter(other -> !other.full() && other.couldRun(job, task, bucket.shape))
                    .findFirst()
                    .orElse(null);
        }
        if (ring != null) {
            give(ring, job, task, bucket.shape);
        }
        return ring != null;
    }

    private static boolean mayIssue(JobEntry job, int cpus) {
        int limit = job.spec.maxRunning();
        return job.mayStart()
                && (limit == 0 || job.occupied + job.tickets < limit)
                && job.user.quotaLeft().cpus() - job.user.ticketCpus >= cpus;
    }

    /** Gives each ring that has no token left a part of those that the most pressed ring could not place. */
    private void relieve() {
        List<Ring> idle = rings.values().stream()
                .filter(ring -> ring.tickets.isEmpty() && !ring.members.isEmpty())
                .sorted(Comparator.comparingDouble(ring -> ring.overloadedAt))
                .toList();
        for (Ring target : idle) {
            Ring source = rings.values().stream()
                    .filter(ring -> ring.overloaded && !ring.tickets.isEmpty())
                    .max(Comparator.comparingDouble(ring -> (double) ring.ticketCpus / ring.cpus))
                    .orElse(null);
            if (source == null) {
                break;
            }
            List<Ring.Ticket> moving = source.tickets.stream()
                    .filter(ticket -> !source.issued.contains(ticket)
                            && target.couldRun(ticket.job(), ticket.task(), ticket.shape()))
                    .limit(Math.max(1, Math.min(source.tickets.size() / 2, target.cpus / 4)))
                    .toList();
            for (Ring.Ticket ticket : moving) {
                revoke(ticket);
                give(target, ticket.job(), ticket.task(), ticket.shape());
            }
            if (!moving.isEmpty()) {
                target.overloaded = false;
                world.after(0, this::wanted);
            }
        }
    }

    private void give(Ring ring, JobEntry job, TaskEntry task, Bucket.Shape shape) {
        // Run numbers are never used twice, even across restarts, so neither are these.
        Ring.Ticket ticket = new Ring.Ticket(world.newRunNumber(), job, task, shape, ring);
        tickets.put(ticket.number(), ticket);
        ring.tickets.add(ticket);
        ring.issued.add(ticket);
        ring.ticketCpus += shape.cpus();
        task.ticket = ticket;
        count(ticket, 1);
        job.queue.update(task);
    }

    private static void count(Ring.Ticket ticket, int sign) {
        if (ticket.shape().purpose() == Claim.Purpose.START) {
            ticket.job().tickets += sign;
            ticket.job().user.ticketCpus += sign * ticket.shape().cpus();
        }
    }

    private void enlist(NodeEntry node) {
        tell(node, new RingMessage.Enlist(node.inventory.cpus(), node.inventory.memory(), node.inventory.gpus()));
    }

    private void disband() {
        active = false;
        world.nodes.values().forEach(node -> tell(node, new RingMessage.Enlist(0, 0, 0)));
        listening.clear();
        rings.clear();
    }

    private void tell(NodeEntry node, RingMessage message) {
        world.outbox.tell(node, new ToAgent.Ring(message));
    }
}
