package org.dandori.manager.core.ring;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.dandori.internal.protocol.agent.RingMessage;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.node.Admission;
import org.dandori.manager.core.lifecycle.Attempts;
import org.dandori.manager.core.lifecycle.Tasks;
import org.dandori.manager.core.members.AgentSessions;
import org.dandori.manager.core.placement.Capacity;
import org.dandori.manager.core.placement.ClaimQueues;
import org.dandori.manager.core.placement.ClaimSet;
import org.dandori.manager.core.placement.Evictions;
import org.dandori.manager.core.placement.Granter;
import org.dandori.manager.core.placement.Standings;
import org.dandori.manager.core.placement.TurnOrder;
import org.dandori.manager.core.ring.IssuedTokens.Token;
import org.dandori.manager.core.state.Amount;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.Wording;
import org.dandori.manager.core.state.World;
import org.dandori.policy.Claim;
import org.dandori.policy.Target;
import org.jspecify.annotations.Nullable;

/**
 * The supervisor of the {@code ring} policy. It hands tokens to each group's master, checks and commits what members
 * take, and moves tokens between groups when a master reports. It chooses by no node's load.
 */
public final class RingSupervisor {
    private static final double TIME_TO_TAKE = 0.2;
    private static final double BACKOFF = 2;
    private static final double AFTER_DENIAL = 0.5;

    private final World world;
    private final Tasks tasks;
    private final Attempts attempts;
    private final Standings standings;
    private final Capacity capacity;
    private final ClaimQueues queues;
    private final Evictions evictions;
    private final IssuedTokens tokens;
    private final Map<String, RingEntry> rings = new LinkedHashMap<>();
    private final Map<NodeEntry, RingMessage.Member> listening = new LinkedHashMap<>();

    private final Map<UserEntry, Double> lastWaited = new HashMap<>();
    private boolean active;
    private boolean reshuffled;
    private boolean due;

    public RingSupervisor(
            World world,
            Tasks tasks,
            Attempts attempts,
            Standings standings,
            Capacity capacity,
            ClaimQueues queues,
            Evictions evictions,
            Granter granter,
            AgentSessions agents) {
        this.world = world;
        this.tasks = tasks;
        this.attempts = attempts;
        this.standings = standings;
        this.capacity = capacity;
        this.queues = queues;
        this.evictions = evictions;
        tokens = new IssuedTokens(world, queues);
        queues.ringWanted.listen(task -> wanted());
        queues.delegationEnded.listen(task -> revoke(Objects.requireNonNull(tokens.byTask.get(task))));
        granter.worthWaiting.listen(this::awaitsTaker);
        agents.registered.listen(this::registered);
        agents.standingChanged.listen(node -> reshuffled |= active);
        agents.ringMessage.listen(said -> heard(said.node(), said.message()));
    }

    /** A ring claim has become ready. */
    private void wanted() {
        due = true;
        if (!active) {
            active = true;
            world.nodes.values().forEach(this::enlist);
        }
    }

    private void registered(NodeEntry node) {
        listening.remove(node);
        if (active) {
            enlist(node);
            reshuffled = true;
        }
    }

