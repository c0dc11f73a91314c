package org.dandori.manager.core.state;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Stored;
import org.jspecify.annotations.Nullable;

/** The state that the core's parts share, and nothing that acts on it. Its own row has the domain's settings. */
public final class World extends Row {
    public static final double USUAL_FAIR_AFTER = 600;

    /** Run numbers are reserved in blocks, so that a start does not rewrite the domain's row. */
    private static final long RUN_BLOCK = 10_000;

    public final Column<Double> lease = new Column<>(120.0);
    public final Column<Double> history = new Column<>(30 * 86_400.0);
    /** The longest that a task may run; 0 for no limit. */
    public final Column<Double> maxTime = new Column<>(0.0);

    public final Column<Long> nextJob = new Column<>(1L);
    /** The empty name is the whole domain's. */
    public final Column<Map<String, OwnerRules>> groupRules = new Column<>(Map.of());

    public final CountedResources resources = new CountedResources(new Column<>(Map.of()));

    public final Teams teams = new Teams(this);

    /** How long a task waits before room is taken for it, and the shortest turn; 0 for never. */
    public final Column<Double> fairAfter = new Column<>(USUAL_FAIR_AFTER);

    private final Column<Long> reservedRuns = new Column<>(1L);
    private long nextRun = 1;

    public final Map<String, NodeEntry> nodes = new LinkedHashMap<>();
    /** A scheduler may still name these, through no fault of its own. */
    public final Set<String> removedNodes = new HashSet<>();
    /** Those whose changes schedulers have yet to hear of. */
    public final Set<NodeEntry> changedNodes = new LinkedHashSet<>();

    public final Map<String, UserEntry> users = new TreeMap<>();
    public final Map<Long, LiveRun> runs = new HashMap<>();
    /** The jobs that have not ended, oldest first. */
    public final Set<JobEntry> active = new LinkedHashSet<>();

    /** The jobs of others that the request in hand has reached, with their users. */
    public final Map<String, String> reachedAsAdmin = new LinkedHashMap<>();

    public final SuccessionEntry succession = new SuccessionEntry();
    public final Timers timers = new Timers();
    public final PendingOutcome out = new PendingOutcome();
    public double now;
    public long starts;
    public boolean grantsDue;
    /** Every break of a connection is reported at once, as in a simulation. */
    public boolean trustsConnections;

    /** The manager's own; empty until the driver has said. */
    public String build = "";

    /** @param row null for a new domain */
    public World(Stored.@Nullable DomainRow row, double now) {
        this.now = now;
        if (row != null) {
            lease.set(row.lease());
            history.set(row.history());
            maxTime.set(row.maxTime());
            nextJob.set(row.nextJob());
            groupRules.set(row.groups());
            resources.setCounts(row.resources());
            row.teams().forEach(teams::put);
            Optional.ofNullable(row.fairAfter()).ifPresent(fairAfter::set);
            reservedRuns.set(row.nextRun());
            nextRun = row.nextRun();
        }
        storeThrough(out, row == null);
    }

    @Override
    Change toChange() {
        return new Change.PutDomain(new Stored.DomainRow(
                nextJob.get(),
                reservedRuns.get(),
                lease.get(),
                history.get(),
                maxTime.get(),
                new TreeMap<>(groupRules.get()),
                resources.counts(),
                teams.profiles(),
                fairAfter.get()));
    }

    public NodeEntry add(NodeEntry node, boolean isNew) {
        nodes.put(node.name, node);
        node.storeThrough(out, isNew);
        return node;
    }

    public UserEntry add(UserEntry user, boolean isNew) {
        users.put(user.name(), user);
        teams.assign(user, user.profile.get().team());
        user.storeThrough(out, isNew);
        return user;
    }

    public long newRunNumber() {
        if (nextRun >= reservedRuns.get()) {
            reservedRuns.set(nextRun + RUN_BLOCK);
        }
        return nextRun++;
    }

    /** Something may have become possible to grant. A burst of these costs one pass. */
    public void requestGrants() {
        grantsDue = true;
    }

    /** Gives the node's agent the job's context, unless it has had it on this connection. */
    public void introduce(JobEntry job, NodeEntry node) {
        if (node.contexts.add(job)) {
            out.tell(node, job.context());
        }
    }

    /** Returns a way to have the action run after a delay, which does nothing while it is due already. */
    public Runnable delayed(double seconds, Runnable action) {
        boolean[] due = {false};
        return () -> {
            if (!due[0]) {
                due[0] = true;
                after(seconds, () -> {
                    due[0] = false;
                    action.run();
                });
            }
        };
    }

    /** When the node's runs are taken for lost: a margin after its lease. */
    public double givenUpAt(NodeEntry node) {
        return node.leaseEnd + margin();
    }

    public double margin() {
        return Math.max(2, lease.get() / 8);
    }

    /** In a list that the caller may reorder. */
    public List<NodeEntry> nodesAccepting(UserEntry user) {
        return nodes.values().stream()
                .filter(node -> node.accepts(user))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    /** Nobody, one user, or a team's members. */
    public Collection<UserEntry> ownersOf(NodeEntry node) {
        String name = node.ownedBy.get();
        if (name.isEmpty()) {
            return List.of();
        }
        return teams.has(name)
                ? teams.named(name).users()
                : Stream.ofNullable(users.get(name)).toList();
    }

    /** @param owner a user's or a team's name */
    public List<NodeEntry> nodesOwnedBy(String owner) {
        return nodes.values().stream()
                .filter(node -> node.ownedBy.get().equals(owner))
                .toList();
    }

    /** The action must check that what it was set for still holds. */
    public void after(double seconds, Runnable action) {
        timers.at(now + seconds, action);
    }

    /** Less those that have been removed. */
    public List<NodeEntry> nodesNamed(List<String> names) {
        List<NodeEntry> found = new ArrayList<>(names.size());
        names.forEach(name -> found.add(nodes.get(name)));
        found.removeIf(Objects::isNull);
        return found;
    }

    public OwnerRules rulesOf(NodeEntry node) {
        return node.rules
                .get()
                .over(groupRules.get().getOrDefault(node.group(), OwnerRules.INHERITED))
                .over(groupRules.get().getOrDefault("", OwnerRules.INHERITED))
                .over(OwnerRules.DEFAULTS);
    }

    public NodeEntry node(String name) {
        NodeEntry node = nodes.get(name);
        if (node == null) {
            throw Refusals.notFound("there is no node " + Printable.quote(name) + Nearest.hint(name, nodes.keySet()));
        }
        return node;
    }

    /** Whether the user may act on the job. Ask this, and an admin's act on another's job is audited. */
    public boolean reaches(UserEntry user, JobSummary job) {
        if (job.user().equals(user.name())) {
            return true;
        }
        if (user.profile.get().admin()) {
            reachedAsAdmin.put(job.id(), job.user());
        }
        return user.profile.get().admin();
    }

    public UserEntry user(String name) {
        UserEntry user = users.get(name);
        if (user == null || user.removed.get()) {
            throw Refusals.notFound("there is no user " + Printable.quote(name));
        }
        return user;
    }
}
