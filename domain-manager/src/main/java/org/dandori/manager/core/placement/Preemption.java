package org.dandori.manager.core.placement;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.dandori.manager.core.state.Amount;
import org.dandori.manager.core.state.GpuRoom;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.Reservation;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;
import org.dandori.policy.Gpu;
import org.dandori.table.Migrate;
import org.jspecify.annotations.Nullable;

/** Finds the least work of lower priority whose removal makes room for a task. */
record Preemption(World world, Capacity capacity, Reservations reservations, Evictions evictions) {

    /** @param vacate its memory or GPUs are needed, so freezing it will not do */
    record Victim(LiveRun run, boolean vacate, double cost) {
        Amount frees() {
            return vacate ? run.charged : Amount.ofCpus(run.charged.cpus());
        }
    }

    /** @param nodes one for each rank */
    record Plan(List<NodeEntry> nodes, List<Victim> victims) {}

    @Nullable
    Plan plan(TaskEntry task, ClaimSet.Shape shape, Amount quotaLeft) {
        JobEntry job = task.job;
        int limit = job.spec.maxRunning();
        if (limit > 0 && job.occupied + job.reservations.size() >= limit) {
            return null;
        }
        List<NodeEntry> eligible = capacity.eligibleNodes(task, shape);
        List<NodeEntry> nodes = new ArrayList<>();
        Map<NodeEntry, List<Victim>> chosen = new LinkedHashMap<>();
        while (nodes.size() < task.spec.ranks()) {
            NodeEntry best = null;
            List<Victim> bestVictims = List.of();
            double bestCost = Double.POSITIVE_INFINITY;
            for (NodeEntry node : eligible) {
                if (Collections.frequency(nodes, node) == task.mostRanksOnANode()) {
                    continue;
                }
                Amount wanted = node.demand(task.spec).times(Collections.frequency(nodes, node) + 1);
                List<Victim> victims = victims(node, task, wanted);
                if (victims != null && cost(victims) - cost(chosen.getOrDefault(node, List.of())) < bestCost) {
                    best = node;
                    bestVictims = victims;
                    bestCost = cost(victims) - cost(chosen.getOrDefault(node, List.of()));
                }
            }
            if (best == null) {
                return null;
            }
            nodes.add(best);
            chosen.put(best, bestVictims);
        }
        if (!quotaLeft.covers(Capacity.total(task.spec, nodes))) {
            return null;
        }
        return new Plan(nodes, chosen.values().stream().flatMap(List::stream).toList());
    }

    void carryOut(TaskEntry task, Plan plan) {
        reservations.place(Reservation.Kind.PREEMPTION, task, plan.nodes());
        for (Victim victim : plan.victims()) {
            String reason = "preempted on " + victim.run().node.name + " by " + task.job.user.name()
                    + ", whose priority is " + task.job.user.priority();
            evictions.takeBack(victim.run().attempt, reason, victim.vacate());
        }
    }

    /** Null if even all of them would not make the room. */
    private @Nullable List<Victim> victims(NodeEntry node, TaskEntry task, Amount wanted) {
        UserEntry user = task.job.user;
        Amount free = node.freeSoon();
        for (Reservation reservation : node.reservations) {
            if (reservation.holdsBack(task)) {
                free = free.minus(reservation.on(node));
            }
        }
        free = withGpus(free, node, task, List.of());
        if (free.covers(wanted)) {
            // With nothing on its way out, something other than room is in the way.
            return node.runs.stream().anyMatch(run -> !run.departing().equals(Amount.NONE)) ? List.of() : null;
        }
        List<LiveRun> candidates = node.runs.stream()
                .filter(run -> run.user().priority() < user.priority() && run.predecessor == null)
                .filter(run -> run.attempt.stop() == null && !run.attempt.asked && !run.attempt.mustVacate)
                .sorted(Comparator.comparingDouble(this::cost))
                .collect(Collectors.toCollection(ArrayList::new));
        List<Victim> victims = new ArrayList<>();
        for (boolean vacate : new boolean[] {true, false}) {
            for (Iterator<LiveRun> each = candidates.iterator(); each.hasNext(); ) {
                LiveRun run = each.next();
                boolean helps = vacate
                        ? run.attempt.task.spec.migrate() != Migrate.NEVER
                                && ((free.memory() < wanted.memory() && run.charged.memory() > 0)
                                        || (free.gpus() < wanted.gpus() && hasGpuFor(run, task)))
                        : free.cpus() < wanted.cpus() && run.charged.cpus() > 0 && !run.attempt.frozen();
                if (helps) {
                    each.remove();
                    Victim victim = new Victim(run, vacate, cost(run));
                    victims.add(victim);
                    free = withGpus(free.plus(victim.frees()), node, task, victims);
                }
            }
        }
        if (!free.covers(wanted)) {
            return null;
        }
        // A large victim that came late may have made the small ones needless.
        for (int index = victims.size() - 1; index >= 0; index--) {
            List<Victim> others = new ArrayList<>(victims);
            Victim spared = others.remove(index);
            Amount without = withGpus(free.minus(spared.frees()), node, task, others);
            if (without.covers(wanted)) {
                free = without;
                victims.remove(index);
            }
        }
        return victims;
    }

    /** The amount, with the GPUs that the task could have once these victims, and what is leaving anyway, have gone. */
    private static Amount withGpus(Amount free, NodeEntry node, TaskEntry task, List<Victim> victims) {
        if (task.spec.gpus() == 0) {
            return free;
        }
        GpuRoom gpus = node.gpus.roomBeside(run -> run.departing().gpus() == 0
                && victims.stream()
                        .noneMatch(victim -> victim.vacate() && victim.run().equals(run)));
        node.reservations.stream()
                .filter(reservation -> reservation.holdsBack(task))
                .forEach(reservation -> gpus.reserve(reservation, node));
        return gpus.limit(free, task);
    }

    private static boolean hasGpuFor(LiveRun run, TaskEntry task) {
        List<Gpu> gpus = run.node.gpus.offered();
        return run.gpus.stream()
                .anyMatch(place -> place < gpus.size()
                        && gpus.get(place).open()
                        && gpus.get(place).suits(task.spec));
    }

    private double cost(LiveRun run) {
        return run.attempt.amount().cpus() * (1 + run.attempt.secondsRun(world.now));
    }

    private static double cost(List<Victim> victims) {
        return victims.stream().mapToDouble(Victim::cost).sum();
    }
}
