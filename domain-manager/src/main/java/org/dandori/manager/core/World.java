package org.dandori.manager.core;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;

/** The core's state, and the parts that work on it. */
final class World {
    static final double DEFAULT_LEASE = 120;
    static final double DEFAULT_HISTORY = 30 * 86_400;

    /** Run numbers are reserved in blocks, so that a start does not rewrite the domain's row. */
    private static final long RUN_BLOCK = 10_000;

    double now;
    double lease = DEFAULT_LEASE;
    double history = DEFAULT_HISTORY;
    long nextJob = 1;
    long nextRun = 1;
    long reservedRuns = 1;
    long starts;

    final Map<String, OwnerRules> groupRules = new TreeMap<>();
    final Map<String, NodeEntry> nodes = new LinkedHashMap<>();
    final Map<String, UserEntry> users = new TreeMap<>();
    final Map<Long, Run> runs = new HashMap<>();

    /** The jobs that have not ended, oldest first. */
    final Set<JobEntry> active = new LinkedHashSet<>();

    final Timers timers = new Timers();
    final Outbox outbox = new Outbox(this);
    final Room room = new Room(this);
    final Shares shares = new Shares(this);
    final Jobs jobs = new Jobs(this);
    final Tasks tasks = new Tasks(this);
    final Attempts attempts = new Attempts(this);
    final StartDeadlines startDeadlines = new StartDeadlines(this);
    final Verdicts verdicts = new Verdicts(this);
    final Granter granter = new Granter(this);
    final Holds holds = new Holds(this);
    final Preemption preemption = new Preemption(this);
    final Evictions evictions = new Evictions(this);
    final Ahead ahead = new Ahead(this);
    final Agents agents = new Agents(this);
    final Schedulers schedulers = new Schedulers(this);
    final Joins joins = new Joins(this);
    final Rings rings = new Rings(this);
    final Watches watches = new Watches(this);
    final Overlaps overlaps = new Overlaps(this);
    final Pins pins = new Pins(this);

    long newRunNumber() {
        if (nextRun >= reservedRuns) {
            reservedRuns = nextRun + RUN_BLOCK;
            outbox.domainChanged();
        }
        return nextRun++;
    }

    /** The action must check that what it was set for still holds. */
    void after(double seconds, Runnable action) {
        timers.at(now + seconds, action);
    }

    OwnerRules rulesOf(NodeEntry node) {
        return node.rules
                .over(groupRules.getOrDefault(node.group(), OwnerRules.INHERITED))
                .over(groupRules.getOrDefault("", OwnerRules.INHERITED))
                .over(OwnerRules.DEFAULTS);
    }

    NodeEntry node(String name) {
        NodeEntry node = nodes.get(name);
        if (node == null) {
            throw Refusals.notFound("there is no node " + Printable.quote(name) + Nearest.hint(name, nodes.keySet()));
        }
        return node;
    }

    UserEntry user(String name) {
        UserEntry user = users.get(name);
        if (user == null || user.removed) {
            throw Refusals.notFound("there is no user " + Printable.quote(name));
        }
        return user;
    }
}
