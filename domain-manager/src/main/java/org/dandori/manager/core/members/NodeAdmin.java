package org.dandori.manager.core.members;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.node.Admission;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.internal.text.Hours;
import org.dandori.internal.text.Printable;
import org.dandori.manager.core.lifecycle.Jobs;
import org.dandori.manager.core.placement.Capacity;
import org.dandori.manager.core.placement.Evictions;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.Refusals;
import org.dandori.manager.core.state.Wording;
import org.dandori.manager.core.state.World;
import org.dandori.table.Migrate;

/** What admins do to nodes, and to the settings that agents share. */
public record NodeAdmin(World world, Jobs jobs, Capacity capacity, Evictions evictions, AgentSessions agents) {
    private static final double SHORTEST_LEASE = 1;
    private static final double LONGEST_LEASE = 7 * 86_400;

    public Done set(DomainRequest.SetNode set) {
        NodeEntry node = world.node(set.node());
        check(set.rules());
        if (set.speed() != null && !(set.speed() >= 0 && set.speed() <= 1e6)) {
            throw Refusals.badInput("a node's speed must be a number above 0");
        }
        for (String label : set.removeLabels()) {
            if (node.inventory().labels().contains(label)) {
                throw Refusals.badInput("the label " + Printable.quote(label) + " is set by the agent on " + node.name
                        + "; remove it there");
            }
        }
        Optional.ofNullable(set.group()).map(Optional::of).ifPresent(node.groupSetting::set);
        Optional.ofNullable(set.speed()).ifPresent(node.speedSetting::set);
        node.labelSetting.set(Stream.concat(node.labelSetting.get().stream(), set.addLabels().stream())
                .filter(label -> !set.removeLabels().contains(label))
                .distinct()
                .toList());
        node.rules.set(set.rules().over(node.rules.get()));
        agents.standingChanged.send(node);
        agents.configure(node);
        capacity.changed(node);
        return Done.of(1);
    }

    public Done setGroup(DomainRequest.SetGroup set) {
        check(set.rules());
        Map<String, OwnerRules> rules = new TreeMap<>(world.groupRules.get());
        rules.merge(set.group(), set.rules(), (old, fresh) -> fresh.over(old));
        world.groupRules.set(rules);
        List<NodeEntry> members = world.nodes.values().stream()
                .filter(node -> set.group().isEmpty() || node.group().equals(set.group()))
                .toList();
        members.forEach(agents::configure);
        return members.isEmpty() ? Done.of(0, "no node is in that group yet") : Done.of(members.size());
    }

    public Done setDomain(DomainRequest.SetDomain set) {
        if (set.lease() != null && !(set.lease() >= SHORTEST_LEASE && set.lease() <= LONGEST_LEASE)) {
            throw Refusals.badInput("the lease must be from 1 second to 7 days");
        }
        if (set.history() != null && !(set.history() >= 1 && Double.isFinite(set.history()))) {
            throw Refusals.badInput("history must be kept for at least a second");
        }
        Optional.ofNullable(set.lease()).ifPresent(world.lease::set);
        Optional.ofNullable(set.history()).ifPresent(world.history::set);
        world.nodes.values().forEach(agents::configure);
        world.after(0, jobs::prune);
        return Done.of(1);
    }

    public Done drain(DomainRequest.DrainNode drain) {
        NodeEntry node = world.node(drain.node());
        List<LiveAttempt> attempts = node.attempts();
        long staying = attempts.stream()
                .filter(attempt -> attempt.task.like().migrate() == Migrate.NEVER)
                .count();
        node.letFinish.set(drain.letFinish());
        admit(node, Admission.DRAINING);
        return new Done(
                attempts.size(),
                staying == 0 || drain.letFinish()
                        ? List.of()
                        : List.of("the drain waits for " + Wording.plural(staying, "task") + " with migrate: never"));
    }

    public Done pause(NodeEntry node, double seconds) {
        if (!(seconds >= 0) || Double.isInfinite(seconds)) {
            throw Refusals.badInput("a pause cannot be negative");
        }
        if (node.admission.get() == Admission.DRAINING || node.admission.get() == Admission.DRAINED) {
            // The end of a pause would otherwise undo the drain.
            throw Refusals.conflict(node.name + " is "
                    + node.admission.get().name().toLowerCase(Locale.ROOT) + " and takes no tasks already");
        }
        node.pausedUntil.set(seconds > 0 ? world.now + seconds : 0);
        admit(node, Admission.PAUSED);
        endPauseInTime(node);
        return Done.of(node.attempts().size());
    }

    public void endPauseInTime(NodeEntry node) {
        double until = node.pausedUntil.get();
        if (until > 0) {
            world.timers.at(until, () -> {
                if (node.admission.get() == Admission.PAUSED && node.pausedUntil.get() == until && !node.removed) {
                    admit(node, Admission.OPEN);
                }
            });
        }
    }

    public Done resume(NodeEntry node, boolean byAdmin) {
        if (!byAdmin && node.admission.get() != Admission.PAUSED && node.admission.get() != Admission.OPEN) {
            throw Refusals.forbidden("an admin drained " + node.name + ", and only an admin may resume it");
        }
        if (byAdmin) {
            node.resting = "";
            node.faults = 0;
        }
        admit(node, Admission.OPEN);
        return node.open() ? Done.of(1) : Done.of(1, node.name + " is still " + node.whyClosed(world.now));
    }

    public Done remove(NodeEntry node) {
        int attempts = node.attempts().size();
        agents.remove(node);
        return Done.of(attempts);
    }

    private void admit(NodeEntry node, Admission admission) {
        node.admission.set(admission);
        agents.standingChanged.send(node);
        evictions.review(node);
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
