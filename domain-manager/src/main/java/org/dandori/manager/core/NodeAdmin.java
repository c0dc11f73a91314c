package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.node.Admission;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.internal.text.Hours;
import org.dandori.internal.text.Printable;
import org.dandori.table.Migrate;

/** What admins do to nodes, and to the settings that agents share. */
final class NodeAdmin {
    private static final double SHORTEST_LEASE = 1;
    private static final double LONGEST_LEASE = 7 * 86_400;

    private final World world;

    NodeAdmin(World world) {
        this.world = world;
    }

    DomainRequest.Nodes list(UserEntry asker) {
        List<NodeStatus> nodes = world.nodes.values().stream()
                .sorted(Comparator.comparing(node -> node.name))
                .map(node -> status(node, asker))
                .toList();
        return new DomainRequest.Nodes(nodes, world.now);
    }

    Done set(DomainRequest.SetNode set) {
        NodeEntry node = world.node(set.node());
        check(set.rules());
        if (set.speed() != null && !(set.speed() >= 0 && set.speed() <= 1e6)) {
            throw Refusals.badInput("a node's speed must be a number above 0");
        }
        for (String label : set.removeLabels()) {
            if (node.inventory.labels().contains(label)) {
                throw Refusals.badInput("the label " + Printable.quote(label) + " is set by the agent on " + node.name
                        + "; remove it there");
            }
        }
        node.groupSetting = set.group() != null ? set.group() : node.groupSetting;
        node.speedSetting = set.speed() != null ? set.speed() : node.speedSetting;
        node.labelSetting = Stream.concat(node.labelSetting.stream(), set.addLabels().stream())
                .filter(label -> !set.removeLabels().contains(label))
                .distinct()
                .toList();
        node.rules = set.rules().over(node.rules);
        world.rings.nodeChanged();
        world.outbox.save(node);
        world.agents.configure(node);
        world.room.changed(node);
        return Done.of(1);
    }

    Done setGroup(DomainRequest.SetGroup set) {
        check(set.rules());
        world.groupRules.merge(set.group(), set.rules(), (old, fresh) -> fresh.over(old));
        world.outbox.domainChanged();
        List<NodeEntry> members = world.nodes.values().stream()
                .filter(node -> set.group().isEmpty() || node.group().equals(set.group()))
                .toList();
        members.forEach(world.agents::configure);
        return members.isEmpty() ? new Done(0, List.of("no node is in that group yet")) : Done.of(members.size());
    }

    Done setDomain(DomainRequest.SetDomain set) {
        if (set.lease() != null && !(set.lease() >= SHORTEST_LEASE && set.lease() <= LONGEST_LEASE)) {
            throw Refusals.badInput("the lease must be from 1 second to 7 days");
        }
        if (set.history() != null && !(set.history() >= 1 && Double.isFinite(set.history()))) {
            throw Refusals.badInput("history must be kept for at least a second");
        }
        world.lease = set.lease() != null ? set.lease() : world.lease;
        world.history = set.history() != null ? set.history() : world.history;
        world.outbox.domainChanged();
        world.nodes.values().forEach(world.agents::configure);
        world.after(0, world.jobs::prune);
        return Done.of(1);
    }

    Done drain(DomainRequest.DrainNode drain) {
        NodeEntry node = world.node(drain.node());
        List<LiveAttempt> attempts = node.attempts();
        long staying = attempts.stream()
                .filter(attempt -> attempt.task.spec.migrate() == Migrate.NEVER)
                .count();
        node.letFinish = drain.letFinish();
        admit(node, Admission.DRAINING);
        return new Done(
                attempts.size(),
                staying == 0 || drain.letFinish()
                        ? List.of()
                        : List.of("the drain waits for " + Amount.plural(staying, "task") + " with migrate: never"));
    }

    Done pause(NodeEntry node, double seconds) {
        if (!(seconds >= 0) || Double.isInfinite(seconds)) {
            throw Refusals.badInput("a pause cannot be negative");
        }
        if (node.admission == Admission.DRAINING || node.admission == Admission.DRAINED) {
            // The end of a pause would otherwise undo the drain.
            throw Refusals.conflict(node.name + " is " + node.admission.name().toLowerCase(Locale.ROOT)
                    + " and takes no tasks already");
        }
        node.pausedUntil = seconds > 0 ? world.now + seconds : 0;
        admit(node, Admission.PAUSED);
        endPauseInTime(node);
        return Done.of(node.attempts().size());
    }

    void endPauseInTime(NodeEntry node) {
        double until = node.pausedUntil;
        if (until > 0) {
            world.timers.at(until, () -> {
                if (node.admission == Admission.PAUSED && node.pausedUntil == until && !node.removed) {
                    admit(node, Admission.OPEN);
                }
            });
        }
    }

    Done resume(NodeEntry node, boolean byAdmin) {
        if (!byAdmin && node.admission != Admission.PAUSED && node.admission != Admission.OPEN) {
            throw Refusals.forbidden("an admin drained " + node.name + ", and only an admin may resume it");
        }
        if (byAdmin) {
            node.resting = "";
            node.faults = 0;
        }
        admit(node, Admission.OPEN);
        return node.open() ? Done.of(1) : new Done(1, List.of(node.name + " is still " + node.whyClosed(world.now)));
    }

    Done remove(NodeEntry node) {
        int attempts = node.attempts().size();
        world.agents.remove(node);
        return Done.of(attempts);
    }

    private void admit(NodeEntry node, Admission admission) {
        node.admission = admission;
        world.rings.nodeChanged();
        world.outbox.save(node);
        world.evictions.review(node);
    }

    private NodeStatus status(NodeEntry node, UserEntry asker) {
        List<NodeStatus.Running> running = new ArrayList<>();
        for (Run run : node.runs) {
            boolean shown = asker.profile.admin() || run.user().equals(asker);
            if (run.predecessor == null) {
                running.add(new NodeStatus.Running(
                        run.user().name(),
                        shown ? run.attempt.job.id : "",
                        shown ? run.attempt.task.spec.id() : "",
                        run.amount.cpus(),
                        run.attempt.frozen));
            }
        }
        boolean pausedThere = node.admission == Admission.OPEN && node.sample.paused();
        return new NodeStatus(
                node.name,
                node.up(),
                pausedThere ? Admission.PAUSED : node.admission,
                node.whyClosed(world.now),
                node.inviter,
                node.inventory,
                node.group(),
                node.labels(),
                node.speed(),
                world.rulesOf(node),
                node.sample,
                node.usedCpus,
                node.usedMemory,
                node.usedGpus.cardinality(),
                node.lastHeard,
                running);
    }

    private static void check(OwnerRules rules) {
        if (rules.hours() != null && !rules.hours().isEmpty()) {
            var unused = Hours.parse(rules.hours());
        }
        if (Stream.of(rules.maxLoad(), rules.minFreeMemory(), rules.resumeAfter(), rules.moveAfter())
                .anyMatch(number ->
                        number != null && !(number.doubleValue() >= 0 && Double.isFinite(number.doubleValue())))) {
            throw Refusals.badInput("a threshold cannot be negative");
        }
    }
}
