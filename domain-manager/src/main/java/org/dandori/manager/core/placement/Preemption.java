package org.dandori.manager.core.placement;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.manager.core.state.Amount;
import org.dandori.manager.core.state.GpuRoom;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.Reservation;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.policy.Gpu;
import org.jspecify.annotations.Nullable;

/** Finds the work whose removal makes room for a task at the least cost, among what a {@link VictimRule} allows. */
record Preemption(Reservations reservations, Evictions evictions) {

    /** @param vacate its memory or GPUs are needed, so freezing it will not do */
    record Victim(LiveRun run, boolean vacate, double cost) {
        Amount frees() {
            return vacate ? run.charged : Amount.ofCpus(run.charged.cpus());
        }
    }

    /** @param nodes one for each rank */
    record Plan(List<NodeEntry> nodes, List<Victim> victims) {}

    @Nullable
    Plan plan(TaskEntry task, List<NodeEntry> eligible, VictimRule rule) {
        JobEntry job = task.job;
        int limit = job.spec.maxRunning();
        if (limit > 0 && job.occupied + job.reservations.size() >= limit) {
            return null;
        }
        List<NodeEntry> nodes = new ArrayList<>();
        Map<NodeEntry, List<Victim>> chosen = new LinkedHashMap<>();
        while (nodes.size() < task.like().ranks()) {
            NodeEntry best = null;
            List<Victim> bestVictims = List.of();
            double bestCost = Double.POSITIVE_INFINITY;
            for (NodeEntry node : eligible) {
                if (Collections.frequency(nodes, node) == task.mostRanksOnANode()) {
                    continue;
                }
                Amount wanted = node.demand(task.spec()).times(Collections.frequency(nodes, node) + 1);
                List<Victim> victims = victims(node, task, wanted, rule, besides(chosen, node));
                // With nothing on its way out, something other than room keeps a lone process off the node.
                if (victims != null && victims.isEmpty() && task.like().ranks() == 1 && !isClearing(node)) {
                    continue;
                }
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
        List<Victim> victims = chosen.values().stream().flatMap(List::stream).toList();
        return victims.isEmpty() && nodes.stream().noneMatch(Preemption::isClearing) ? null : new Plan(nodes, victims);
    }

    /** For an attempt that wants its CPUs back where it is. */
    @Nullable
    Plan planToContinue(LiveAttempt attempt, VictimRule rule) {
        Map<NodeEntry, Integer> wanted = Continuations.cpusWanted(attempt);
        List<Victim> all = new ArrayList<>();
        for (Map.Entry<NodeEntry, Integer> cpus : wanted.entrySet()) {
            List<Victim> victims = victims(cpus.getKey(), attempt.task, Amount.ofCpus(cpus.getValue()), rule, all);
            if (victims == null) {
                return null;
            }
            all.addAll(victims);
        }
        return new Plan(List.copyOf(wanted.keySet()), all);
    }

    /** Whether it has room of its own, which it has not been told to leave. */
    static boolean isInPlace(LiveRun run) {
        return run.predecessor == null && run.attempt.stop() == null && !run.attempt.asked && !run.attempt.mustVacate;
    }

    private static boolean isClearing(NodeEntry node) {
        return node.runs.stream().anyMatch(run -> !run.departing().equals(Amount.NONE));
    }

    private static List<Victim> besides(Map<NodeEntry, List<Victim>> chosen, NodeEntry node) {
        return chosen.isEmpty()
                ? List.of()
                : chosen.values().stream()
                        .flatMap(List::stream)
                        .filter(victim -> !victim.run().node.equals(node))
                        .toList();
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
    private static @Nullable List<Victim> victims(
            NodeEntry node, TaskEntry task, Amount wanted, VictimRule rule, List<Victim> elsewhere) {
        Amount free = node.freeSoon();
        for (Reservation reservation : node.reservations) {
            if (reservation.holdsBack(task, node)) {
                free = free.minus(reservation.on(node));
            }
        }
        free = withGpus(free, node, task, List.of());
        if (free.covers(wanted)) {
            return List.of();
        }
        List<LiveRun> candidates = node.runs.stream()
                .filter(run -> isInPlace(run) && rule.mayTake(run, elsewhere))
                .sorted(Comparator.comparingDouble(rule::cost))
                .collect(Collectors.toCollection(ArrayList::new));
        List<Victim> victims = new ArrayList<>();
        for (boolean vacate : new boolean[] {true, false}) {
            for (Iterator<LiveRun> each = candidates.iterator(); each.hasNext(); ) {
                LiveRun run = each.next();
                boolean helps = vacate
                        ? rule.mayVacate(run)
                                && ((free.memory() < wanted.memory() && run.charged.memory() > 0)
                                        || (free.gpus() < wanted.gpus() && hasGpuFor(run, task)))
                        : free.cpus() < wanted.cpus() && run.charged.cpus() > 0 && !run.attempt.frozen();
                if (helps
                        && rule.mayTake(
                                run,
                                Stream.concat(elsewhere.stream(), victims.stream())
                                        .toList())) {
                    each.remove();
                    Victim victim = new Victim(run, vacate, rule.cost(run));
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
        if (task.like().gpus() == 0) {
            return free;
        }
        GpuRoom gpus = node.gpus.roomBeside(run -> run.departing().gpus() == 0
                && victims.stream()
                        .noneMatch(victim -> victim.vacate() && victim.run().equals(run)));
        node.reservations.stream()
                .filter(reservation -> reservation.holdsBack(task, node))
                .forEach(reservation -> gpus.reserve(reservation, node));
        return gpus.limit(free, task);
    }

    private static boolean hasGpuFor(LiveRun run, TaskEntry task) {
        List<Gpu> gpus = run.node.gpus.offered();
        return run.gpus.stream()
                .anyMatch(place -> place < gpus.size()
                        && gpus.get(place).open()
                        && gpus.get(place).suits(task.spec()));
    }

    private static double cost(List<Victim> victims) {
        return victims.stream().mapToDouble(Victim::cost).sum();
    }
}
