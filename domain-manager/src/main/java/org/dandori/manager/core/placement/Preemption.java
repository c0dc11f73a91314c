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
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.Reservation;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;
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
                Amount wanted = node.demand(task.spec).times(Collections.frequency(nodes, node) + 1);
                List<Victim> victims = victims(node, job.user, wanted);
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
    private @Nullable List<Victim> victims(NodeEntry node, UserEntry user, Amount wanted) {
        Amount free = node.freeSoon();
        for (Reservation reservation : node.reservations) {
            if (reservation.kind == Reservation.Kind.MOVE || reservation.priority >= user.priority()) {
                free = free.minus(reservation.on(node));
            }
        }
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
                                        || (free.gpus() < wanted.gpus() && run.charged.gpus() > 0))
                        : free.cpus() < wanted.cpus() && run.charged.cpus() > 0 && !run.attempt.frozen();
                if (helps) {
                    each.remove();
                    Victim victim = new Victim(run, vacate, cost(run));
                    victims.add(victim);
                    free = free.plus(victim.frees());
                }
            }
        }
        if (!free.covers(wanted)) {
            return null;
        }
        // A large victim that came late may have made the small ones needless.
        for (int index = victims.size() - 1; index >= 0; index--) {
            Amount without = free.minus(victims.get(index).frees());
            if (without.covers(wanted)) {
                free = without;
                victims.remove(index);
            }
        }
        return victims;
    }

    private double cost(LiveRun run) {
        return run.attempt.amount().cpus() * (1 + run.attempt.secondsRun(world.now));
    }

    private static double cost(List<Victim> victims) {
        return victims.stream().mapToDouble(Victim::cost).sum();
    }
}
