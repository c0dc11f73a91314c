package org.dandori.manager.core.claims;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.dandori.internal.json.Additions;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.manager.core.placement.ClaimQueue;
import org.dandori.manager.core.placement.Obstacles;
import org.dandori.manager.core.placement.StandingClaim;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.World;
import org.dandori.policy.Claim;
import org.dandori.policy.Target;
import org.dandori.table.Migrate;

/** Checks a scheduler's plan, and applies all of it or none. */
final class PlanCheck {
    private final World world;
    private final SchedulerLease lease;
    private final ClaimQueue queue;
    private final JobEntry job;
    private final Map<TaskEntry, StandingClaim> claims = new LinkedHashMap<>();
    private final Set<TaskEntry> withdrawn = new LinkedHashSet<>();
    private final Set<String> knownGroups = new HashSet<>();

    PlanCheck(World world, SchedulerLease lease, ClaimQueue queue) {
        this.queue = queue;
        this.world = world;
        this.lease = lease;
        job = lease.job;
    }

    /** @throws InputException with the reason for refusing it */
    void receive(FromScheduler.Plan plan) {
        lease.parts.add(plan);
        lease.partsSize += 1 + plan.claims().size() + plan.withdrawn().size();
        boolean tooLong = lease.partsSize > 3L * job.graph.size() + 100;
        if (plan.more() && !tooLong) {
            return;
        }
        List<FromScheduler.Plan> parts = List.copyOf(lease.parts);
        lease.parts.clear();
        lease.partsSize = 0;
        if (tooLong) {
            throw new InputException("the plan has far more entries than the job's " + job.graph.size() + " tasks");
        }
        for (FromScheduler.Plan part : parts) {
            part.withdrawn().forEach(id -> withdrawn.add(task(id)));
            part.claims().forEach(this::read);
        }
        requireNoCycle(plan.replace());
        if (plan.replace()) {
            queue.withdrawAll();
        }
        withdrawn.forEach(queue::withdraw);
        claims.values().forEach(queue::place);
        queue.setRest(plan.rest());
        world.requestGrants();
    }

    private void read(FromScheduler.Wish wish) {
        TaskEntry task = task(wish.task());
        if (!Double.isFinite(wish.position())) {
            throw new InputException("the position of task " + task.quoted() + " is not a finite number");
        }
        Claim claim = wish.toClaim();
        if (claim.purpose() == Claim.Purpose.MOVE && task.like().migrate() == Migrate.NEVER) {
            throw new InputException("task " + task.quoted() + " cannot be moved: it has migrate: never");
        }
        if (claim.purpose() == Claim.Purpose.COPY
                && (!task.like().repeatable()
                        || task.like().ranks() > 1
                        || task.like().migrate() == Migrate.NEVER)) {
            throw new InputException("task " + task.quoted() + " cannot have a second copy: it is not repeatable");
        }
        checkTarget(task, claim.target());
        List<TaskEntry> behind = claim.behind().isEmpty()
                ? List.of()
                : claim.behind().stream().map(this::task).distinct().toList();
        StandingClaim standing = new StandingClaim(task, claim.purpose(), claim.target(), claim.position(), behind);
        standing.gpuModel = claim.gpuModel();
        claims.put(task, standing);
    }

    private void checkTarget(TaskEntry task, Target target) {
        if (target instanceof Target.Ring && task.like().ranks() > 1) {
            throw new InputException(
                    "task " + task.quoted() + " has several ranks, and a ring places one process at a time");
        }
        if (target instanceof Target.Group group && !knownGroups.contains(group.name())) {
            if (world.nodes.values().stream().noneMatch(node -> node.group().equals(group.name()))) {
                throw new InputException("there is no group " + Printable.quote(group.name()));
            }
            knownGroups.add(group.name());
        }
        if (target instanceof Target.Nodes nodes) {
            // Its scheduler may not have heard of its new limits, or be too old to know its patterns.
            boolean possible = task.limits() != null || Additions.hasPatterns(task.like());
            for (String name : nodes.names()) {
                NodeEntry node = world.nodes.get(name);
                if (node == null && !world.removedNodes.contains(name)) {
                    throw new InputException("there is no node " + Printable.quote(name));
                }
                possible = possible || node == null || node.suitsOnceUpgraded(task);
            }
            if (!possible) {
                NodeEntry first =
                        Objects.requireNonNull(world.nodes.get(nodes.names().get(0)));
                throw new InputException("task " + task.quoted() + " can never run on " + first.name + ": "
                        + Obstacles.between(task, first, world.now));
            }
            if (nodes.names().size() > 1
                    && Set.copyOf(nodes.names()).size() < nodes.names().size()) {
                // Each mention would count the node's room again.
                throw new InputException("the claim for task " + task.quoted() + " names a node twice");
            }
        }
    }

    /** Dependencies alone have no cycle, nor had the claims before, so a new one passes through a new claim. */
    private void requireNoCycle(boolean replace) {
        BitSet entered = new BitSet();
        BitSet cleared = new BitSet();
        ArrayDeque<Step> path = new ArrayDeque<>();
        for (StandingClaim claim : claims.values()) {
            if (claim.behind.isEmpty() || entered.get(claim.task.index)) {
                continue;
            }
            entered.set(claim.task.index);
            path.push(new Step(claim.task, waitsFor(claim.task, replace)));
            while (!path.isEmpty()) {
                Step step = path.element();
                if (!step.rest().hasNext()) {
                    cleared.set(path.pop().task().index);
                    continue;
                }
                TaskEntry next = step.rest().next();
                if (!entered.get(next.index)) {
                    entered.set(next.index);
                    path.push(new Step(next, waitsFor(next, replace)));
                } else if (!cleared.get(next.index)) {
                    throw new InputException("the claims and the dependencies form a cycle: " + cycle(path, next));
                }
            }
        }
    }

    private record Step(TaskEntry task, Iterator<TaskEntry> rest) {}

    private Iterator<TaskEntry> waitsFor(TaskEntry task, boolean replace) {
        if (task.state().ended() || !task.live().isEmpty()) {
            return Collections.emptyIterator();
        }
        StandingClaim claim = claims.get(task);
        if (claim == null && !replace && !withdrawn.contains(task)) {
            claim = queue.entry(task).claim;
        }
        List<TaskEntry> all = new ArrayList<>(task.unmet == 0 ? List.of() : job.graph.dependencies(task));
        if (claim != null) {
            all.addAll(claim.behind);
        }
        return all.iterator();
    }

    private static String cycle(ArrayDeque<Step> path, TaskEntry first) {
        List<String> names = new ArrayList<>();
        path.stream()
                .takeWhile(step -> !step.task().equals(first))
                .forEach(step -> names.add(step.task().quoted()));
        names.add(first.quoted());
        Collections.reverse(names);
        return names.stream().limit(10).collect(Collectors.joining(" waits for "))
                + (names.size() > 10 ? " ... waits for " : " waits for ")
                + first.quoted();
    }

    private TaskEntry task(String id) {
        TaskEntry task = job.graph.byId.get(id);
        if (task == null) {
            throw new InputException("job " + job.id + " has no task " + Printable.quote(id));
        }
        return task;
    }
}
