package org.dandori.manager.server.slurm;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.dandori.internal.protocol.slurm.StepRequest;
import org.dandori.internal.slurm.Allocation;
import org.dandori.internal.slurm.Layout;
import org.dandori.internal.text.InputException;

/** Shares out one allocation's CPUs and GPUs among its steps. Its user locks it. */
final class StepPlanner {
    private final Allocation allocation;
    private final Map<Object, List<StepRequest.Part>> taken = new HashMap<>();

    StepPlanner(Allocation allocation) {
        this.allocation = allocation;
    }

    /**
     * The parts of a step, which keeps them until it is released; empty while other steps are in the way.
     *
     * @throws InputException if it could never fit
     */
    List<StepRequest.Part> take(Object step, StepRequest.Wish wish) {
        int size = allocation.shares().size();
        if (wish.tasks() < 1
                || wish.cpusPerTask() < 1
                || wish.ranks().isEmpty()
                || wish.nodes() > wish.ranks().size()
                || wish.ranks().stream().anyMatch(rank -> rank < 0 || rank >= size)) {
            throw new InputException("Requested node configuration is not available");
        }
        if (plan(wish, List.of()).isEmpty()) {
            throw new InputException(
                    wish.gpus() + wish.gpusPerTask() > 0
                            ? "More processors or GPUs requested than permitted"
                            : "More processors requested than permitted");
        }
        if (wish.overlap()) {
            return plan(wish, List.of());
        }
        List<StepRequest.Part> parts =
                plan(wish, taken.values().stream().flatMap(List::stream).toList());
        if (!parts.isEmpty()) {
            taken.put(step, parts);
        }
        return parts;
    }

    void release(Object step) {
        taken.remove(step);
    }

    boolean isIdle() {
        return taken.isEmpty();
    }

    /** What a rank has left. */
    private record Free(int rank, int cpus, List<Integer> gpus) {
        int room(StepRequest.Wish wish) {
            int room = wish.overcommit() && cpus > 0 ? wish.tasks() : cpus / wish.cpusPerTask();
            room = wish.tasksPerNode() > 0 ? Math.min(room, wish.tasksPerNode()) : room;
            room = wish.gpusPerTask() > 0 ? Math.min(room, gpus.size() / wish.gpusPerTask()) : room;
            return gpus.size() < wish.gpus() ? 0 : room;
        }
    }

    private List<StepRequest.Part> plan(StepRequest.Wish wish, List<StepRequest.Part> others) {
        List<Free> usable = wish.ranks().stream()
                .distinct()
                .map(rank -> free(rank, others))
                .filter(free -> free.room(wish) > 0)
                .toList();
        int nodes = wish.nodes() > 0 ? wish.nodes() : Math.min(usable.size(), wish.tasks());
        List<Free> chosen = usable.stream().limit(nodes).toList();
        if (room(chosen, wish) < wish.tasks()) {
            chosen = usable.stream()
                    .sorted(Comparator.comparingInt(free -> -free.room(wish)))
                    .limit(nodes)
                    .sorted(Comparator.comparingInt(Free::rank))
                    .toList();
        }
        if (chosen.size() < nodes || nodes > wish.tasks() || room(chosen, wish) < wish.tasks()) {
            return List.of();
        }
        List<Integer> tasks = Layout.deal(
                wish.tasks(), chosen.stream().map(free -> free.room(wish)).toList());
        List<StepRequest.Part> parts = new ArrayList<>();
        for (Free free : chosen) {
            int count = tasks.get(parts.size());
            parts.add(new StepRequest.Part(
                    free.rank,
                    count,
                    Math.min(free.cpus, count * wish.cpusPerTask()),
                    free.gpus.subList(0, Math.max(wish.gpus(), count * wish.gpusPerTask()))));
        }
        return parts;
    }

    private static long room(List<Free> nodes, StepRequest.Wish wish) {
        return nodes.stream().mapToLong(free -> free.room(wish)).sum();
    }

    private Free free(int rank, List<StepRequest.Part> others) {
        Allocation.Share share = allocation.shares().get(rank);
        int cpus = share.cpus();
        List<Integer> gpus = IntStream.range(0, share.gpus()).boxed().collect(Collectors.toCollection(ArrayList::new));
        for (StepRequest.Part part : others) {
            if (part.rank() == rank) {
                cpus -= part.cpus();
                gpus.removeAll(part.gpus());
            }
        }
        return new Free(rank, cpus, gpus);
    }
}