    private void heard(NodeEntry node, RingMessage message) {
        RingEntry ring = rings.get(node.group());
        if (message instanceof RingMessage.Listening word && active && word.port() > 0) {
            listening.put(node, new RingMessage.Member(node.name, word.addresses(), word.port(), word.key()));
            reshuffled = true;
        } else if (message instanceof RingMessage.Take take) {
            take(node, tokens.byNumber.get(take.token()));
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

    private void revoke(Token token) {
        tokens.revoke(token);
        due = true;
    }

    /** It is the user's turn: tells whether to keep the room a moment, as a token needs time to come round. */
    private boolean awaitsTaker(UserEntry user) {
        if (tokens.cpusOf(user) == 0) {
            return false;
        }
        double since = lastWaited.getOrDefault(user, Double.NEGATIVE_INFINITY);
        if (world.now >= since + BACKOFF) {
            lastWaited.put(user, world.now);
            world.after(TIME_TO_TAKE, world::requestGrants);
            return true;
        }
        return world.now < since + TIME_TO_TAKE;
    }

    /** For {@code why}: where the task's token is, if it has one. */
    public Optional<String> whereIs(TaskEntry task) {
        return Optional.ofNullable(tokens.byTask.get(task))
                .map(Token::ring)
                .map(ring -> nameOf(ring.group) + " (" + Wording.plural(ring.members.size(), "node") + ", "
                        + Wording.plural(ring.tokens.size(), "token") + ")");
    }

    public static String nameOf(String group) {
        return "the ring of " + (group.isEmpty() ? "the nodes without a group" : "group " + group);
    }

    /** Runs after each pass of grants. */
    public void supervise() {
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
            // What a quota or -j kept back may be due with any change at all.
            due = world.active.stream()
                    .anyMatch(job -> !queues.of(job).ringSets().isEmpty() && !tokens.mayIssue(job, 1));
        }
        for (RingEntry ring : rings.values()) {
            if (!ring.members.isEmpty() && !(ring.issued.isEmpty() && ring.revoked.isEmpty())) {
                tell(
                        ring.members.get(0),
                        new RingMessage.Issue(
                                ring.issued.stream().map(ring::message).toList(), List.copyOf(ring.revoked)));
            }
            ring.issued.clear();
            ring.revoked.clear();
        }
    }

    private void take(NodeEntry node, @Nullable Token token) {
        if (token == null) {
            return;
        }
        JobEntry job = token.task().job;
        TaskEntry task = token.task();
        boolean moves = token.shape().purpose() == Claim.Purpose.MOVE;
        boolean allowed = job.mayStart()
                && (moves || !job.atLimit())
                && job.user.quotaLeft().covers(moves ? Amount.NONE : node.demand(task.spec()))
                && !job.unfit.nodes(task).contains(node.name)
                && !capacity.find(task, token.shape(), Target.node(node.name)).isEmpty();
        if (!allowed) {
            world.after(AFTER_DENIAL, () -> {
                if (token.equals(tokens.byTask.get(task))) {
                    revoke(token);
                    queues.update(task);
                }
            });
            return;
        }
        revoke(token);
        lastWaited.remove(job.user);
        if (moves) {
            evictions.move(task.live().get(0), List.of(node));
        } else {
            attempts.start(task, List.of(node), null);
        }
    }

    private void form() {
        listening.keySet().removeIf(node -> !node.up());
        Map<String, List<NodeEntry>> groups = new LinkedHashMap<>();
        for (NodeEntry node : listening.keySet()) {
            if (node.admission.get() == Admission.OPEN && node.leaving.isEmpty()) {
                groups.computeIfAbsent(node.group(), group -> new ArrayList<>()).add(node);
            }
        }
        groups.keySet().forEach(group -> rings.computeIfAbsent(group, RingEntry::new));
        List<Runnable> appointments = new ArrayList<>();
        for (RingEntry ring : rings.values()) {
            NodeEntry master = ring.members.isEmpty() ? null : ring.members.get(0);
            List<NodeEntry> members = new ArrayList<>(groups.getOrDefault(ring.group, List.of()));
            // A master stays one. The manager's own node listens on loopback only, so it is the last choice.
            members.sort(Comparator.comparing((NodeEntry node) -> !node.equals(master))
                    .thenComparing(node -> node.inventory().local())
                    .thenComparing(node -> node.name));
            boolean sameMaster = master != null && members.indexOf(master) == 0 && master.session == ring.masterSession;
            if (members.equals(ring.members) && (sameMaster || master == null)) {
                continue;
            }
            if (master != null && !sameMaster) {
                tell(master, new RingMessage.Form(List.of(), true));
            }
            ring.members = members;
            ring.cpus =
                    members.stream().mapToInt(node -> node.inventory().cpus()).sum();
            ring.overloaded &= sameMaster;
            for (Token token : List.copyOf(ring.tokens)) {
                // Issued afresh, as who may take it has changed, or its keeper is gone.
                if (!sameMaster
                        || !token.shape().avoid().isEmpty()
                        || !token.shape().abilities().isEmpty()
                        || !ring.message(token).avoid().isEmpty()) {
                    revoke(token);
                    queues.update(token.task());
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
        TurnOrder turns = new TurnOrder(standings, tokens::cpusOf);
        Map<UserEntry, ArrayDeque<ClaimSet>> waiting = new HashMap<>();
        for (UserEntry user : world.users.values()) {
            ArrayDeque<ClaimSet> sets = new ArrayDeque<>();
            for (JobEntry job : user.jobs) {
                queues.of(job).ringSets().stream().filter(set -> !isFull(set)).forEach(sets::add);
            }
            if (!sets.isEmpty()) {
                waiting.put(user, sets);
                turns.add(user);
            }
        }
        while (!turns.isEmpty()) {
            UserEntry user = turns.remove();
            ArrayDeque<ClaimSet> sets = Objects.requireNonNull(waiting.get(user));
            ClaimSet set = sets.remove();
            if (issueFrom(set)) {
                sets.add(set);
            }
            if (!sets.isEmpty()) {
                turns.add(user);
            }
        }
    }

    private boolean isFull(ClaimSet set) {
        RingEntry ring = rings.get(((Target.Ring) set.shape.target()).group());
        return ring != null && !ring.members.isEmpty() && ring.full() && set.shape.purpose() == Claim.Purpose.START;
    }

    private boolean issueFrom(ClaimSet set) {
        if (set.entries.isEmpty() || isFull(set)) {
            return false;
        }
        if (!set.queue.confirm(set)) {
            world.after(0, this::wanted);
            return true;
        }
        TaskEntry task = set.head();
        JobEntry job = task.job;
        boolean starts = set.shape.purpose() == Claim.Purpose.START;
        if (starts && tasks.failIfUnfitEverywhere(task)) {
            return true;
        }
        if (starts ? !tokens.mayIssue(job, task.like().cpus()) : !job.mayStart()) {
            return false;
        }
        RingEntry ring = rings.get(((Target.Ring) set.shape.target()).group());
        if (ring == null || !ring.couldRun(task, set.shape)) {
            ring = rings.values().stream()
                    .filter(other -> !other.full() && other.couldRun(task, set.shape))
                    .findFirst()
                    .orElse(null);
        }
        if (ring != null) {
            tokens.give(ring, task, set.shape);
        }
        return ring != null;
    }

    /** Gives each ring that has no token left a part of those that the most pressed ring could not place. */
    private void relieve() {
        List<RingEntry> idle = rings.values().stream()
                .filter(ring -> ring.tokens.isEmpty() && !ring.members.isEmpty())
                .sorted(Comparator.comparingDouble(ring -> ring.overloadedAt))
                .toList();
        for (RingEntry target : idle) {
            RingEntry source = rings.values().stream()
                    .filter(ring -> ring.overloaded && !ring.tokens.isEmpty())
                    .max(Comparator.comparingDouble(ring -> (double) ring.tokenCpus / ring.cpus))
                    .orElse(null);
            if (source == null) {
                break;
            }
            List<Token> moving = source.tokens.stream()
                    .filter(token -> !source.issued.contains(token) && target.couldRun(token.task(), token.shape()))
                    .limit(Math.max(1, Math.min(source.tokens.size() / 2, target.cpus / 4)))
                    .toList();
            for (Token token : moving) {
                revoke(token);
                tokens.give(target, token.task(), token.shape());
            }
            if (!moving.isEmpty()) {
                target.overloaded = false;
                world.after(0, this::wanted);
            }
        }
    }

    private void enlist(NodeEntry node) {
        Amount has = node.capacity();
        tell(
                node,
                new RingMessage.Enlist(
                        has.cpus(), has.memory(), node.inventory().gpus()));
    }

    private void disband() {
        active = false;
        world.nodes.values().forEach(node -> tell(node, new RingMessage.Enlist(0, 0, 0)));
        listening.clear();
        rings.clear();
    }

    private void tell(NodeEntry node, RingMessage message) {
        world.out.tell(node, new ToAgent.Ring(message));
    }
}
