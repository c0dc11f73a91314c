package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.dandori.internal.protocol.agent.ToAgent;

/** Gathers changes and effects. A row that changes many times between two commits is written once. */
final class Outbox {
    private final World world;
    private List<Change> changes = new ArrayList<>();
    private List<Effect> effects = new ArrayList<>();
    private final Set<UserEntry> users = new LinkedHashSet<>();
    private final Set<NodeEntry> nodes = new LinkedHashSet<>();
    private final Set<JobEntry> jobs = new LinkedHashSet<>();
    private Map<TaskEntry, JobEntry> tasks = new LinkedHashMap<>();
    private boolean domain;

    Outbox(World world) {
        this.world = world;
    }

    void add(Change change) {
        changes.add(change);
    }

    void add(Effect effect) {
        effects.add(effect);
    }

    /** Dropped while the node is away: its next registration repeats what it needs. */
    void tell(NodeEntry node, ToAgent message) {
        if (node.up()) {
            effects.add(new Effect.TellAgent(node.session, message));
        }
    }

    void notice(String text) {
        effects.add(new Effect.Notice(text));
    }

    void domainChanged() {
        domain = true;
    }

    void save(UserEntry user) {
        users.add(user);
    }

    void save(NodeEntry node) {
        nodes.add(node);
    }

    void save(JobEntry job) {
        jobs.add(job);
    }

    void save(JobEntry job, TaskEntry task) {
        task.stored = true;
        tasks.put(task, job);
    }

    void delete(NodeEntry node) {
        nodes.remove(node);
        changes.add(new Change.DeleteNode(node.name));
    }

    Outcome drain() {
        world.pins.settle(jobs, tasks).ifPresent(pinned -> effects.add(0, pinned));
        if (domain) {
            changes.add(new Change.PutDomain(new Stored.DomainRow(
                    world.nextJob, world.reservedRuns, world.lease, world.history, new TreeMap<>(world.groupRules))));
        }
        users.forEach(user -> changes.add(new Change.PutUser(new Stored.UserRow(user.profile, user.removed))));
        nodes.forEach(node -> changes.add(new Change.PutNode(Rows.of(node))));
        jobs.forEach(job -> changes.add(new Change.PutJob(Rows.of(job))));
        tasks.forEach((task, job) -> changes.add(new Change.PutTask(job.id, Rows.of(task))));
        Outcome outcome = new Outcome(changes, effects, world.timers.next());
        changes = new ArrayList<>();
        effects = new ArrayList<>();
        domain = false;
        users.clear();
        nodes.clear();
        jobs.clear();
        // Clearing a table that once held a million tasks would cost that much at every commit.
        tasks = new LinkedHashMap<>();
        return outcome;
    }
}
